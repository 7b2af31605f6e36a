// What an SM's own cache does with a request. Other SMs cannot see into it, so it never holds the
// only copy of anything, and whatever must be seen by all goes past it.
//
//   plain load             fetches the sectors that it lacks
//   store                  goes below, and updates the line if that is here
//   coherent load, atomic  goes below, and drops its sectors, which may now be stale
//   fence                  only replies, in its turn; l1_cache.sv drops every line for it
module l1_decisions
  import heddle_pkg::*;
  import memory_pkg::*;
  import cache_pkg::*;
(
    // From l1_cache.
    input logic           valid_i,
    input cache_request_t request_i,
    input logic           has_store_room_i,  // without it, a store drops its sectors and does not wait

    // From cache_tags, and back.
    input  finding_t    finding_i,
    input  line_place_t place_i,
    output tag_change_t change_o,

    // To cache_jobs and cache_outbox.
    output logic       has_job_o,
    output cache_job_t job_o,
    output logic       goes_below_o,

    // For the counters.
    output logic is_plain_load_o
);
  wire sectors_t asked = request_i.sectors;
  wire sectors_t present = finding_i.line.valid;
  wire is_store = request_i.line.access == AccessStore;
  wire is_fence = request_i.line.access == AccessFence;
  assign is_plain_load_o = request_i.line.access == AccessLoad && !request_i.line.coherent;

  always_comb begin
    {change_o, has_job_o, job_o, goes_below_o} = '0;
    job_o.place = place_i;

    if (valid_i) begin
      change_o.line.valid = present & ~asked;
      if (is_plain_load_o) begin
        job_o.cached  = finding_i.hit || !finding_i.bypasses;
        job_o.fetched = asked & ~present;
        change_o.line.valid = present | asked;
      end else if (is_store) begin
        job_o.cached = finding_i.hit && has_store_room_i;
        if (job_o.cached) begin
          job_o.changed = asked;
          change_o.line.valid = present | whole_sectors(asked, request_i.bytes);
        end
      end else if (!is_fence) begin
        job_o.fetched = asked;
      end

      job_o.replies = !is_store;
      job_o.reply = '{request_i.reply_to, asked};
      has_job_o = job_o.cached || job_o.replies;
      goes_below_o = is_store || job_o.fetched != '0;
      change_o.writes = job_o.cached || finding_i.hit;
      change_o.touches = job_o.cached;
    end
  end
endmodule
