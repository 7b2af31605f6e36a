// A cache's tags. A request's set is read in one cycle; in the next, its ways are compared, its job
// is decided, and the set is written back as it will be once that job is done. The RAMs pass a
// write on to a read of the same cycle, so requests for one set may follow each other at once.
//
//                          an SM's own cache                    a shared cache
//   load                   fetches the sectors that it lacks    the same
//   coherent load, atomic  goes below, and drops its sectors    as a load; an atomic also dirties
//   store                  goes below, and updates a hit        allocates; fetches a sector only
//                                                               if it is absent and partly written
//   fence                  drops every line                     never sees one
//
// A sweep visits a set once for each dirty line of its range there, and drops lines at the last visit.
module cache_tags
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
#(
    parameter int Level = 1,
    parameter int Sets = 2,
    parameter int Ways = 2,
    localparam bit Shared = Level > 1
) (
    input  logic   clk_i,
    input  logic   rst_i,
    input  logic   forget_i,
    input  logic   sweeps_i,
    input  sweep_t sweep_i,
    output logic   idle_o,

    input  logic           next_valid_i,
    output logic           next_ready_o,
    input  line_address_t  next_address_i,
    input  cache_request_t request_i,       // from the cycle after it was taken
    input  logic           room_i,          // the queues could take whatever it needs
    input  logic           store_room_i,

    output logic          job_valid_o,
    output cache_job_t    job_o,
    output line_address_t victim_o,     // the line that the job evicts
    output logic          sends_o,      // the request, or its miss, goes below

    output cache_activity_t activity_o,
    output cache_event_t    event_o
);
  localparam int SetBits = $clog2(Sets);
  localparam int WayBits = Ways > 1 ? $clog2(Ways) : 1;

  typedef logic [SetBits-1:0] set_t;
  typedef logic [WayBits-1:0] way_t;
  typedef logic [Ways-1:0] ways_t;
  typedef logic [Ways-1:0][WayBits-1:0] history_t;
  typedef logic [$bits(line_address_t)-SetBits-1:0] tag_t;

  typedef struct packed {
    sm_warp_t warp;  // the one that brought it in
    sectors_t dirty;
    sectors_t valid;
    tag_t     tag;
  } entry_t;

  typedef struct packed {
    ways_t    taken;
    history_t history;  // the policy's
  } use_t;

  // The set is mixed with the tag, so that a stride that is a power of two spreads over the sets.
  function automatic set_t mixed_set(set_t set, tag_t tag);
    return set ^ set_t'(tag) ^ set_t'(tag >> SetBits);
  endfunction

  function automatic line_address_t address_of(set_t set, tag_t tag);
    return {tag, mixed_set(set, tag)};  // mixing undoes itself
  endfunction

  function automatic logic is_swept(line_address_t address);
    return sweep_i.is_whole || (address >= sweep_i.first && address <= sweep_i.last);
  endfunction

  function automatic way_t first_way(ways_t ways);
    return way_t'(mask_pkg::lowest(64'(ways)));
  endfunction

  // ---- First cycle: read the set ----

  logic held_q, cleaning_q;  // the second cycle has a request; it has a set to clean
  set_t set_q;

  logic clean_valid, set_cleaned;
  line_address_t clean_address;

  wire busy = held_q || cleaning_q;
  wire go = busy && room_i;
  assign next_ready_o = !busy || room_i;
  assign idle_o = !busy && !clean_valid;

  wire takes = next_valid_i && next_ready_o;
  wire cleans = clean_valid && !busy;
  wire line_address_t next_address = clean_valid ? clean_address : next_address_i;
  wire set_t next_set = mixed_set(set_t'(next_address), tag_t'(next_address >> SetBits));

  entry_t entries[Ways], new_entry;
  use_t stored_use, new_use;
  way_t way;
  logic writes_entry, touches;

  for (genvar w = 0; w < Ways; w++) begin : g_way
    write_first_ram #(
        .Depth  (Sets),
        .entry_t(entry_t)
    ) entry_ram (
        .clk_i,
        .write_i        (go && writes_entry && way == w),
        .write_address_i(set_q),
        .write_data_i   (new_entry),
        .read_i         (takes || cleans),
        .read_address_i (next_set),
        .read_data_o    (entries[w])
    );
  end

  write_first_ram #(
      .Depth  (Sets),
      .entry_t(use_t)
  ) use_ram (
      .clk_i,
      .write_i        (go && touches),
      .write_address_i(set_q),
      .write_data_i   (new_use),
      .read_i         (takes || cleans),
      .read_address_i (next_set),
      .read_data_o    (stored_use)
  );

  // ---- Second cycle: compare, and decide ----
  // The tags come late in the cycle. So the way that a miss would take is picked while they are
  // compared, and whether there is room matters only at the end.

  wire access_e access = request_i.line.access;
  wire is_store = access == AccessStore;
  wire is_atomic = access == AccessAtomic;
  wire is_fence = !Shared && access == AccessFence;
  wire is_load = access == AccessLoad && (Shared || !request_i.line.coherent);
  wire tag_t tag = tag_t'(request_i.line.address >> SetBits);

  logic live;  // a set that is not live is empty, whatever its RAMs hold

  clearable_bits #(
      .Size(Sets)
  ) live_sets (
      .clk_i,
      .clear_i(rst_i || forget_i || (held_q && room_i && is_fence)),
      .index_i(set_q),
      .set_i  (go && touches),
      .bit_o  (live)
  );

  wire use_t old_use = live ? stored_use : '0;
  wire is_full = old_use.taken == '1;

  logic hit;
  way_t hit_way;
  entry_t hit_entry;  // or zeros
  ways_t swept_ways, dirty_ways;  // in a sweep's range

  always_comb begin
    {hit, hit_way, hit_entry, swept_ways, dirty_ways} = '0;
    if (busy)
      for (int w = 0; w < Ways; w++)
        if (old_use.taken[w]) begin
          if (cleaning_q) begin
            swept_ways[w] = is_swept(address_of(set_q, entries[w].tag));
            dirty_ways[w] = swept_ways[w] && entries[w].dirty != '0;
          end else if (entries[w].tag == tag) begin
            hit = 1'b1;
            hit_way |= way_t'(w);
            hit_entry |= entries[w];
          end
        end
  end

  way_t policy_victim, free_way;
  logic policy_bypass;
  history_t new_history;

  cache_policy #(
      .Level(Level),
      .Ways (Ways)
  ) policy (
      .clk_i,
      .rst_i    (rst_i || forget_i),
      .valid_i  (held_q && room_i),
      .lookup_i ('{request_i.requester, request_i.line.address, access, hit}),
      .history_i(old_use.history),
      .victim_o (policy_victim),
      .bypass_o (policy_bypass),
      .way_i    (way),
      .history_o(new_history)
  );

  always_comb begin
    free_way = policy_victim;
    if (cleaning_q || (held_q && !is_full)) free_way = first_way(cleaning_q ? dirty_ways : ~old_use.taken);
  end

  assign way = hit ? hit_way : free_way;
  wire entry_t victim = entries[Ways > 1 ? free_way : '0];

  logic has_job, has_message;

  wire is_last_visit = (dirty_ways & (dirty_ways - 1'b1)) == '0;

  always_comb begin
    sectors_t whole;  // those that a store fills, and so need no fetch
    {whole, job_o, new_entry} = '0;
    {has_job, has_message, writes_entry, touches} = '0;

    if (cleaning_q) begin
      job_o.cached = 1'b1;
      job_o.evicted = victim.dirty;
      new_entry = victim;
      new_entry.dirty = '0;
      has_job = dirty_ways != '0;
      writes_entry = has_job;
      touches = sweep_i.drops && is_last_visit;
    end else if (held_q) begin
      if (is_store)
        for (int s = 0; s < LineSectors; s++)
          whole[s] = request_i.sectors[s] && request_i.bytes[s*SectorWords+:SectorWords] == '1;

      if (is_load) job_o.cached = hit || !policy_bypass;
      else job_o.cached = Shared || (is_store && hit && store_room_i);
      if (Shared && job_o.cached && !hit && is_full) job_o.evicted = victim.dirty;
      if (Shared || is_load) job_o.fetched = request_i.sectors & ~hit_entry.valid & ~whole;
      else if (!is_store && !is_fence) job_o.fetched = request_i.sectors;
      if (job_o.cached && !is_load) job_o.changed = request_i.sectors;
      job_o.updates = Shared && is_atomic;
      job_o.atomic = request_i.line.atomic;
      job_o.wide = request_i.line.wide;
      job_o.replies = !is_store;
      job_o.reply = '{request_i.ticket, request_i.sectors};

      new_entry.tag = tag;
      new_entry.warp = hit ? hit_entry.warp : request_i.requester.warp;
      if (!job_o.cached) new_entry.valid = hit_entry.valid & ~request_i.sectors;
      else new_entry.valid = hit_entry.valid | (Shared || is_load ? request_i.sectors : whole);
      if (Shared) new_entry.dirty = hit_entry.dirty | job_o.changed;

      has_job = job_o.cached || job_o.replies;
      has_message = job_o.fetched != '0 || (!Shared && is_store);
      writes_entry = job_o.cached || hit;
      touches = job_o.cached;
    end
    job_o.place = (20'(set_q) << $clog2(Ways)) | 20'(way);
  end

  assign job_valid_o = has_job && room_i;
  assign sends_o = has_message && room_i;
  assign new_use.taken = cleaning_q ? old_use.taken & ~swept_ways : old_use.taken | (ways_t'(1) << way);
  assign new_use.history = new_history;
  assign victim_o = address_of(set_q, victim.tag);
  assign set_cleaned = cleaning_q && room_i && is_last_visit;

  always_ff @(posedge clk_i) begin
    if (next_ready_o) {held_q, cleaning_q} <= {takes, cleans};
    if (takes || cleans) set_q <= next_set;
    if (rst_i) {held_q, cleaning_q} <= '0;

    activity_o <= '0;
    event_o <= '0;
    if (held_q && room_i && !rst_i) begin
      activity_o.sm <= request_i.ticket.sm;
      activity_o.misses <= Shared || is_load ? job_o.fetched : '0;
      activity_o.hits <= is_load || job_o.updates ? request_i.sectors & ~job_o.fetched : '0;
      event_o <= '{
          hit: is_load && job_o.fetched == '0,
          miss: is_load && job_o.fetched != '0,
          eviction: job_o.cached && !hit && is_full,
          address: request_i.line.address,
          warp: request_i.requester.warp,
          evicted_warp: victim.warp
      };
    end
  end

  if (Shared) begin : g_sweeps
    cache_sweeper #(
        .Sets(Sets)
    ) sweeper (
        .clk_i,
        .rst_i,
        .start_i  (sweeps_i),
        .sweep_i,
        .valid_o  (clean_valid),
        .address_o(clean_address),
        .swept_i  (set_cleaned)
    );
  end else begin : g_never_dirty
    assign {clean_valid, clean_address} = '0;
    wire unused = sweeps_i || set_cleaned;
  end
endmodule
