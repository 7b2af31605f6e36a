// The jobs that wait for a cache's data stage, with the data that they need. Say that a load misses,
// a store follows, and another load misses. Each adds a job. The loads also book the next two
// entries of the fill buffer, whose numbers go below as their fill ids, and the store leaves its
// data in the store buffer. The second fill may come first, but its job still waits its turn.
module cache_jobs
  import heddle_pkg::*;
  import memory_pkg::*;
  import cache_pkg::*;
#(
    parameter int Delay  = 0,  // cycles that every job waits
    parameter int Jobs   = 2,
    parameter int Misses = 2,  // those of them that may await a fill
    parameter int Stores = 2   // and those that may hold data to store
) (
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    // From the decisions, and back.
    input  logic        push_i,
    input  cache_job_t  job_i,
    input  line_bytes_t store_bytes_i,
    input  line_t       store_data_i,
    output fill_id_t    fill_id_o,      // where that job's fill is to go
    output logic        jobs_full_o,
    output logic        fills_full_o,
    output logic        stores_full_o,

    // From the level below.
    input logic     fill_valid_i,
    input fill_id_t fill_id_i,
    input line_t    fill_data_i,

    // To cache_data, and back. A job's fill and store follow in the cycle after its pop, and then stay.
    output logic        next_valid_o,  // the oldest job has all that it needs
    output cache_job_t  next_o,
    input  logic        pop_i,
    output line_t       filled_o,
    output line_bytes_t store_bytes_o,
    output line_t       store_data_o
);
  typedef logic [$clog2(Misses)-1:0] fill_t;

  cache_job_t waiting[Jobs];
  (* no_rw_check, ram_style = "block" *) line_t fills[Misses];
  line_t store_data[Stores];
  line_bytes_t store_bytes[Stores];
  logic [Misses-1:0] arrived_q;

  logic [$clog2(Jobs)-1:0] job_tail, job_head;
  logic [$clog2(Stores)-1:0] store_tail, store_head;
  fill_t fill_tail, fill_head;
  logic job_is_ripe;

  wire books_fill = push_i && job_i.fetched != '0;
  wire pushes_store = push_i && job_i.changed != '0;
  wire pops_fill = pop_i && next_o.fetched != '0;
  wire pops_store = pop_i && next_o.changed != '0;
  wire fill_t arriving = fill_t'(fill_id_i);

  assign fill_id_o = fill_id_t'(fill_tail);
  assign next_o = waiting[job_head];
  assign next_valid_o = job_is_ripe && (next_o.fetched == '0 || arrived_q[fill_head]);

  ring #(
      .Depth(Jobs),
      .Delay(Delay)
  ) job_ring (
      .clk_i,
      .rst_i,
      .push_i,
      .pop_i,
      .tail_o (job_tail),
      .head_o (job_head),
      .full_o (jobs_full_o),
      .empty_o(idle_o),
      .ripe_o (job_is_ripe)
  );

  ring #(
      .Depth(Misses)
  ) fill_ring (
      .clk_i,
      .rst_i,
      .push_i (books_fill),
      .pop_i  (pops_fill),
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
      .pop_i  (pops_store),
      .tail_o (store_tail),
      .head_o (store_head),
      .full_o (stores_full_o),
      .empty_o(),
      .ripe_o ()
  );

  always_ff @(posedge clk_i) begin
    if (push_i) waiting[job_tail] <= job_i;
    if (pushes_store) begin
      store_data[store_tail]  <= store_data_i;
      store_bytes[store_tail] <= store_bytes_i;
    end
    if (fill_valid_i) begin
      fills[arriving] <= fill_data_i;
      arrived_q[arriving] <= 1'b1;
    end
    if (pops_fill) arrived_q[fill_head] <= 1'b0;
    if (rst_i) arrived_q <= '0;
  end

  always_ff @(posedge clk_i) begin
    if (pops_fill) filled_o <= fills[fill_head];
    if (pops_store) begin
      store_data_o  <= store_data[store_head];
      store_bytes_o <= store_bytes[store_head];
    end
  end

  // ---- Invariants ----

  wire is_booked = fills_full_o || fill_t'(arriving - fill_head) < fill_t'(fill_tail - fill_head);

  always_ff @(posedge clk_i) begin
    if (fill_valid_i && !rst_i)
      assert (32'(fill_id_i) < Misses && is_booked && !arrived_q[arriving])
      else $error("a fill comes to an entry that awaits none");
    if (fill_valid_i && pops_fill && !rst_i)
      assert (arriving != fill_head) else $error("a fill is read while it is written");
    if (push_i && !job_i.cached && !rst_i)
      assert (job_i.changed == '0 && job_i.evicted == '0) else $error("a job without a line changes one");
  end
endmodule
