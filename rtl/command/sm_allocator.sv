// Shares the SMs out among the launches. Say that a launch of one block starts, and then one of a
// thousand. The first takes every SM, hands out its block, and gives up the SMs that stay empty. The
// second takes those, and the last one too once that block has ended.
//
// One rule does that. Of the launches that have blocks left, the one with the lowest rank leads, and
// only it takes SMs. An SM of any other launch is given up when it is empty and its last store is
// performed. So a launch of a lower rank takes over as blocks end, and interrupts none.
module sm_allocator
  import isa_pkg::*;
  import heddle_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // From the launches, and back.
    input  launches_t    wanting_i,
    input  word_t        ranks_i[Launches],
    input  launches_t    halted_i,
    input  launches_t    gives_up_i,    // the SMs that it kept after a halt
    input  logic         is_shaping_i,  // for the leader, who therefore stays
    output launch_slot_t leader_o,
    output sms_t         sms_o  [Launches],

    // From the SMs, and back.
    input  sms_t         empty_i,
    input  sms_t         idle_i,     // their ports to memory too
    output sms_t         takes_o,    // the leader does, in this cycle
    output sms_t         clear_o,    // in the next
    output sms_t         halt_o,
    output launch_slot_t owners_o[Sms],
    output sms_t         at_rest_o   // halted, with nothing left under way
);
  // A fault of an SM's last store takes this long to halt its launch.
  localparam int FaultCycles = 2;
  // An SM's idle signal overlooks its pipelines, which are shorter than this. Only a halt leaves
  // anything in them, since a warp's exit waits for all its results.
  localparam int PipelineCycles = 12;

  // ---- The leader ----

  function automatic launch_slot_t lowest_rank();
    launch_slot_t best = '0;
    for (int slot = 1; slot < Launches; slot++)
      if (wanting_i[slot] && (!wanting_i[best] || ranks_i[slot] < ranks_i[best]))
        best = launch_slot_t'(slot);
    return best;
  endfunction

  always_ff @(posedge clk_i) begin
    if (wanting_i != '0 && !is_shaping_i) leader_o <= lowest_rank();
    if (rst_i || Launches == 1) leader_o <= '0;
  end

  wire leads = wanting_i[leader_o];

  // ---- The SMs ----

  sms_t owned_q;

  assign takes_o = leads ? ~owned_q : '0;

  for (genvar sm = 0; sm < Sms; sm++) begin : g_sm
    logic [3:0] quiet_cycles_q;

    wire launch_slot_t owner = owners_o[sm];
    wire is_halted = halted_i[owner];
    wire may_get_blocks = leads && leader_o == owner;
    wire is_quiet = idle_i[sm] && (is_halted || (empty_i[sm] && !may_get_blocks));
    wire is_done = is_quiet && 32'(quiet_cycles_q) >= FaultCycles && !is_halted;

    assign at_rest_o[sm] = 32'(quiet_cycles_q) == PipelineCycles;
    assign halt_o[sm] = !owned_q[sm] || clear_o[sm] || is_halted;

    always_ff @(posedge clk_i) begin
      if (!is_quiet || !owned_q[sm]) quiet_cycles_q <= '0;
      else if (!at_rest_o[sm]) quiet_cycles_q <= quiet_cycles_q + 1'b1;

      if (is_done || gives_up_i[owner]) owned_q[sm] <= 1'b0;
      clear_o[sm] <= takes_o[sm] || rst_i;
      if (takes_o[sm]) begin
        owned_q[sm]  <= 1'b1;
        owners_o[sm] <= leader_o;
      end
      if (rst_i) {owned_q[sm], owners_o[sm]} <= '0;

      if (takes_o[sm] && !rst_i) assert (idle_i[sm]) else $error("an SM changes hands while it is at work");
    end

    for (genvar slot = 0; slot < Launches; slot++) begin : g_launch
      assign sms_o[slot][sm] = owned_q[sm] && 32'(owner) == slot;
    end
  end
endmodule
