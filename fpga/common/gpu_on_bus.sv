// The GPU as a board or an SoC uses it: host registers, and one plain bus to a memory of any kind.
//
//   - A request is one beat, at a byte address that is a multiple of the beat's size. It moves in a
//     cycle with bus_valid_o and bus_ready_i, and is held steady until then.
//   - Requests take effect in order. Each read is answered, in order, in any later cycle, and the
//     GPU always takes the answer. Writes get none.
//   - The beats of an aligned 32-byte sector come back to back, ascending, all reads or all writes.
//   - The bus is silent while busy_o is low, so a host may then use the same memory. After a launch
//     with keeps_l2, that holds only between a sweep and the command to resume.
module gpu_on_bus
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
#(
    parameter int BusBits = 32  // 32, 64, 128 or 256
) (
    input logic clk_i,
    input logic rst_i,  // synchronous; hold it for 8 cycles, and give the registers 4 more

    input  logic        host_write_i,
    input  logic [11:0] host_address_i,
    input  word_t       host_data_i,
    output word_t       host_data_o,
    output logic        busy_o,

    output logic               bus_valid_o,
    input  logic               bus_ready_i,
    output logic               bus_write_o,
    output bus_address_t       bus_address_o,
    output logic [BusBits-1:0] bus_data_o,
    input  logic               bus_read_valid_i,
    input  logic [BusBits-1:0] bus_read_data_i
);
  dram_in_t no_dram[DramChannels];
  assign no_dram = '{default: '0};

  // Only outputs are left out: running_o, DRAM's commands, the host port and the retirement port.
  // verilator lint_off PINMISSING
  heddle_gpu #(
      .OnBus  (1'b1),
      .BusBits(BusBits)
  ) gpu (
      .clk_i,
      .rst_i,
      .host_write_i,
      .host_address_i,
      .host_data_i,
      .host_data_o,
      .busy_o,
      .bus_valid_o,
      .bus_ready_i,
      .bus_write_o,
      .bus_address_o,
      .bus_data_o,
      .bus_read_valid_i,
      .bus_read_data_i,
      .link_i   ('0),
      .dram_i   (no_dram),
      .observe_i(1'b0)
  );
  // verilator lint_on PINMISSING
endmodule
