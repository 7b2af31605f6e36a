// Each of these has a flaw that fpga/soundness.sh must catch.
module latch (
    input  logic open_i, data_i,
    output logic data_o
);
  always_latch if (open_i) data_o = data_i;
endmodule

module adder (
    input  logic [3:0] a_i, b_i,
    output logic [3:0] sum_o
);
  assign sum_o = a_i + b_i;
endmodule

module loop (
    input  logic [3:0] data_i,
    output logic [3:0] data_o
);
  adder adder (.a_i(data_i), .b_i(~data_o), .sum_o(data_o));
endmodule

module two_drivers (
    input  logic a_i, b_i,
    output wire  data_o
);
  assign data_o = !a_i;
  assign data_o = !b_i;
endmodule

module no_driver (
    input  logic       data_i,
    output logic [1:0] data_o
);
  assign data_o[0] = data_i;
endmodule
