// A fifo loses nothing. The solver marks any one push, and that entry is followed to the head.
module fifo_proof #(
    parameter int Depth = 16
) (
    input logic       clk_i,
    input logic       rst_i,
    input logic       push_i,
    input logic       pop_i,
    input logic [7:0] data_i,
    input logic       mark_i
);
  typedef logic [$clog2(Depth):0] count_t;

  logic full_o, empty_o;
  logic [7:0] data_o;

  fifo #(
      .payload_t(logic [7:0]),
      .Depth(Depth)
  ) dut (
      .*
  );

  logic marks, marked_q, was_full_q;
  count_t ahead_q, count_q;
  logic [7:0] marked_data_q;

  marked_entry #(.count_t(count_t)) marked (.*);

  always_ff @(posedge clk_i) begin
    if (marks) marked_data_q <= data_i;
    was_full_q <= !rst_i && (was_full_q || full_o);
  end

  wire [$clog2(Depth)-1:0] place = dut.head_q + ahead_q;

  always_comb
    if (!rst_i) begin
      assume (!(push_i && full_o) && !(pop_i && empty_o));

      // The flags tell the truth.
      flags_are_right : assert (empty_o == (count_q == 0) && full_o == (count_q == Depth));

      // Once those before it have left, an entry is at the head, unchanged.
      if (marked_q && ahead_q == '0) entry_comes_out : assert (data_o == marked_data_q);

      // The queue fills, and drains until only the marked entry is left.
      its_cover : cover (was_full_q && marked_q && count_q == 1 && pop_i);

      lemma_count : assert (count_q == count_t'(dut.tail_q - dut.head_q) && count_q <= Depth);
      if (marked_q)
        lemma_stored : assert (ahead_q < count_q && dut.entries[place] == marked_data_q);
    end
endmodule
