// Wires the board's pins to the ports that board:sim drives. Every board's bench has these ports; one
// with no SDRAM gives a size of 0.
module board_bench (
    input logic clk_i,

    output logic [31:0] clock_hz_o,
    output logic [31:0] baud_o,
    output logic [31:0] sdram_mib_o,
    output logic [31:0] sdram_phase_o,

    input  logic reset_i,
    input  logic serial_i,
    output logic serial_o,

    output logic        sdram_enabled_o,  // CKE is high and CS# is low
    output logic [2:0]  sdram_command_o,  // RAS#, CAS# and WE#
    output logic [1:0]  sdram_bank_o,
    output logic [12:0] sdram_address_o,
    output logic [1:0]  sdram_mask_o,
    output logic        sdram_driven_o,   // the FPGA drives a data pin
    output logic [15:0] sdram_data_o,
    input  logic [15:0] sdram_data_i
);
  logic clock_enable, deselected;
  wire [15:0] data;

  ulx3s_top top (
      .crystal_i     (clk_i),
      .reset_button_i(reset_i),
      .serial_i,
      .serial_o,
      .leds_o        (),
      .esp32_i       ('1),
      .sdram_clk_o   (),
      .sdram_cke_o   (clock_enable),
      .sdram_cs_no   (deselected),
      .sdram_ras_no  (sdram_command_o[2]),
      .sdram_cas_no  (sdram_command_o[1]),
      .sdram_we_no   (sdram_command_o[0]),
      .sdram_bank_o,
      .sdram_address_o,
      .sdram_dqm_o   (sdram_mask_o),
      .sdram_data_io (data)
  );

  assign clock_hz_o = top.ClockHz;
  assign {baud_o, sdram_mib_o, sdram_phase_o} =
      {32'(`BOARD_BAUD), 32'(`BOARD_SDRAM_MIB), 32'(`BOARD_SDRAM_PHASE)};
  assign sdram_enabled_o = clock_enable && !deselected;
  assign sdram_driven_o = top.pins.released != '1;
  assign sdram_data_o = data;
  assign data = sdram_driven_o ? 'z : sdram_data_i;
endmodule
