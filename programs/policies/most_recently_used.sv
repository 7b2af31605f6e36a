// An example of a replacement policy of one's own: it evicts the line that was used last. A loop over
// more than the cache holds then finds most of the cache still useful, where under LRU it finds none.
// rtl/cache/cache_policy.sv describes the ports.
module most_recently_used
  import memory_pkg::*;
#(
    parameter int Ways = 2,
    localparam int WayBits = Ways > 1 ? $clog2(Ways) : 1
) (
    input  logic                         clk_i,
    input  logic                         rst_i,
    input  logic                         valid_i,
    input  cache_lookup_t                lookup_i,
    input  logic [Ways-1:0][WayBits-1:0] history_i,
    output logic [WayBits-1:0]           victim_o,
    output logic                         bypass_o,
    input  logic [WayBits-1:0]           way_i,
    output logic [Ways-1:0][WayBits-1:0] history_o
);
  // A set's history is just the way that it used last.
  assign victim_o  = history_i[0];
  assign history_o = (Ways * WayBits)'(way_i);
  assign bypass_o  = 1'b0;
endmodule
