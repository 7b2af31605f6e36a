// Joins every cache of the chip: an L1 for each SM, a crossbar each way, and the shared caches of
// each slice. Below it, each channel has a plain port for lines, which a DRAM controller of any
// kind, or a bridge to a bus, can serve.
module cache_hierarchy
  import isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,

    // From sm_allocator, and back.
    input  sms_t l1_forget_i,
    output sms_t l1_idle_o,    // every request of that SM has crossed, and been answered

    // From sweep_control, and back.
    input  logic   holds_i,
    input  logic   sweeps_l2_i,
    input  logic   sweeps_l3_i,
    input  sweep_t sweep_i,
    input  logic   forget_i,
    output logic   shared_idle_o,

    // The SMs' ports, as heddle_pkg describes them.
    input  logic [Sms-1:0] request_valid_i,
    output logic [Sms-1:0] request_ready_o,
    input  line_request_t  request_i      [Sms],
    input  requester_t     requester_i    [Sms],
    input  line_bytes_t    request_bytes_i[Sms],
    input  line_t          request_data_i [Sms],
    output logic [Sms-1:0] reply_valid_o,
    input  logic [Sms-1:0] reply_ready_i,
    output line_t          reply_data_o   [Sms],  // instructions too
    output cache_event_t   cache_event_o  [Sms],
    input  logic [Sms-1:0] fetch_valid_i,
    output logic [Sms-1:0] fetch_ready_o,
    input  line_address_t  fetch_address_i[Sms],
    output logic [Sms-1:0] fetched_o,

    // To each slice's DRAM controller, and back.
    // Loads and stores of whole sectors, at addresses within the channel. Those for one line must
    // take effect in order. A load is answered with its fill id, in any order, at any time.
    output logic [DramChannels-1:0]           below_valid_o,
    input  logic [DramChannels-1:0]           below_ready_i,
    output cache_request_t [DramChannels-1:0] below_o,
    output line_t [DramChannels-1:0]          below_data_o,
    input  logic [DramChannels-1:0]           fill_valid_i,
    input  fill_id_t                          fill_id_i    [DramChannels],
    input  line_t [DramChannels-1:0]          fill_data_i,

    // To the counters.
    output cache_activity_t l1_activity_o[Sms],
    output cache_activity_t l2_activity_o[DramChannels],
    output cache_activity_t l3_activity_o[DramChannels],

    // To the retirement port.
    input  logic            record_clk_i,
    output perform_record_t perform_o    [PerformPorts]
);
  // ---- The SMs' side ----

  logic [Sms-1:0] ask_valid, ask_ready, answer_valid;
  cache_request_t [Sms-1:0] ask;
  channel_t ask_channel[Sms];
  sectors_t ask_sectors[Sms];
  cache_reply_t [Sms-1:0] answer;
  line_t [Sms-1:0] ask_data, answer_data;

  for (genvar sm = 0; sm < Sms; sm++) begin : g_sm
    sm_port port (
        .clk_i,
        .rst_i,
        .sm_i           (sm_index_t'(sm)),
        .forget_i       (l1_forget_i[sm]),
        .idle_o         (l1_idle_o[sm]),
        .request_valid_i(request_valid_i[sm]),
        .request_ready_o(request_ready_o[sm]),
        .request_i      (request_i[sm]),
        .requester_i    (requester_i[sm]),
        .request_bytes_i(request_bytes_i[sm]),
        .request_data_i (request_data_i[sm]),
        .reply_valid_o  (reply_valid_o[sm]),
        .reply_ready_i  (reply_ready_i[sm]),
        .reply_data_o   (reply_data_o[sm]),
        .fetch_valid_i  (fetch_valid_i[sm]),
        .fetch_ready_o  (fetch_ready_o[sm]),
        .fetch_address_i(fetch_address_i[sm]),
        .fetched_o      (fetched_o[sm]),
        .below_valid_o  (ask_valid[sm]),
        .below_ready_i  (ask_ready[sm]),
        .below_o        (ask[sm]),
        .below_data_o   (ask_data[sm]),
        .fill_valid_i   (answer_valid[sm]),
        .fill_id_i    (answer[sm].reply_to.fill_id),
        .fill_data_i    (answer_data[sm]),
        .activity_o     (l1_activity_o[sm]),
        .event_o        (cache_event_o[sm])
    );

    // A cas has its operands in the first sector, wherever its word is.
    wire is_cas = ask[sm].line.access == AccessAtomic && ask[sm].line.atomic == AtomicCas;
    wire sectors_t with_operands = is_cas ? sectors_t'(1) : ask[sm].sectors;
    assign ask_sectors[sm] = ask[sm].line.access == AccessLoad ? '0 : with_operands;
    assign ask_channel[sm] = channel_of(ask[sm].line.address);

    steady_offer #(
        .payload_t(cache_request_t)
    ) steady_ask (
        .clk_i,
        .rst_i,
        .valid_i  (ask_valid[sm]),
        .ready_i  (ask_ready[sm]),
        .payload_i(ask[sm])
    );
  end

  // ---- The crossbars ----

  logic [DramChannels-1:0] request_valid, request_ready, request_arrived, reply_valid, reply_ready;
  cache_request_t [DramChannels-1:0] request;
  cache_reply_t [DramChannels-1:0] reply;
  sm_index_t reply_sm[DramChannels];
  sectors_t reply_sectors[DramChannels];
  line_t [DramChannels-1:0] request_data, reply_data;

  crossbar #(
      .Sources (Sms),
      .Targets (DramChannels),
      .header_t(cache_request_t)
  ) requests (
      .clk_i,
      .rst_i,
      .valid_i  (holds_i ? '0 : ask_valid),
      .ready_o  (ask_ready),
      .target_i (ask_channel),
      .header_i (ask),
      .sectors_i(ask_sectors),
      .data_i   (ask_data),
      .valid_o  (request_valid),
      .arrived_o(request_arrived),
      .ready_i  (request_ready),
      .header_o (request),
      .data_o   (request_data)
  );

  crossbar #(
      .Sources (DramChannels),
      .Targets (Sms),
      .header_t(cache_reply_t)
  ) replies (
      .clk_i,
      .rst_i,
      .valid_i  (reply_valid),
      .ready_o  (reply_ready),
      .target_i (reply_sm),
      .header_i (reply),
      .sectors_i(reply_sectors),
      .data_i   (reply_data),
      .valid_o  (answer_valid),
      .arrived_o(),
      .ready_i  ({Sms{1'b1}}),
      .header_o (answer),
      .data_o   (answer_data)
  );

  always_ff @(posedge clk_i) begin
    if (holds_i && !rst_i) assert (ask_ready == '0) else $error("a request crosses during a sweep");
    if ((sweeps_l2_i || sweeps_l3_i || forget_i) && !rst_i)
      assert (holds_i && shared_idle_o) else $error("a sweep starts before the SMs' requests are done");
  end

  // ---- The slices' side ----

  logic [DramChannels-1:0] shared_idle;

  assign shared_idle_o = request_valid == '0 && shared_idle == '1;

  for (genvar channel = 0; channel < DramChannels; channel++) begin : g_channel
    slice_caches caches (
        .clk_i,
        .rst_i,
        .forget_i,
        .sweeps_l2_i,
        .sweeps_l3_i,
        .sweep_i,
        .idle_o         (shared_idle[channel]),
        .request_valid_i(request_valid[channel]),
        .request_ready_o(request_ready[channel]),
        .request_i      (request[channel]),
        .request_data_i (request_data[channel]),
        .reply_valid_o  (reply_valid[channel]),
        .reply_ready_i  (reply_ready[channel]),
        .reply_o        (reply[channel]),
        .reply_data_o   (reply_data[channel]),
        .below_valid_o  (below_valid_o[channel]),
        .below_ready_i  (below_ready_i[channel]),
        .below_o        (below_o[channel]),
        .below_data_o   (below_data_o[channel]),
        .fill_valid_i   (fill_valid_i[channel]),
        .fill_id_i    (fill_id_i[channel]),
        .fill_data_i    (fill_data_i[channel]),
        .l2_activity_o  (l2_activity_o[channel]),
        .l3_activity_o  (l3_activity_o[channel])
    );

    assign reply_sm[channel] = reply[channel].reply_to.sm;
    assign reply_sectors[channel] = reply[channel].sectors;

    // Nothing reorders a slice's requests, so one that has crossed has its place in memory's order.
    wire line_request_t line = request[channel].line;
    wire is_reported = line.access != AccessLoad || (line.coherent && !request[channel].reply_to.instructions);

    for (genvar s = 0; s < LineSectors; s++) begin : g_sector
      always_ff @(posedge record_clk_i)
        perform_o[channel*LineSectors+s] <= '{
            valid: 32'(request_arrived[channel] && is_reported && request[channel].sectors[s]),
            sm: 32'(request[channel].reply_to.sm),
            id: 32'(request[channel].requester.id),
            address: 64'({line.address, LineOffsetBits'(s * SectorBytes)})
        };
    end
  end
endmodule
