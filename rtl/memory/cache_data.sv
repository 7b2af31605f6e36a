// A cache's data stage. It does the jobs in order, one a cycle, in three steps:
//   read   the line, with its fill and its store, once that fill has come;
//   merge  them into one line, which is the reply, and write back what was there before;
//   write  that line, if it changed.
// A job waits while one ahead of it has yet to write its line. An atomic merges twice: first the old
// values, and then, as a store, what the atomic unit made of them.
module cache_data
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
#(
    parameter bit Shared = 1'b0,
    parameter int Lines = 2,
    parameter int Delay = 0,
    parameter int Jobs = 2,
    parameter int Misses = 2,
    parameter int Stores = 2
) (
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,
    output logic jobs_full_o,
    output logic fills_full_o,
    output logic stores_full_o,

    input  logic        job_valid_i,
    input  cache_job_t  job_i,
    input  line_bytes_t store_bytes_i,
    input  line_t       store_data_i,
    output logic [7:0]  slot_o,         // where that job's fill is to go

    input logic       fill_valid_i,
    input logic [7:0] fill_slot_i,
    input line_t      fill_data_i,

    output logic     evicting_o,         // a write-back is on offer
    input  logic     evict_room_i,
    output logic     evicts_o,           // and leaves in this cycle
    output sectors_t evicted_sectors_o,
    output line_t    evicted_data_o,

    output logic         reply_valid_o,
    input  logic         reply_ready_i,
    output cache_reply_t reply_o,
    output line_t        reply_data_o
);
  typedef logic [$clog2(Lines)-1:0] place_t;
  typedef logic [$clog2(Misses)-1:0] slot_t;

  typedef enum logic [1:0] {
    Empty,
    Merging,
    Updating,  // the atomic unit is at work
    Storing    // it is done
  } state_e;

  function automatic word_t byte_mask(logic [3:0] bytes);
    return {{8{bytes[3]}}, {8{bytes[2]}}, {8{bytes[1]}}, {8{bytes[0]}}};
  endfunction

  // ---- The queues ----

  cache_job_t jobs[Jobs];
  (* no_rw_check, ram_style = "block" *) line_t fills[Misses];  // they come in any order
  line_t store_data[Stores];
  line_bytes_t store_bytes[Stores];
  logic [Misses-1:0] arrived_q;

  logic [$clog2(Jobs)-1:0] job_tail, job_head;
  logic [$clog2(Stores)-1:0] store_tail, store_head;
  slot_t fill_tail, fill_head;
  logic jobs_empty, job_ripe, reads;

  wire cache_job_t next = jobs[job_head];
  wire pushes_store = job_valid_i && job_i.changed != '0;
  wire reads_fill = reads && next.fetched != '0;
  wire reads_store = reads && next.changed != '0;
  wire slot_t fill_slot = slot_t'(fill_slot_i);
  assign slot_o = 8'(fill_tail);

  ring #(
      .Depth(Jobs),
      .Delay(Delay)
  ) job_ring (
      .clk_i,
      .rst_i,
      .push_i (job_valid_i),
      .pop_i  (reads),
      .tail_o (job_tail),
      .head_o (job_head),
      .full_o (jobs_full_o),
      .empty_o(jobs_empty),
      .ripe_o (job_ripe)
  );

  ring #(
      .Depth(Misses)
  ) fill_ring (
      .clk_i,
      .rst_i,
      .push_i (job_valid_i && job_i.fetched != '0),
      .pop_i  (reads_fill),
      .tail_o (fill_tail),
      .head_o (fill_head),
      .full_o (fills_full_o),
      .empty_o(),
      .ripe_o ()
  );

  ring #(
      .Depth(Stores)
  ) store_ring (
      .clk_i,
      .rst_i,
      .push_i (pushes_store),
      .pop_i  (reads_store),
      .tail_o (store_tail),
      .head_o (store_head),
      .full_o (stores_full_o),
      .empty_o(),
      .ripe_o ()
  );

  always_ff @(posedge clk_i) begin
    if (job_valid_i) jobs[job_tail] <= job_i;
    if (pushes_store) begin
      store_data[store_tail]  <= store_data_i;
      store_bytes[store_tail] <= store_bytes_i;
    end
    if (fill_valid_i) begin
      fills[fill_slot] <= fill_data_i;
      arrived_q[fill_slot] <= 1'b1;
    end
    if (reads_fill) arrived_q[fill_head] <= 1'b0;
    if (rst_i) arrived_q <= '0;

    if (reads_fill && fill_valid_i && !rst_i)
      assert (fill_slot != fill_head) else $error("a fill is read while it is written");
  end

  // ---- Read ----

  (* no_rw_check, ram_style = "block" *) line_t lines[Lines];
  state_e state_q;
  cache_job_t job_q;
  line_t stored_q, filled_q, store_data_q;
  line_bytes_t store_bytes_q;
  logic writing_q;
  place_t write_place_q;

  wire reply_free = !reply_valid_o || reply_ready_i;
  wire merges = reply_free && (state_q == Merging ? !evicting_o || evict_room_i : state_q == Storing);
  wire begins_update = Shared && state_q == Merging && job_q.updates;
  wire finishes = merges && !begins_update;
  wire will_write = job_q.cached && (job_q.fetched | job_q.changed) != '0;

  wire place_t next_place = place_t'(next.place);
  wire next_is_stale = (state_q != Empty && will_write && place_t'(job_q.place) == next_place) ||
      (writing_q && write_place_q == next_place);
  assign reads = job_ripe && (next.fetched == '0 || arrived_q[fill_head]) && !next_is_stale &&
      (state_q == Empty || finishes);

  always_ff @(posedge clk_i) begin
    if (reads && next.cached) stored_q <= lines[next_place];
    if (reads_fill) filled_q <= fills[fill_head];
    if (reads) job_q <= next;
    if (reads_store) begin
      store_data_q  <= store_data[store_head];
      store_bytes_q <= store_bytes[store_head];
    end

    if (reads && writing_q && !rst_i)
      assert (next_place != write_place_q) else $error("a line is read while it is written");
  end

  // ---- Merge, and write ----

  logic update_q, updated;
  logic [Banks-1:0] update_words_q;
  line_t new_values;

  assign evicting_o = Shared && state_q == Merging && job_q.evicted != '0;
  assign evicts_o = evicting_o && merges;
  assign evicted_sectors_o = job_q.evicted;
  assign evicted_data_o = stored_q;
  assign idle_o = jobs_empty && state_q == Empty && !writing_q && !reply_valid_o;

  always_ff @(posedge clk_i) begin
    if (writing_q) lines[write_place_q] <= reply_data_o;
    if (reply_ready_i) reply_valid_o <= 1'b0;
    writing_q <= finishes && will_write;
    update_q  <= merges && begins_update;

    if (merges) begin
      automatic line_t line = stored_q;
      for (int s = 0; s < LineSectors; s++) begin
        if (job_q.fetched[s]) line[s*SectorWords+:SectorWords] = filled_q[s*SectorWords+:SectorWords];
        if (job_q.changed[s] && !begins_update)
          for (int word = s * SectorWords; word < (s + 1) * SectorWords; word++) begin
            automatic word_t mask = byte_mask(store_bytes_q[word]);
            automatic word_t value = Shared && job_q.updates ? new_values[word] : store_data_q[word];
            line[word] = (line[word] & ~mask) | (value & mask);
          end
      end
      reply_data_o <= line;
      reply_o <= job_q.reply;
      reply_valid_o <= job_q.replies && state_q == Merging;
      write_place_q <= place_t'(job_q.place);
      if (begins_update)
        for (int word = 0; word < Banks; word++) update_words_q[word] <= store_bytes_q[word][0];
      state_q <= begins_update ? Updating : Empty;
    end
    if (updated) state_q <= Storing;
    if (reads) state_q <= Merging;

    if (rst_i) begin
      {reply_valid_o, writing_q, update_q} <= '0;
      state_q <= Empty;
    end
  end

  if (Shared) begin : g_atomics
    atomic_unit #(
        .Words(Banks)
    ) atomics (
        .clk_i,
        .rst_i,
        .start_i           (update_q),
        .atomic_i          (job_q.atomic),
        .wide_i            (job_q.wide),
        .flush_subnormals_i(1'b1),
        .words_i           (update_words_q),
        .old_i             (reply_data_o),
        .operand_i         (store_data_q),
        .done_o            (updated),
        .new_o             (new_values)
    );
  end else begin : g_no_atomics
    wire unused_update = ^{update_q, update_words_q};
    assign updated = 1'b0;
    assign new_values = '0;
  end
endmodule
