// A non-blocking, sectored cache, at any level. It takes a request a cycle and answers in order.
//
// The tags run ahead: they describe the cache as it will be once every request so far is done. They
// send a miss below at once, and queue a job for the data stage, which does the jobs in order, each
// when its fill has come. So a hit on a line that is still on its way needs no special care, no
// store can overtake a load, and no fill can undo a store or outlive a fence.
//
//   request -> cache_tags -> jobs -> cache_data -> reply
//                  |                  |     ^
//                misses        write-backs  fills
//                  +----> below <-----+
module cache
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
#(
    parameter int Level = 1,
    parameter int Bytes = 4096,
    parameter int Ways = 2,
    parameter int Latency = 4,  // of a hit; any more than the least is spent in the queue of jobs
    parameter int Jobs = 4,  // requests that may be under way
    parameter int Misses = 2,  // those of them that may await a fill
    parameter int Stores = 2,  // and those that may hold data to store
    // A shared cache keeps what is stored, and does atomics. An SM's own passes both on.
    localparam bit Shared = Level > 1
) (
    input  logic   clk_i,
    input  logic   rst_i,
    input  logic   forget_i,  // drops every line, and all that the policy has learnt
    input  logic   sweeps_i,  // starts a sweep, during which no request may come
    input  sweep_t sweep_i,
    output logic   idle_o,

    input  logic           request_valid_i,
    output logic           request_ready_o,
    input  cache_request_t request_i,
    input  line_t          request_data_i,
    output logic           reply_valid_o,
    input  logic           reply_ready_i,
    output cache_reply_t   reply_o,
    output line_t          reply_data_o,

    output logic           below_valid_o,
    input  logic           below_ready_i,
    output cache_request_t below_o,
    output line_t          below_data_o,
    input  logic           fill_valid_i,
    input  logic [7:0]     fill_slot_i,
    input  line_t          fill_data_i,

    output cache_activity_t activity_o,
    output cache_event_t    event_o
);
  localparam int LeastLatency = 4;
  localparam int BelowDepth = 4;

  logic clk;

  clock_gate gate (
      .clk_i,
      .enable_i(rst_i || forget_i || sweeps_i || request_valid_i || !idle_o),
      .clk_o   (clk)
  );

  // The request whose tags are being compared.
  cache_request_t request_q;
  line_t request_data_q;

  always_ff @(posedge clk)
    if (request_valid_i && request_ready_o) begin
      request_q <= request_i;
      if (request_i.line.access inside {AccessStore, AccessAtomic}) request_data_q <= request_data_i;
    end

  logic tags_idle, data_idle, job_valid, sends;
  logic jobs_full, fills_full, stores_full, below_full, below_empty, must_wait, writes_back, evicting;
  cache_job_t job;
  line_address_t victim;
  logic [7:0] slot;
  sectors_t evicted_sectors;
  line_t evicted_data;

  // Whether there is room does not depend on what the tags say, which keeps the path short. A fence
  // waits until every earlier request has left for the level below.
  wire fence = !Shared && request_q.line.access == AccessFence;
  wire room = !jobs_full && !fills_full && !below_full && !must_wait && !evicting &&
      !(Shared && stores_full) && !(fence && !below_empty);

  cache_tags #(
      .Level(Level),
      .Sets (Bytes / LineBytes / Ways),
      .Ways (Ways)
  ) tags (
      .clk_i(clk),
      .rst_i,
      .forget_i,
      .sweeps_i,
      .sweep_i,
      .idle_o        (tags_idle),
      .next_valid_i  (request_valid_i),
      .next_ready_o  (request_ready_o),
      .next_address_i(request_i.line.address),
      .request_i     (request_q),
      .room_i        (room),
      .store_room_i  (!stores_full),
      .job_valid_o   (job_valid),
      .job_o         (job),
      .victim_o      (victim),
      .sends_o       (sends),
      .activity_o,
      .event_o
  );

  cache_data #(
      .Shared(Shared),
      .Lines (Bytes / LineBytes),
      .Delay (Latency - LeastLatency),
      .Jobs  (Jobs),
      .Misses(Misses),
      .Stores(Stores)
  ) data (
      .clk_i(clk),
      .rst_i,
      .idle_o           (data_idle),
      .jobs_full_o      (jobs_full),
      .fills_full_o     (fills_full),
      .stores_full_o    (stores_full),
      .job_valid_i      (job_valid),
      .job_i            (job),
      .store_bytes_i    (request_q.bytes),
      .store_data_i     (request_data_q),
      .slot_o           (slot),
      .fill_valid_i,
      .fill_slot_i,
      .fill_data_i,
      .evicting_o       (evicting),
      .evict_room_i     (!below_full),
      .evicts_o         (writes_back),
      .evicted_sectors_o(evicted_sectors),
      .evicted_data_o   (evicted_data),
      .reply_valid_o,
      .reply_ready_i,
      .reply_o,
      .reply_data_o
  );

  line_address_t evicted_address;

  cache_victims #(
      .Depth(Stores)
  ) write_backs (
      .clk_i(clk),
      .rst_i,
      .push_i     (Shared && job_valid && job.evicted != '0),
      .victim_i   (victim),
      .pop_i      (writes_back),
      .oldest_o   (evicted_address),
      .check_i    (Shared && !tags_idle),
      .address_i  (request_q.line.address),
      .must_wait_o(must_wait)
  );

  // ---- The queue to the level below ----

  cache_request_t below[BelowDepth];
  line_t below_data[BelowDepth];
  logic [$clog2(BelowDepth)-1:0] below_tail, below_head;

  ring #(
      .Depth(BelowDepth)
  ) below_ring (
      .clk_i(clk),
      .rst_i,
      .push_i (sends || writes_back),
      .pop_i  (below_valid_o && below_ready_i),
      .tail_o (below_tail),
      .head_o (below_head),
      .full_o (below_full),
      .empty_o(below_empty),
      .ripe_o (below_valid_o)
  );

  // A request is written whether or not it is sent, which is known too late for so wide an enable.
  always_ff @(posedge clk)
    if ((!tags_idle && room) || writes_back) begin
      automatic cache_request_t sent = request_q;
      sent.ticket.slot = slot;
      if (Shared || request_q.line.access == AccessLoad) sent.sectors = job.fetched;
      if (Shared) begin  // it only ever moves whole sectors
        sent.line.access = evicting ? AccessStore : AccessLoad;
        sent.bytes = '1;
        if (evicting) {sent.line.address, sent.sectors} = {evicted_address, evicted_sectors};
      end
      below[below_tail] <= sent;
      if (sent.line.access != AccessLoad) below_data[below_tail] <= Shared ? evicted_data : request_data_q;
    end

  assign below_o = below[below_head];
  assign below_data_o = below_data[below_head];
  assign idle_o = tags_idle && data_idle && below_empty;
endmodule
