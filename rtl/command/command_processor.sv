// Runs the host's launches, several at once on different SMs. Each launch has a slot, with its
// registers, its place in its grid and its fault.
//
// Say that the host writes a grid of 100 blocks to slot 0, and starts it. That launch now leads, and
// takes the free SMs (sm_allocator.sv). block_shaper works out how many of its blocks fit an SM.
// Then it hands a block a cycle to those of its SMs that have room, in turn. launch_control ends it
// when the last block's last store is performed.
module command_processor
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
  import sm_pkg::*;
  import command_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // From the host, and back.
    input  logic        host_write_i,
    input  logic [11:0] host_address_i,
    input  word_t       host_data_i,
    output word_t       host_data_o,
    output logic        busy_o,
    output launches_t   running_o,

    // To host_mailbox, and back.
    output register_write_t write_o,
    input  word_t           mailbox_word_i,

    // To the SMs: what all of them hear, and then what is each one's own.
    output logic [47:0]  clock_o,
    output launches_t    starts_o,
    output bank_write_t  bank_write_o,
    output numbering_t   numbering_o,
    output block_index_t block_o,
    output sms_t         clear_o,
    output sms_t         halt_o,
    output launch_t      launch_o[Sms],
    output block_shape_t shape_o [Sms],
    output sms_t         block_valid_o,

    // From the SMs.
    input sms_t   block_ready_i,
    input sms_t   block_done_i,
    input sms_t   empty_i,
    input sms_t   idle_i,
    input fault_t fault_i[Sms],

    // To the memory system, and back.
    output sweep_order_t sweep_o,
    input  logic         sweeping_i,
    input  logic         flushed_i,
    output launches_t    counting_o,
    output sms_t         sms_o[Launches],

    // What the host asks of the SMs and the memory system, and their answers.
    output launch_slot_t  asked_slot_o,
    output sm_warp_t      asked_warp_o,
    input  warp_report_t  reports_i  [Sms],
    output sm_counter_e   sm_counter_o,
    input  logic [47:0]   sm_counts_i[Sms],
    output chip_counter_e chip_counter_o,
    input  logic [47:0]   chip_count_i,

    // To the retirement port.
    input  logic           record_clk_i,
    output launch_record_t records_o[Launches]
);
  launch_t launches[Launches];
  launch_terms_t terms[Launches];
  launch_status_t statuses[Launches];
  block_shape_t shapes_q[Launches];
  block_index_t blocks[Launches];
  launches_t wants_shape, has_blocks, halted, gives_up, flushes;
  launch_slot_t leader, owners[Sms];

  // ---- The host ----

  command_e command;
  sm_index_t asked_sm;
  stripes_t stripes;
  warp_report_t report;

  always_comb begin
    report = reports_i[asked_sm];
    if (!sms_o[asked_slot_o][asked_sm]) report.state = WarpStateAbsent;
  end

  host_registers registers (
      .clk_i,
      .rst_i,
      .host_write_i,
      .host_address_i,
      .host_data_i,
      .host_data_o,
      .write_o,
      .command_o(command),
      .slot_o(asked_slot_o),
      .sm_o(asked_sm),
      .warp_o(asked_warp_o),
      .stripes_o(stripes),
      .busy_i(busy_o),
      .running_i(running_o),
      .sweeping_i,
      .status_i(statuses[asked_slot_o]),
      .sms_i(sms_o[asked_slot_o]),
      .shape_i(shapes_q[asked_slot_o]),
      .report_i(report),
      .mailbox_word_i,
      .sm_counter_o,
      .sm_counts_i,
      .chip_counter_o,
      .chip_count_i
  );

  assign busy_o = running_o != '0 || sweeping_i;
  assign bank_write_o = '{
          valid: write_o.valid && write_o.address >= HostBank,
          slot: asked_slot_o,
          word: write_o.address[10:0],
          data: write_o.data
      };
  assign sweep_o = '{
          cleans: command == CommandClean,
          drops: command == CommandDrop,
          resumes: command == CommandResume,
          flushes: flushes != '0,
          stripes: stripes
      };

  always_ff @(posedge clk_i) begin
    if (running_o != '0) clock_o <= clock_o + 1'b1;
    if (rst_i) clock_o <= '0;
  end

  // ---- The leader's blocks ----

  logic shaper_idle, shaped;
  block_shape_t shape;
  logic [5:0] next_sm, last_sm_q;

  wire begins_shape = wants_shape[leader] && shaper_idle;
  wire sms_t takers = has_blocks[leader] ? sms_o[leader] & ~clear_o & block_ready_i : '0;

  block_shaper shaper (
      .clk_i,
      .rst_i(rst_i || !wants_shape[leader]),
      .start_i(begins_shape),
      .launch_i(launches[leader]),
      .size_i(terms[leader].block_size),
      .idle_o(shaper_idle),
      .numbering_o,
      .shape_o(shape),
      .done_o(shaped)
  );

  assign next_sm = mask_pkg::next_after(64'(takers), last_sm_q);
  assign block_valid_o = Sms'(takers != '0) << next_sm;
  assign block_o = blocks[leader];

  always_ff @(posedge clk_i) begin
    if (takers != '0) last_sm_q <= next_sm;
    if (shaped) begin
      shapes_q[leader] <= shape;
      last_sm_q <= '1;
    end
  end

  // ---- The SMs ----

  word_t ranks[Launches];
  sms_t takes, at_rest;

  sm_allocator allocator (
      .clk_i,
      .rst_i,
      .wanting_i(wants_shape | has_blocks),
      .ranks_i(ranks),
      .halted_i(halted),
      .gives_up_i(gives_up),
      .is_shaping_i(wants_shape[leader]),
      .leader_o(leader),
      .sms_o,
      .empty_i,
      .idle_i,
      .takes_o(takes),
      .clear_o,
      .halt_o,
      .owners_o(owners),
      .at_rest_o(at_rest)
  );

  for (genvar sm = 0; sm < Sms; sm++) begin : g_sm
    assign shape_o[sm] = shapes_q[owners[sm]];

    if (Launches == 1) begin : g_only_launch
      assign launch_o[sm] = launches[0];
      wire unused = takes[sm];
    end else begin : g_own_copy
      always_ff @(posedge clk_i) if (takes[sm]) launch_o[sm] <= launches[leader];
    end
  end

  // ---- The launches ----

  for (genvar slot = 0; slot < Launches; slot++) begin : g_launch
    logic handed_out;

    wire is_asked = 32'(asked_slot_o) == slot;
    wire is_leader = 32'(leader) == slot;
    assign ranks[slot] = terms[slot].rank;

    launch_registers #(
        .Slot(slot)
    ) registers (
        .clk_i,
        .rst_i,
        .is_selected_i(is_asked),
        .write_i(write_o),
        .launch_o(launches[slot]),
        .terms_o(terms[slot])
    );

    grid_counter grid (
        .clk_i,
        .start_i(starts_o[slot]),
        .grid_i(terms[slot].grid),
        .seed_i(launches[slot].seed),
        .taken_i(is_leader && takers != '0),
        .block_o(blocks[slot]),
        .finished_o(handed_out)
    );

    launch_control control (
        .clk_i,
        .rst_i,
        .command_i(is_asked ? command : CommandNone),
        .terms_i(terms[slot]),
        .starts_o(starts_o[slot]),
        .running_o(running_o[slot]),
        .counts_o(counting_o[slot]),
        .status_o(statuses[slot]),
        .others_run_i((running_o & ~(launches_t'(1) << slot)) != '0),
        .wants_shape_o(wants_shape[slot]),
        .shaped_i(is_leader && shaped),
        .fits_i(shape.resident != '0),
        .has_blocks_o(has_blocks[slot]),
        .handed_out_i(handed_out),
        .is_halted_o(halted[slot]),
        .gives_up_o(gives_up[slot]),
        .sms_i(sms_o[slot] & ~clear_o),
        .at_rest_i(at_rest),
        .block_done_i,
        .fault_i,
        .flush_o(flushes[slot]),
        .flushed_i,
        .record_clk_i,
        .record_o(records_o[slot])
    );
  end

  // ---- Invariants ----

  function automatic int launches_with(int sm);
    int count = 0;
    for (int slot = 0; slot < Launches; slot++) count += int'(sms_o[slot][sm]);
    return count;
  endfunction

  for (genvar sm = 0; sm < Sms; sm++) begin : g_sm_rules
    always_ff @(posedge clk_i) begin
      if (!halt_o[sm] && !rst_i)
        assert (launches_with(sm) == 1 && running_o[owners[sm]]) else $error("an SM runs, but not for one launch");
      if (block_valid_o[sm] && !rst_i)
        assert (block_ready_i[sm] && !halt_o[sm] && launch_o[sm].slot == leader)
        else $error("a block goes to an SM that is not ready for its launch");
      if (block_done_i[sm] && !rst_i)
        assert (running_o[owners[sm]]) else $error("a block ends after its launch");
    end
  end
endmodule
