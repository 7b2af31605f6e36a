// A cache's queue of requests to the level below. Whether a request is sent is known too late in the
// cycle for so wide an enable. So any that might be is written to the free place, and a push keeps it.
module cache_outbox
  import heddle_pkg::*;
  import memory_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // From the cache, and back.
    input  logic           writes_i,
    input  cache_request_t request_i,
    input  line_t          data_i,
    input  logic           push_i,
    output logic           full_o,
    output logic           empty_o,

    // To the level below.
    output logic           below_valid_o,
    input  logic           below_ready_i,
    output cache_request_t below_o,
    output line_t          below_data_o
);
  localparam int Depth = 4;

  cache_request_t below[Depth];
  line_t below_data[Depth];
  logic [$clog2(Depth)-1:0] tail, head;

  ring #(
      .Depth(Depth)
  ) places (
      .clk_i,
      .rst_i,
      .push_i,
      .pop_i (below_valid_o && below_ready_i),
      .tail_o(tail),
      .head_o(head),
      .full_o,
      .empty_o,
      .ripe_o(below_valid_o)
  );

  always_ff @(posedge clk_i) begin
    if (writes_i) begin
      below[tail] <= request_i;
      if (request_i.line.access != AccessLoad) below_data[tail] <= data_i;
    end

    if (writes_i && !rst_i) assert (!full_o) else $error("a request that waits is overwritten");
    if (push_i && !rst_i)
      assert (writes_i && request_i.sectors != '0) else $error("a request is sent with nothing in it");
  end

  assign below_o = below[head];
  assign below_data_o = below_data[head];
endmodule
