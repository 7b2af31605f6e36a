// Device memory in the FPGA's own block RAM, behind the bus of gpu_on_bus.sv. It takes a request in
// every cycle, and answers a read two cycles later. Addresses wrap round at its size.
module block_memory
  import isa_pkg::*;
  import heddle_pkg::*;
(
    input  logic  clk_i,
    input  logic  rst_i,
    input  logic  valid_i,
    output logic  ready_o,
    input  logic  write_i,
    input  word_t address_i,
    input  word_t data_i,
    output logic  read_valid_o,
    output word_t read_data_o
);
  localparam int Words = DramKib * 256;

  wire [$clog2(Words)-1:0] index = address_i[2+:$clog2(Words)];
  logic [31:0] word;
  logic reading_q;

  assign ready_o = 1'b1;

  ram #(
      .Depth(Words)
  ) ram (
      .clk_i,
      .write_i        (valid_i && write_i),
      .write_address_i(index),
      .write_data_i   (data_i),
      .read_i         (valid_i && !write_i),
      .read_address_i (index),
      .read_data_o    (word)
  );

  // The blocks lie all over the chip, so their data gets a cycle of its own to gather.
  always_ff @(posedge clk_i) begin
    reading_q <= valid_i && !write_i && !rst_i;
    read_valid_o <= reading_q && !rst_i;
    if (reading_q) read_data_o <= word;
  end
endmodule
