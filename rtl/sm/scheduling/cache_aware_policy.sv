// Greedy-then-oldest, with a throttle. If warps lose lines that they come back for, and wait long for
// them, the caches are too small for them all. Then only the oldest few are admitted to memory.
//
// It takes both signs. A stream waits long, but comes back for nothing. And a line that the L1 lost
// and the L2 still holds is back so soon that more warps are the better cure.
module cache_aware_policy
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_i,
    input  warp_mask_t   ready_i,
    input  policy_view_t view_i,
    output warp_mask_t   held_o,
    output warp_t        pick_o
);
  localparam int Window = 128;  // cycles: a little more than an idle DRAM takes
  localparam int Windows = 8;  // in an epoch, at the end of which the limit may move
  localparam int Epoch = Window * Windows;
  localparam int Fewest = PartitionWarps < 4 ? PartitionWarps : 4;  // fewer cannot fill the pipeline

  typedef logic [$clog2(PartitionWarps):0] warps_t;

  greedy_then_oldest_policy among_admitted (
      .held_o(),
      .*
  );

  // ---- Admit the oldest warps, up to the limit ----

  warps_t limit_q;
  warp_mask_t admitted_q;
  warp_t oldest_held;

  // A warp at a barrier gives its place up, since it may be waiting for one that is held.
  wire warp_mask_t waiting = view_i.states.memory | view_i.states.queuing;
  wire warp_mask_t runnable = waiting | view_i.states.issuing | view_i.states.ready | view_i.states.fetch |
      view_i.states.result | view_i.states.branch;
  assign held_o = 32'(limit_q) < PartitionWarps ? ~admitted_q : '0;

  warp_ages ages (
      .clk_i,
      .rst_i,
      .start_i(view_i.starts),
      .started_i(view_i.starting_warp),
      .among_i(runnable & ~admitted_q),
      .oldest_o(oldest_held)
  );

  always_ff @(posedge clk_i) begin
    automatic warp_mask_t admitted = admitted_q & runnable;
    automatic warps_t count = warps_t'($countones(admitted));
    if (count < limit_q) admitted |= warp_bit(oldest_held) & runnable;
    admitted_q <= rst_i || count > limit_q ? '0 : admitted;
  end

  // ---- Watch one line of each warp. Each epoch, one warp in turn takes a new one. ----

  line_address_t watched[PartitionWarps];
  warp_mask_t watching_q;
  warp_t renewed_q;
  logic [3:0] losing_q;  // epochs for which the last loss still counts
  logic [$clog2(Epoch)-1:0] cycle_q;

  wire ends_epoch = cycle_q == '1;
  wire loads = view_i.cache.hit || view_i.cache.miss;
  wire warp_t loader = warp_of(view_i.cache.warp);

  always_ff @(posedge clk_i) begin
    cycle_q <= cycle_q + 1'b1;
    if (ends_epoch) begin
      watching_q[renewed_q] <= 1'b0;
      renewed_q <= renewed_q + 1'b1;
      if (losing_q != '0) losing_q <= losing_q - 1'b1;
    end
    if (loads && partition_of(view_i.cache.warp) == view_i.partition) begin
      watching_q[loader] <= 1'b1;
      if (!watching_q[loader]) watched[loader] <= view_i.cache.address;
      else if (watched[loader] == view_i.cache.address && view_i.cache.eviction) losing_q <= '1;
    end
    if (view_i.starts) watching_q[view_i.starting_warp] <= 1'b0;
    if (rst_i) {cycle_q, watching_q, renewed_q, losing_q} <= '0;
  end

  // ---- Lower the limit fast, and raise it slowly; but leave it be while the SM is kept busy ----

  warp_mask_t stalled_q;  // have waited for memory since this window began
  logic [$clog2(Windows):0] slow_windows_q;
  logic [$clog2(Epoch):0] issues_q, loads_q;
  logic [1:0] calm_epochs_q;

  function automatic warps_t within_range(int warps);
    return warps_t'(warps < Fewest ? Fewest : warps > PartitionWarps ? PartitionWarps : warps);
  endfunction

  task automatic move_limit();
    int limit = 32'(limit_q);
    if (losing_q != '0 && 32'(slow_windows_q) >= Windows * 3 / 4) begin
      limit_q <= within_range(limit - ((limit + 7) >> 3));
      calm_epochs_q <= '0;
    end else if (losing_q == '0 || 32'(slow_windows_q) < Windows / 2) begin
      if (calm_epochs_q == '1) limit_q <= within_range(limit + (losing_q != '0 ? 1 : (limit + 3) >> 2));
      calm_epochs_q <= calm_epochs_q + 1'b1;
    end
  endtask

  always_ff @(posedge clk_i) begin
    issues_q <= issues_q + $bits(issues_q)'(view_i.issues);
    loads_q <= loads_q + $bits(loads_q)'(loads);
    stalled_q <= 32'(cycle_q) % Window == 0 ? admitted_q : stalled_q & waiting;
    // A window is judged a cycle before its end, so that the last one counts in its own epoch.
    if (32'(cycle_q) % Window == Window - 2 && stalled_q != '0) slow_windows_q <= slow_windows_q + 1'b1;

    if (ends_epoch && 32'(issues_q) < Epoch * 7 / 8 && 32'(loads_q) < Epoch * 3 / 4) move_limit();
    if (ends_epoch || rst_i) {issues_q, loads_q, slow_windows_q} <= '0;
    if (rst_i) {limit_q, calm_epochs_q} <= {warps_t'(PartitionWarps), 2'b0};
  end
endmodule
