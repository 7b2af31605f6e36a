// The dirty lines that the tags have given up and the data stage has yet to write back. Say that a
// miss evicts the dirty line A, and the next request loads A. Its miss would leave at once, and read
// the old A from below, while the write-back still waited among the jobs. So that request must wait.
module cache_victims
  import heddle_pkg::*;
#(
    parameter int Depth = 2
) (
    input logic clk_i,
    input logic rst_i,

    // From the request whose tags are being compared, and back.
    input  logic          check_i,
    input  line_address_t address_i,
    output logic          must_wait_o,  // that line is here, or there is no room for another
    input  logic          push_i,
    input  line_address_t victim_i,

    // From the data stage as it writes a line back, and to the outbox.
    input  logic          pop_i,
    output line_address_t oldest_o
);
  line_address_t victims[Depth];
  logic [Depth-1:0] waiting_q;
  logic [$clog2(Depth)-1:0] tail_q, head_q;

  always_ff @(posedge clk_i) begin
    // The free place is written whether or not it is pushed, which is known late in the cycle.
    if (check_i && !waiting_q[tail_q]) victims[tail_q] <= victim_i;
    if (push_i) begin
      waiting_q[tail_q] <= 1'b1;
      tail_q <= tail_q + 1'b1;
    end
    if (pop_i) begin
      waiting_q[head_q] <= 1'b0;
      head_q <= head_q + 1'b1;
    end
    if (rst_i) {waiting_q, tail_q, head_q} <= '0;

    if (push_i && !rst_i) assert (check_i && !waiting_q[tail_q]) else $error("a victim finds no room");
    if (pop_i && !rst_i) assert (waiting_q[head_q]) else $error("a write-back has no address");
  end

  assign oldest_o = victims[head_q];

  always_comb begin
    must_wait_o = waiting_q[tail_q];
    if (check_i && waiting_q != '0)
      for (int entry = 0; entry < Depth; entry++)
        if (victims[entry] == address_i) must_wait_o |= waiting_q[entry];
  end
endmodule
