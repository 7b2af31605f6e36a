// Feeds a warp to a unit that serves fewer threads at a time, and collects the results. With eight
// lanes, an instruction that comes in cycle 0 gives the unit threads 0 to 7 in cycle 1, and 24 to 31
// in cycle 4, in which the next may come. Meanwhile the scheduler issues to other units.
module stepper
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // An instruction with its operands.
    input logic         valid_i,
    input logic         gathers_i,      // it begins with a step that gives nothing: see exchange_unit
    input logic [5:0]   stride_i,       // the threads of each other step
    input instruction_t instruction_i,
    input thread_mask_t executing_i,
    input lanes_t       a_i,
    input lanes_t       b_i,
    input lanes_t       c_i,

    // To the unit: a step.
    output logic         step_valid_o,
    output logic         gather_o,
    output thread_t      thread_o,
    output instruction_t instruction_o,
    output thread_mask_t executing_o,
    output lanes_t       a_o,
    output lanes_t       b_o,
    output lanes_t       c_o,

    // From the unit, UnitStages later. Only the lanes of the step's threads count.
    input lanes_t low_i,
    input lanes_t high_i,

    // To the unit's queue: the whole warp's results.
    output logic   computed_o,
    output lanes_t low_o,
    output lanes_t high_o
);
  logic [5:0] stride_q;
  thread_mask_t [UnitStages-1:0] served_q;  // the threads in each of the unit's stages

  wire [5:0] next_thread = 6'(thread_o) + stride_q;
  wire gives = step_valid_o && !gather_o;
  wire is_last = gives && next_thread == 6'(WarpSize);
  wire thread_mask_t served = gives ? ~({WarpSize{1'b1}} << stride_q) << thread_o : '0;
  wire thread_mask_t arriving = served_q[UnitStages-1];

  task automatic collect(thread_mask_t threads);
    for (int lane = 0; lane < Lanes; lane++) begin
      low_o[lane]  <= threads[lane] ? low_i[lane] : low_o[lane];
      high_o[lane] <= threads[lane] ? high_i[lane] : high_o[lane];
    end
  endtask

  always_ff @(posedge clk_i) begin
    gather_o <= 1'b0;
    if (gives) thread_o <= thread_t'(next_thread);
    if (is_last) step_valid_o <= 1'b0;

    if (valid_i) begin
      step_valid_o <= 1'b1;
      gather_o <= gathers_i;
      thread_o <= '0;
      stride_q <= stride_i;
      instruction_o <= instruction_i;
      executing_o <= executing_i;
      a_o <= a_i;
      b_o <= b_i;
      c_o <= c_i;
    end

    served_q <= {served_q[UnitStages-2:0], served};
    if (arriving != '0) collect(arriving);
    computed_o <= arriving[WarpSize-1];

    if (rst_i) begin
      step_valid_o <= 1'b0;
      served_q <= '0;
      computed_o <= 1'b0;
    end

    if (!rst_i && valid_i)
      assert (!step_valid_o || is_last) else $error("an instruction comes before the last one's steps are done");
  end
endmodule
