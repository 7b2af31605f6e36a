// A queue in distributed RAM. What is pushed is at the head from the next cycle on.
// Push only when it is not full, and pop only when it is not empty. Depth is a power of two.
module fifo #(
    parameter type payload_t = logic,
    parameter int  Depth     = 2
) (
    input  logic     clk_i,
    input  logic     rst_i,

    // From the producer, and back.
    input  logic     push_i,
    input  payload_t data_i,
    output logic     full_o,

    // From the consumer, and back.
    input  logic     pop_i,
    output payload_t data_o,
    output logic     empty_o
);
  localparam int Bits = $clog2(Depth);

  logic [$bits(payload_t)-1:0] entries[Depth];
  logic [Bits:0] head_q, tail_q;  // the extra bit tells full from empty

  assign empty_o = head_q == tail_q;
  assign full_o  = head_q == (tail_q ^ (Bits + 1)'(Depth));
  assign data_o  = entries[head_q[Bits-1:0]];

  always_ff @(posedge clk_i) begin
    if (push_i) begin
      entries[tail_q[Bits-1:0]] <= data_i;
      tail_q <= tail_q + 1'b1;
    end
    if (pop_i) head_q <= head_q + 1'b1;
    if (rst_i) begin
      head_q <= '0;
      tail_q <= '0;
    end

    if (push_i && !rst_i) assert (!full_o) else $error("a full queue is pushed");
    if (pop_i && !rst_i) assert (!empty_o) else $error("an empty queue is popped");
  end
endmodule
