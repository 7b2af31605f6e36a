// The host's way to the registers of isa/machine.def. It takes a write or a read in every cycle, and
// a register's value is on host_data_o three cycles after its address.
module host_registers
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
  import sm_pkg::*;
  import command_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // From the host, and back.
    input  logic        host_write_i,
    input  logic [11:0] host_address_i,
    input  word_t       host_data_i,
    output word_t       host_data_o,

    // What it writes. The address is also that of a read.
    output register_write_t write_o,
    output command_e        command_o,
    output launch_slot_t    slot_o,
    output sm_index_t       sm_o,
    output sm_warp_t        warp_o,
    output stripes_t        stripes_o,  // for a sweep

    // What it reads: of the selected launch, SM and warp.
    input logic           busy_i,
    input launches_t      running_i,
    input logic           sweeping_i,
    input launch_status_t status_i,
    input sms_t           sms_i,
    input block_shape_t   shape_i,
    input warp_report_t   report_i,
    input word_t          mailbox_word_i,  // a cycle after write_o's address

    output sm_counter_e   sm_counter_o,
    input  logic [47:0]   sm_counts_i[Sms],
    output chip_counter_e chip_counter_o,
    input  logic [47:0]   chip_count_i
);
  always_ff @(posedge clk_i) begin
    write_o   <= '{valid: host_write_i && !rst_i, address: host_address_i, data: host_data_i};
    command_o <= CommandNone;
    if (write_o.valid) begin
      automatic word_t data = write_o.data;
      case (write_o.address)
        HostCommand: command_o <= command_e'(data[$bits(command_e)-1:0]);
        HostLaunchSelect: slot_o <= Launches > 1 && data < Launches ? launch_slot_t'(data) : '0;
        HostSweepFirst: stripes_o.first <= stripe_t'(data);
        HostSweepLast: stripes_o.last <= stripe_t'(data);
        HostWarpSelect: begin
          sm_o   <= Sms > 1 && 32'(data[11:8]) < Sms ? sm_index_t'(data[11:8]) : '0;
          warp_o <= sm_warp_t'(data);
        end
        default: ;
      endcase
    end
    if (rst_i) begin
      command_o <= CommandNone;
      {slot_o, sm_o, warp_o} <= '0;
    end
  end

  // ---- A read's first cycle picks a counter, and its second the word ----

  logic [11:0] read_address_q;
  logic [47:0] count_q;

  assign sm_counter_o   = sm_counter_e'(write_o.address[$bits(sm_counter_e):1]);
  assign chip_counter_o = chip_counter_e'(write_o.address[$bits(chip_counter_e):1]);

  function automatic logic [47:0] sum_over_sms();
    logic [47:0] sum = '0;
    for (int sm = 0; sm < Sms; sm++) sum += sm_counts_i[sm];
    return sum;
  endfunction

  always_ff @(posedge clk_i) begin
    read_address_q <= write_o.address;
    if (write_o.address >= HostChipCounters)
      count_q <= chip_counter_o == ChipCounterCycles ? status_i.cycles : chip_count_i;
    else if (write_o.address >= HostLaunchCounters) count_q <= sum_over_sms();
    else count_q <= sm_counts_i[sm_o];

    case (read_address_q)
      HostBusy: host_data_o <= 32'(busy_i);
      HostRunning: host_data_o <= 32'(running_i);
      HostSweeping: host_data_o <= 32'(sweeping_i);
      HostBlocksDone: host_data_o <= status_i.blocks_done;
      HostResidentBlocks: host_data_o <= 32'(shape_i.resident);
      HostWaitedCycles: host_data_o <= status_i.waited_cycles;
      HostSms: host_data_o <= $countones(sms_i);
      HostFault: host_data_o <= 32'(status_i.fault.cause);
      HostFaultWarp: host_data_o <= 32'({status_i.fault_sm, 8'(status_i.fault.warp)});
      HostFaultLane: host_data_o <= 32'(status_i.fault.lane);
      HostFaultPc: host_data_o <= 32'(status_i.fault.pc);
      HostFaultDetail: host_data_o <= status_i.fault.detail[31:0];
      HostFaultDetailHi: host_data_o <= status_i.fault.detail[63:32];
      HostFaultCycle: host_data_o <= status_i.fault_cycle;
      HostWarpState: host_data_o <= 32'(report_i.state);
      HostWarpPc: host_data_o <= 32'(report_i.pc);
      HostWarpMask: host_data_o <= report_i.threads;
      HostWarpIndex: host_data_o <= 32'(report_i.index);
      HostWarpBlockX: host_data_o <= report_i.block.x;
      HostWarpBlockY: host_data_o <= 32'(report_i.block.y);
      HostWarpBlockZ: host_data_o <= 32'(report_i.block.z);
      default:
      if (read_address_q >= HostPortRequest) host_data_o <= mailbox_word_i;
      else host_data_o <= read_address_q[0] ? 32'(count_q[47:32]) : count_q[31:0];
    endcase
  end
endmodule
