// Ticks once a bit. It adds up fractions of a bit, so the clock need not be a multiple of the rate.
module baud_timer #(
    parameter int ClockHz = 40_000_000,
    parameter int Baud = 3_000_000,
    parameter bit MidBit = 0  // the first tick comes after half a bit
) (
    input  logic clk_i,
    input  logic run_i,
    output logic tick_o
);
  // Enough for a step of about 256, which keeps the rate within 0.4%.
  localparam int Bits = $clog2(ClockHz / Baud) + 8;
  localparam int Step = int'(((longint'(Baud) << Bits) + longint'(ClockHz) / 2) / longint'(ClockHz));

  // Seeing the start, and the tick's own register, make a receiver two cycles late.
  localparam int Start = MidBit ? (1 << (Bits - 1)) + 2 * Step : 0;

  if (ClockHz / Baud < 8) begin : g_refused
    $error("a bit must last 8 cycles: lower BAUD");
  end

  logic [Bits-1:0] phase_q;

  always_ff @(posedge clk_i)
    if (run_i) {tick_o, phase_q} <= {1'b0, phase_q} + (Bits + 1)'(Step);
    else {tick_o, phase_q} <= (Bits + 1)'(Start);
endmodule
