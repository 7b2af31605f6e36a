// Makes a clock of pll_hz(CrystalMhz, Mhz), and a copy that lags it by LagDegrees.
module ecp5_pll
  import pll_pkg::*;
#(
    parameter int CrystalMhz = 25,
    parameter int Mhz = 40,
    parameter int LagDegrees = 0
) (
    input  logic crystal_i,
    output logic clk_o,
    output logic lagging_clk_o,
    output logic locked_o
);
  localparam int OscillatorMhz = best_oscillator_mhz(CrystalMhz, Mhz);
  localparam int Multiplier = OscillatorMhz / CrystalMhz;
  localparam int Divider = divider_for(OscillatorMhz, Mhz);
  localparam int LagEighths = (LagDegrees * Divider * 8 + 180) / 360;  // of the oscillator's period

  if (Mhz < 12 || Mhz > 100) begin : g_wrong_rate
    $error("CLOCK_MHZ is from 12 to 100");
  end
  if (LagDegrees < 0 || LagDegrees > 359) begin : g_wrong_lag
    $error("SDRAM_PHASE is from 0 to 359");
  end

  // The first output runs at the crystal's rate and only closes the loop. A coarse phase of one less
  // than the divider is no shift.
  logic feedback;

  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
      .CLKI_DIV       (1),
      .CLKFB_DIV      (1),
      .FEEDBK_PATH    ("CLKOP"),
      .OUTDIVIDER_MUXA("DIVA"),
      .CLKOP_ENABLE   ("ENABLED"),
      .CLKOP_DIV      (Multiplier),
      .CLKOP_CPHASE   (Multiplier - 1),
      .OUTDIVIDER_MUXB("DIVB"),
      .CLKOS_ENABLE   ("ENABLED"),
      .CLKOS_DIV      (Divider),
      .CLKOS_CPHASE   (Divider - 1),
      .OUTDIVIDER_MUXC("DIVC"),
      .CLKOS2_ENABLE  ("ENABLED"),
      .CLKOS2_DIV     (Divider),
      .CLKOS2_CPHASE  (Divider - 1 + LagEighths / 8),
      .CLKOS2_FPHASE  (LagEighths % 8)
  ) pll (
      .CLKI  (crystal_i),
      .CLKFB (feedback),
      .RST   (1'b0),
      .STDBY (1'b0),
      .CLKOP (feedback),
      .CLKOS (clk_o),
      .CLKOS2(lagging_clk_o),
      .LOCK  (locked_o)
  );
endmodule
