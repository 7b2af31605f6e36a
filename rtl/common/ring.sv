// The pointers of a circular queue whose entries are kept elsewhere. Depth is a power of two.
// Never push while it is full, nor pop unless it is ripe.
module ring #(
    parameter int Depth = 2,
    parameter int Delay = 0,  // cycles that an entry waits before it is ripe
    localparam int IndexBits = $clog2(Depth)
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    input  logic                 push_i,
    input  logic                 pop_i,
    output logic [IndexBits-1:0] tail_o,   // where a push goes
    output logic [IndexBits-1:0] head_o,   // the oldest entry
    output logic                 full_o,
    output logic                 empty_o,
    output logic                 ripe_o    // there is an oldest entry, and it has waited
);
  // One more bit than an index needs tells a full ring from an empty one.
  logic [IndexBits:0] tail_q, head_q;

  assign tail_o  = tail_q[IndexBits-1:0];
  assign head_o  = head_q[IndexBits-1:0];
  assign full_o  = (tail_q ^ head_q) == (IndexBits + 1)'(Depth);
  assign empty_o = tail_q == head_q;

  always_ff @(posedge clk_i) begin
    if (push_i) tail_q <= tail_q + 1'b1;
    if (pop_i) head_q <= head_q + 1'b1;
    if (rst_i) {tail_q, head_q} <= '0;

    if (push_i && !rst_i) assert (!full_o) else $error("a full ring is pushed");
    if (pop_i && !rst_i) assert (ripe_o) else $error("a ring with no ripe entry is popped");
  end

  if (Delay == 0) begin : g_at_once
    assign ripe_o = !empty_o;
  end else begin : g_delayed
    logic [Delay-1:0] pushes_q;
    logic [IndexBits:0] ripe_tail_q;

    assign ripe_o = ripe_tail_q != head_q;

    always_ff @(posedge clk_i) begin
      pushes_q <= rst_i ? '0 : Delay'({pushes_q, push_i});
      ripe_tail_q <= rst_i ? '0 : ripe_tail_q + (IndexBits + 1)'(pushes_q[Delay-1]);
    end
  end
endmodule
