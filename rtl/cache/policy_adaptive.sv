// LRU, but a load instruction that keeps missing stops taking ways, so that a stream does not sweep
// out what other instructions use again. One line in 16 is always kept, to see if that has changed.
module policy_adaptive
  import heddle_pkg::*;
  import memory_pkg::*;
#(
    parameter int Ways = 2,
    localparam int WayBits = Ways > 1 ? $clog2(Ways) : 1
) (
    // verilator lint_off UNUSEDSIGNAL
    input  logic                         clk_i,
    input  logic                         rst_i,
    input  logic                         valid_i,
    input  cache_lookup_t                lookup_i,
    input  logic [Ways-1:0][WayBits-1:0] history_i,
    output logic [WayBits-1:0]           victim_o,
    output logic                         bypass_o,
    input  logic [WayBits-1:0]           way_i,
    output logic [Ways-1:0][WayBits-1:0] history_o
    // verilator lint_on UNUSEDSIGNAL
);
  localparam int Instructions = 32;

  logic [Instructions-1:0][3:0] misses_q;  // in a row, by the low bits of the PC

  wire [$clog2(Instructions)-1:0] instruction = $clog2(Instructions)'(lookup_i.requester.pc);
  wire streams = misses_q[instruction] == '1;
  assign bypass_o = streams && 4'(mixed(lookup_i.address)) != '0;

  policy_oldest #(.Ways(Ways)) lru (.bypass_o(), .*);

  always_ff @(posedge clk_i)
    if (rst_i) misses_q <= '0;
    else if (valid_i && lookup_i.access == AccessLoad)
      misses_q[instruction] <= lookup_i.hit ? '0 : misses_q[instruction] + 4'(!streams);
endmodule
