// Stays with one warp for as long as it has work, and otherwise picks the oldest. Warps drift
// apart, so they do not all wait for memory at once, and the oldest block soon makes room for a new
// one.
module greedy_then_oldest_policy
  import sm_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_i,
    input  warp_mask_t   ready_i,
    input  policy_view_t view_i,
    output warp_mask_t   held_o,
    output warp_t        pick_o
);
  warp_t favourite_q, oldest;

  warp_ages ages (
      .clk_i,
      .rst_i,
      .start_i(view_i.starts),
      .started_i(view_i.starting_warp),
      .among_i(ready_i),
      .oldest_o(oldest)
  );

  assign held_o = '0;
  assign pick_o = ready_i[favourite_q] ? favourite_q : oldest;

  // A warp that only waits for the fetch stage will soon go on. That is no reason to leave it.
  always_ff @(posedge clk_i) begin
    if (view_i.issues && !view_i.states.issuing[favourite_q] && !view_i.states.fetch[favourite_q] &&
        !view_i.states.ready[favourite_q])
      favourite_q <= view_i.issuing_warp;
    if (rst_i) favourite_q <= '0;
  end
endmodule
