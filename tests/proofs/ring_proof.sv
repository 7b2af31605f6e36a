// A ring gives each entry a place of its own, and brings the entries to the head in order and on
// time. The solver marks any one push.
module ring_proof #(
    parameter int Depth = 4,
    parameter int Delay = 3
) (
    input logic clk_i,
    input logic rst_i,
    input logic push_i,
    input logic pop_i,
    input logic mark_i
);
  typedef logic [$clog2(Depth):0] count_t;

  logic full_o, empty_o, ripe_o;
  logic [$clog2(Depth)-1:0] tail_o, head_o, place_q;

  ring #(
      .Depth(Depth),
      .Delay(Delay)
  ) dut (
      .*
  );

  logic marks, marked_q;
  count_t ahead_q, count_q;
  logic [$clog2(Delay+1):0] waited_q;

  marked_entry #(.count_t(count_t)) marked (.*);

  always_ff @(posedge clk_i) begin
    if (waited_q < Delay) waited_q <= waited_q + 1'b1;
    if (marks) begin
      place_q  <= tail_o;
      waited_q <= '0;
    end
  end

  always_comb
    if (!rst_i) begin
      assume (!(push_i && full_o) && !(pop_i && !ripe_o));

      // The flags tell the truth.
      flags_are_right :
      assert (empty_o == (count_q == 0) && full_o == (count_q == Depth) && !(empty_o && ripe_o));

      // No push takes the place of an entry that is still there.
      if (marked_q && push_i) place_is_kept : assert (tail_o != place_q);

      // Once those before it have left, an entry is at the head, and ripe just if it has waited.
      if (marked_q && ahead_q == '0)
        entry_comes_out : assert (head_o == place_q && ripe_o == (waited_q >= Delay));

      // An entry leaves the last place of a full ring.
      its_cover : cover (full_o && marked_q && ahead_q == '0 && pop_i && place_q == '1);

      lemma_count : assert (count_q == count_t'(dut.tail_q - dut.head_q) && count_q <= Depth);
      if (marked_q)
        lemma_place : assert (ahead_q < count_q && place_q == $bits(place_q)'(head_o + ahead_q));
    end

  if (Delay > 0) begin : g_delayed
    wire [Delay-1:0] pushes = dut.g_delayed.pushes_q;
    wire count_t unripe = count_t'($countones(pushes));
    always_comb
      if (!rst_i) begin
        lemma_unripe :
        assert (unripe == count_t'(dut.tail_q - dut.g_delayed.ripe_tail_q) && unripe <= count_q);
        if (marked_q && waited_q >= Delay) lemma_ripe : assert (ahead_q < count_q - unripe);
        if (marked_q && waited_q < Delay)
          lemma_ripening :
          assert (pushes[waited_q] &&
                  $countones(pushes & ~('1 << waited_q + 1)) == count_q - ahead_q);
      end
  end
endmodule
