// Follows one entry through a queue: whichever push the solver marks. Once that entry has left, the
// solver may mark another.
module marked_entry #(
    parameter type count_t = logic
) (
    input  logic   clk_i,
    input  logic   rst_i,
    input  logic   push_i,
    input  logic   pop_i,
    input  logic   mark_i,
    output logic   marks,     // this cycle's push is the one
    output logic   marked_q,  // it is in the queue
    output count_t ahead_q,   // the entries before it
    output count_t count_q    // all entries
);
  assign marks = push_i && mark_i && !marked_q;

  always_ff @(posedge clk_i) begin
    count_q <= count_q + count_t'(push_i) - count_t'(pop_i);
    ahead_q <= (marked_q ? ahead_q : count_q) - count_t'(pop_i);
    marked_q <= marked_q ? !(pop_i && ahead_q == '0) : marks;
    if (rst_i) {count_q, marked_q} <= '0;
  end
endmodule
