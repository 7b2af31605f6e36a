// A ready warp issues within a bound, whatever the policy, the seed and the other warps do. The
// solver picks the warp.
//
// The bound counts open cycles: those in which the issue stage and every pipe are free, and the
// memory queue has room. How long those stay busy is not the scheduler's doing.
module warp_scheduler_proof
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic         clk_i,
    input logic         rst_i,
    input warp_t        watched_i,
    input logic         halt_i,
    input partition_t   partition_i,
    input seed_t        seed_i,
    input warp_mask_t   live_i,
    input warp_mask_t   buffered_i,
    input warp_mask_t   is_memory_i,
    input warp_mask_t   is_control_i,
    input warp_mask_t   blocked_i,
    input warp_mask_t   awaits_load_i,
    input warp_mask_t   at_barrier_i,
    input warp_mask_t   stuck_i,
    input logic         queue_has_room_i,
    input logic         stage_free_i,
    input warp_mask_t   pipe_busy_i,
    input warp_mask_t   resumed_i,
    input logic         start_i,
    input warp_start_t  started_i,
    input cache_event_t cache_event_i,
    input warp_t        selected_i
);
  localparam int Patience = 64;
  localparam int Turn = Patience + 2;  // then one cycle to issue, and one to pass the turn on
  localparam int Bound = PartitionWarps * Turn;

  logic issue_o;
  warp_t picked_o;

  warp_scheduler dut (
      .view_o  (),
      .states_o(),
      .*
  );

  warp_t watched_q;
  warp_mask_t ready, issued_q;
  logic [$clog2(Bound):0] passed_over_q;

  assign ready = buffered_i & ~blocked_i & ~at_barrier_i;
  wire is_open = stage_free_i && queue_has_room_i && pipe_busy_i == '0 && !halt_i;
  wire issues = issue_o && picked_o == watched_q;

  always_ff @(posedge clk_i) begin
    if (rst_i) watched_q <= watched_i;
    issued_q <= issue_o ? warp_bit(picked_o) : '0;
    passed_over_q <= rst_i || issues || !ready[watched_q] ? '0 : passed_over_q + is_open;
  end

  // The most open cycles that can still go by before the watched warp's turn has come and gone.
  wire warp_t turns_ahead = watched_q - dut.turn_q;
  wire has_had_turn = Narrow && dut.overdue && issued_q[dut.turn_q];
  wire [$clog2(Bound):0] to_go = turns_ahead * Turn + Turn - dut.waited_q - has_had_turn;

  always_comb
    if (!rst_i) begin
      // An issue empties a narrow machine's buffer. narrow_scoreboard_proof shows that.
      if (Narrow) assume ((buffered_i & issued_q) == '0);

      // Only a ready warp issues, and only where there is room for it.
      if (issue_o)
        issue_is_legal :
        assert (ready[picked_o] && stage_free_i && !pipe_busy_i[picked_o] &&
                (queue_has_room_i || !is_memory_i[picked_o]));

      // A warp that stays ready is passed over in fewer than Bound open cycles.
      no_warp_starves : assert (passed_over_q < Bound);

      // A warp is left out for a whole turn, and then issues.
      its_cover : cover (passed_over_q >= Patience && issues);

      lemma_patience : assert (dut.waited_q <= Patience);
      lemma_turn_nears : assert (passed_over_q + to_go <= Bound);
    end
endmodule
