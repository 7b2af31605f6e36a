// The registers through which a host launches kernels: isa/machine.def lists them. It takes a write
// in every cycle. An address that is held for four cycles has its register's value on host_data_o.
module host_registers
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic        host_write_i,
    input  logic [11:0] host_address_i,
    input  word_t       host_data_i,
    output word_t       host_data_o,

    output command_e      command_o,
    output launch_t       launch_o,
    output block_index_t  grid_o,
    output block_size_t   block_size_o,
    output logic [47:0]   max_cycles_o,
    output bank_write_t   bank_write_o,
    output logic [3:0]    selected_sm_o,
    output sm_warp_t      selected_warp_o,
    output sm_counter_e   sm_counter_o,
    output chip_counter_e chip_counter_o,

    // Each access, a cycle later, for host_mailbox; and the word that it gives in the cycle after.
    output logic        write_o,
    output logic [11:0] address_o,
    output word_t       data_o,
    input  word_t       mailbox_word_i,

    input logic         busy_i,
    input word_t        blocks_done_i,
    input block_shape_t shape_i,
    input fault_t       fault_i,
    input logic [3:0]   fault_sm_i,
    input word_t        fault_cycle_i,
    input warp_report_t report_i,
    input logic [47:0]  sm_count_i,
    input logic [47:0]  chip_count_i
);
  logic write_q;
  logic [11:0] address_q;
  word_t data_q;
  logic [47:0] count_q;

  // Only the bits that a legal value can have are kept.
  function automatic word_t whole(word_t granule, word_t most);
    return data_q & ~(granule - 1) & (2 * most - 1);
  endfunction

  assign bank_write_o = '{
      valid: write_q && address_q >= HostBank,
      word: address_q[10:0],
      data: data_q
  };
  assign {write_o, address_o, data_o} = {write_q, address_q, data_q};
  assign sm_counter_o = sm_counter_e'(address_q[$bits(sm_counter_e):1]);
  assign chip_counter_o = chip_counter_e'(address_q[$bits(chip_counter_e):1]);

  always_ff @(posedge clk_i) begin
    write_q <= host_write_i && !rst_i;
    address_q <= host_address_i;
    data_q <= host_data_i;
    command_o <= CommandNone;
    if (write_q)
      case (address_q)
        HostCommand: command_o <= command_e'(data_q[$bits(command_e)-1:0]);
        HostGridX: grid_o.x <= data_q;
        HostGridY: grid_o.y <= data_q[15:0];
        HostGridZ: grid_o.z <= data_q[15:0];
        HostBlockX: block_size_o.x <= data_q[10:0];
        HostBlockY: block_size_o.y <= data_q[10:0];
        HostBlockZ: block_size_o.z <= data_q[6:0];
        HostRegisters: launch_o.registers <= whole(2, MaxRegisters + 1);
        HostSharedBytes: launch_o.shared_bytes <= whole(SharedGranule, WindowBytes);
        HostLocalBytes: launch_o.local_bytes <= whole(LocalGranule, MaxLocalBytes);
        HostLocalBase: launch_o.local_base[31:0] <= whole(SharedGranule, GlobalWindow);
        HostCodeBase: launch_o.code_base[31:0] <= whole(SharedGranule, GlobalWindow);
        HostCodeLength: launch_o.code_length <= whole(1, 1 << PcBits);
        HostConstantBase: launch_o.constant_base[31:0] <= whole(SharedGranule, GlobalWindow);
        HostConstantBytes: launch_o.constant_bytes <= whole(SharedGranule, MaxConstantBytes);
        HostGlobalBytes: launch_o.global_bytes[31:0] <= whole(GlobalStep, GlobalWindow);
        HostMaxCycles: max_cycles_o[31:0] <= data_q;
        HostMaxCyclesHi: max_cycles_o[47:32] <= data_q[31:16] != '0 ? '1 : data_q[15:0];
        HostSeed: launch_o.seed <= data_q;
        HostLocalBaseHi: launch_o.local_base[63:32] <= data_q;
        HostCodeBaseHi: launch_o.code_base[63:32] <= data_q;
        HostConstantBaseHi: launch_o.constant_base[63:32] <= data_q;
        HostGlobalBytesHi: launch_o.global_bytes[63:32] <= data_q;
        HostHostPort: launch_o.host_port <= data_q[0];
        HostBank + 12'(BankPointerHigh / 4): launch_o.pointer_high <= data_q;
        HostWarpSelect: begin
          selected_sm_o   <= data_q[11:8];
          selected_warp_o <= sm_warp_t'(data_q);
        end
        default: ;
      endcase
    if (rst_i) begin
      command_o <= CommandNone;
      max_cycles_o <= '0;
      launch_o.seed <= '0;
      launch_o.local_base[63:32] <= '0;
      launch_o.code_base[63:32] <= '0;
      launch_o.constant_base[63:32] <= '0;
      launch_o.global_bytes[63:32] <= '0;
      launch_o.host_port <= 1'b0;
      launch_o.pointer_high <= '0;
      selected_sm_o <= '0;
      selected_warp_o <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    count_q <= address_q >= HostChipCounters ? chip_count_i : sm_count_i;
    case (address_q)
      HostBusy: host_data_o <= 32'(busy_i);
      HostBlocksDone: host_data_o <= blocks_done_i;
      HostResidentBlocks: host_data_o <= 32'(shape_i.resident);
      HostFault: host_data_o <= 32'(fault_i.cause);
      HostFaultWarp: host_data_o <= 32'({fault_sm_i, 8'(fault_i.warp)});
      HostFaultLane: host_data_o <= 32'(fault_i.lane);
      HostFaultPc: host_data_o <= 32'(fault_i.pc);
      HostFaultDetail: host_data_o <= fault_i.detail[31:0];
      HostFaultDetailHi: host_data_o <= fault_i.detail[63:32];
      HostFaultCycle: host_data_o <= fault_cycle_i;
      HostWarpState: host_data_o <= 32'(report_i.state);
      HostWarpPc: host_data_o <= 32'(report_i.pc);
      HostWarpMask: host_data_o <= report_i.threads;
      HostWarpIndex: host_data_o <= 32'(report_i.index);
      HostWarpBlockX: host_data_o <= report_i.block.x;
      HostWarpBlockY: host_data_o <= 32'(report_i.block.y);
      HostWarpBlockZ: host_data_o <= 32'(report_i.block.z);
      default:
      if (address_q >= HostPortRequest) host_data_o <= mailbox_word_i;
      else host_data_o <= address_q[0] ? 32'(count_q[47:32]) : count_q[31:0];
    endcase
  end
endmodule
