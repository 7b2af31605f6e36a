// Picks the configuration's scheduling policy. A policy is a module with these ports. It names one
// of the ready warps within the cycle, and may keep any state of its own. With 32 lanes, a second copy
// has the same view, and picks among the warps that are ready to be fetched.
module scheduling_policy
  import isa_pkg::*;
  import sm_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_i,    // also at each launch
    input  warp_mask_t   ready_i,
    input  policy_view_t view_i,
    output warp_mask_t   held_o,   // warps to keep from memory; this must come from flip-flops
    output warp_t        pick_o
);
  case (Scheduling)
    SchedulingRoundRobin: begin : g_round_robin
      round_robin_policy policy (.*);
    end
    SchedulingGreedyThenOldest: begin : g_greedy_then_oldest
      greedy_then_oldest_policy policy (.*);
    end
    SchedulingCacheAware: begin : g_cache_aware
      cache_aware_policy policy (.*);
    end
`ifdef HEDDLE_SCHEDULING_MODULE
    default: begin : g_own  // a user's, such as programs/policies/time_slices.sv
      `HEDDLE_SCHEDULING_MODULE policy (.*);
    end
`endif
  endcase
endmodule
