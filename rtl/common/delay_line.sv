// A long wire with registers along it: what goes in comes out Cycles later, and nothing stalls.
module delay_line #(
    parameter type payload_t = logic,
    parameter int  Cycles    = 0
) (
    input  logic     clk_i,
    input  logic     rst_i,
    input  logic     valid_i,
    input  payload_t data_i,
    output logic     valid_o,
    output payload_t data_o,
    output logic     idle_o    // nothing is on its way
);
  if (Cycles == 0) begin : g_at_once
    wire unused = clk_i | rst_i;
    assign valid_o = valid_i;
    assign data_o  = data_i;
    assign idle_o  = 1'b1;
  end else begin : g_delayed
    logic [Cycles-1:0] valid_q;
    logic [Cycles-1:0][$bits(payload_t)-1:0] data_q;

    assign valid_o = valid_q[Cycles-1];
    assign data_o  = data_q[Cycles-1];
    assign idle_o  = valid_q == '0;

    always_ff @(posedge clk_i) begin
      valid_q <= rst_i ? '0 : Cycles'({valid_q, valid_i});
      if (valid_i || !idle_o) data_q <= $bits(data_q)'({data_q, data_i});
    end
  end
endmodule
