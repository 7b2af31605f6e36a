// Asserts the rule of a valid/ready port: what is offered stays on offer, unchanged, until it is
// taken. It has no output, so synthesis and the plain simulator drop it.
module steady_offer #(
    parameter type payload_t = logic
) (
    input logic     clk_i,
    input logic     rst_i,
    input logic     valid_i,
    input logic     ready_i,
    input payload_t payload_i
);
  logic waited_q;
  payload_t payload_q;

  always_ff @(posedge clk_i) begin
    waited_q <= valid_i && !ready_i && !rst_i;
    if (valid_i && !ready_i) payload_q <= payload_i;

    if (waited_q && !rst_i)
      assert (valid_i && payload_i == payload_q) else $error("an offer changed before it was taken");
  end
endmodule
