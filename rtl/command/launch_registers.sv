// One slot's description of a launch, as the host writes it: isa/machine.def lists the registers.
module launch_registers
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
  import command_pkg::*;
#(
    parameter int Slot = 0
) (
    input logic clk_i,
    input logic rst_i,

    // From host_registers.
    input logic            is_selected_i,
    input register_write_t write_i,

    // To the SMs, and to the rest of the command processor.
    output launch_t       launch_o,
    output launch_terms_t terms_o
);
  // Only the bits that a legal value can have are kept.
  function automatic word_t whole(word_t granule, word_t most);
    return write_i.data & ~(granule - 1) & (2 * most - 1);
  endfunction

  always_ff @(posedge clk_i) begin
    if (write_i.valid && is_selected_i) begin
      automatic word_t data = write_i.data;
      case (write_i.address)
        HostGridX: terms_o.grid.x <= data;
        HostGridY: terms_o.grid.y <= data[15:0];
        HostGridZ: terms_o.grid.z <= data[15:0];
        HostBlockX: terms_o.block_size.x <= data[10:0];
        HostBlockY: terms_o.block_size.y <= data[10:0];
        HostBlockZ: terms_o.block_size.z <= data[6:0];
        HostMaxCycles: terms_o.max_cycles[31:0] <= data;
        HostMaxCyclesHi: terms_o.max_cycles[47:32] <= data[31:16] != '0 ? '1 : data[15:0];
        HostRank: terms_o.rank <= data;
        HostKeepsL2: terms_o.keeps_l2 <= data[0];
        HostRegisters: launch_o.registers <= whole(2, MaxRegisters + 1);
        HostSharedBytes: launch_o.shared_bytes <= whole(SharedGranule, WindowBytes);
        HostLocalBytes: launch_o.local_bytes <= whole(LocalGranule, MaxLocalBytes);
        HostLocalBase: launch_o.local_base[31:0] <= whole(SharedGranule, GlobalWindow);
        HostLocalBaseHi: launch_o.local_base[63:32] <= data;
        HostCodeBase: launch_o.code_base[31:0] <= whole(SharedGranule, GlobalWindow);
        HostCodeBaseHi: launch_o.code_base[63:32] <= data;
        HostCodeLength: launch_o.code_length <= whole(1, 1 << PcBits);
        HostConstantBase: launch_o.constant_base[31:0] <= whole(SharedGranule, GlobalWindow);
        HostConstantBaseHi: launch_o.constant_base[63:32] <= data;
        HostConstantBytes: launch_o.constant_bytes <= whole(SharedGranule, MaxConstantBytes);
        HostGlobalBytes: launch_o.global_bytes[31:0] <= whole(GlobalStep, GlobalWindow);
        HostGlobalBytesHi: launch_o.global_bytes[63:32] <= data;
        HostSeed: launch_o.seed <= data;
        HostHostPort: launch_o.host_port <= data[0];
        HostBank + 12'(BankPointerHigh / 4): launch_o.pointer_high <= data;
        default: ;
      endcase
    end
    launch_o.slot <= launch_slot_t'(Slot);
    if (rst_i) begin
      terms_o.max_cycles <= '0;
      terms_o.rank <= '0;
      terms_o.keeps_l2 <= 1'b0;
      launch_o.seed <= '0;
      launch_o.local_base[63:32] <= '0;
      launch_o.code_base[63:32] <= '0;
      launch_o.constant_base[63:32] <= '0;
      launch_o.global_bytes[63:32] <= '0;
      launch_o.host_port <= 1'b0;
      launch_o.pointer_high <= '0;
    end
  end
endmodule
