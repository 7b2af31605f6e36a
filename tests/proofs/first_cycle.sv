// Every proof starts with one cycle of reset. Flip-flops and RAMs that reset leaves alone start
// with any value that the solver likes.
module first_cycle (
    input  logic clk_i,
    output logic rst_i
);
  logic started_q = 1'b0;
  always_ff @(posedge clk_i) started_q <= 1'b1;
  assign rst_i = !started_q;
endmodule
