// Takes a launch from its start to its last store, and keeps the clocks. The first fault halts the
// SMs; what they had under way still finishes, so memory holds all that was printed.
module launch_control
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input command_e    command_i,
    input logic [47:0] max_cycles_i,

    output logic start_o,  // a pulse, which resets the SMs
    output logic run_o,
    output logic halt_o,
    output logic flush_o,
    output logic busy_o,

    input logic           shaped_i,
    input logic           fits_i,
    input logic           handed_out_i,
    input logic [Sms-1:0] block_done_i,
    input logic [Sms-1:0] empty_i,
    input logic [Sms-1:0] idle_i,
    input fault_t         fault_i      [Sms],
    input logic           memory_idle_i,

    output logic [47:0] clock_o,        // of all launches
    output logic [47:0] cycles_o,       // of this one
    output word_t       blocks_done_o,
    output fault_t      fault_o,
    output logic [3:0]  fault_sm_o,
    output word_t       fault_cycle_o
);
  typedef enum logic [2:0] {
    Idle,
    Shape,  // block_shaper is at work
    Run,
    Drain,  // nothing more issues, and what is under way finishes
    Flush   // the caches write back what was stored
  } state_e;

  // An SM's idle signal overlooks its pipelines, which are shorter than this. Only a fault leaves
  // anything in them, since a warp's exit waits for all its results.
  localparam int PipelineCycles = 12;

  state_e state_q;
  logic [3:0] idle_cycles_q;
  logic limited_q, overtime_q;

  assign run_o   = state_q == Run;
  assign flush_o = state_q == Flush;
  assign busy_o  = state_q != Idle;

  task automatic halt(fault_t fault, logic [3:0] sm);
    fault_o <= fault;
    fault_sm_o <= sm;
    fault_cycle_o <= cycles_o[31:0];
    halt_o <= 1'b1;
    state_q <= Drain;
  endtask

  always_ff @(posedge clk_i) begin
    start_o <= 1'b0;
    limited_q <= max_cycles_i != '0;
    overtime_q <= limited_q && cycles_o >= max_cycles_i;
    idle_cycles_q <= state_q == Drain && idle_i == '1 ? idle_cycles_q + 1'b1 : '0;
    if (busy_o) begin
      clock_o  <= clock_o + 1'b1;
      cycles_o <= cycles_o + 1'b1;
    end
    if (block_done_i != '0) blocks_done_o <= blocks_done_o + $countones(block_done_i);

    case (state_q)
      Idle:
      if (command_i == CommandStart) begin
        start_o <= 1'b1;
        cycles_o <= '0;
        blocks_done_o <= '0;
        fault_o.cause <= FaultNone;
        state_q <= Shape;
      end
      Shape: begin
        halt_o <= 1'b0;
        if (shaped_i) state_q <= Run;
        if (shaped_i && !fits_i) halt('{cause: FaultNoRoom, default: '0}, '0);
        if (command_i == CommandStop) halt('{cause: FaultStopped, default: '0}, '0);
      end
      Run: begin
        if (overtime_q) halt('{cause: FaultTimeout, default: '0}, '0);
        if (command_i == CommandStop) halt('{cause: FaultStopped, default: '0}, '0);
        if (handed_out_i && empty_i == '1) halt('0, '0);
      end
      Drain: if (idle_cycles_q == (fault_o.cause == FaultNone ? 4'd1 : 4'(PipelineCycles)))
        state_q <= Flush;
      default: if (memory_idle_i) state_q <= Idle;  // Flush
    endcase

    // The host may refuse a store after the last block has ended.
    if (state_q inside {Run, Drain} && fault_o.cause == FaultNone)
      for (int sm = Sms - 1; sm >= 0; sm--)
        if (fault_i[sm].cause != FaultNone) halt(fault_i[sm], 4'(sm));

    if (rst_i) begin
      state_q <= Idle;
      start_o <= 1'b0;
      halt_o <= 1'b1;
      clock_o <= '0;
      fault_o.cause <= FaultNone;
    end
  end
endmodule
