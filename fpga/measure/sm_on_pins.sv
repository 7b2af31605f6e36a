// One SM between three pins, so that it can be placed, routed and timed by itself. Its widest
// outputs come back as the lines that it reads; the rest are folded into one pin; and a shift
// register feeds its other inputs. So synthesis can drop nothing but the retirement port.
module sm_on_pins
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input  logic clk_i,
    input  logic data_i,
    output logic data_o
);
  struct packed {
    logic         rst, halt, block_valid, request_ready, reply_valid, fetch_ready, fetched;
    logic         host_ready, host_refuses, host_reply_valid;
    launch_t      launch;
    block_shape_t shape;
    bank_write_t  bank_write;
    numbering_t   numbering;
    logic [47:0]  clock;
    block_index_t block;
    cache_event_t cache_event;
    sm_warp_t     selected;
    sm_counter_e  counter;
  } in_q;

  struct packed {
    logic          block_ready, block_done, request_valid, reply_ready, fetch_valid, empty, idle;
    logic          host_valid, host_reply_ready;
    host_address_t host_address;
    line_request_t request;
    requester_t    requester;
    line_bytes_t   request_bytes;
    line_address_t fetch_address;
    fault_t        fault;
    warp_report_t  report;
    logic [47:0]   count;
  } out;

  logic [$bits(out)-1:0] out_q;
  line_t request_data, request_data_q, reply_data_q, fetched_data_q;

  always_ff @(posedge clk_i) begin
    in_q <= $bits(in_q)'({in_q, data_i});
    out_q <= out;
    request_data_q <= request_data;
    reply_data_q <= request_data_q;
    fetched_data_q <= line_t'(out_q);
    data_o <= ^(out_q >> $bits(line_t));
  end

  sm sm (
      .clk_i,
      .rst_i(in_q.rst),
      .halt_i(in_q.halt),
      .sm_i('0),
      .launch_i(in_q.launch),
      .shape_i(in_q.shape),
      .bank_write_i(in_q.bank_write),
      .numbering_i(in_q.numbering),
      .clock_i(in_q.clock),
      .block_valid_i(in_q.block_valid),
      .block_ready_o(out.block_ready),
      .block_i(in_q.block),
      .block_done_o(out.block_done),
      .request_valid_o(out.request_valid),
      .request_ready_i(in_q.request_ready),
      .request_o(out.request),
      .requester_o(out.requester),
      .request_bytes_o(out.request_bytes),
      .request_data_o(request_data),
      .reply_valid_i(in_q.reply_valid),
      .reply_ready_o(out.reply_ready),
      .reply_data_i(reply_data_q),
      .cache_event_i(in_q.cache_event),
      .host_valid_o(out.host_valid),
      .host_ready_i(in_q.host_ready),
      .host_refuses_i(in_q.host_refuses),
      .host_address_o(out.host_address),
      .host_reply_valid_i(in_q.host_reply_valid),
      .host_reply_ready_o(out.host_reply_ready),
      .host_reply_data_i(fetched_data_q),
      .fetch_valid_o(out.fetch_valid),
      .fetch_ready_i(in_q.fetch_ready),
      .fetch_address_o(out.fetch_address),
      .fetched_i(in_q.fetched),
      .fetched_data_i(fetched_data_q),
      .fault_o(out.fault),
      .empty_o(out.empty),
      .idle_o(out.idle),
      .selected_i(in_q.selected),
      .report_o(out.report),
      .counter_i(in_q.counter),
      .count_o(out.count),
      .record_clk_i(1'b0),
      .start_record_o(),
      .finish_record_o(),
      .request_record_o(),
      .pass_record_o(),
      .schedule_record_o(),
      .stack_record_o(),
      .issue_record_o(),
      .write_record_o()
  );
endmodule
