// A ring gives each entry a place of its own, and brings the entries to the head in order and on
// time. The solver marks any one push.
module ring_proof #(
    parameter int Depth = 4,
    parameter int Delay = 3
) (
    input logic clk_i,
    input logic push_i,
    input logic pop_i,
    input logic mark_i
);
  typedef logic [$clog2(Depth):0] count_t;

  logic rst_i, full_o, empty_o, ripe_o;
  logic [$clog2(Depth)-1:0] tail_o, head_o, place_q;

  first_cycle reset (.*);
  ring #(
      .Depth(Depth),
      .Delay(Delay)
  ) dut (
      .*
  );

  count_t count_q, ahead_q;  // all entries, and those before the marked one
  logic marked_q;
  logic [$clog2(Delay+1):0] waited_q;

  always_ff @(posedge clk_i) begin
    count_q <= count_q + count_t'(push_i) - count_t'(pop_i);
    if (waited_q < Delay) waited_q <= waited_q + 1'b1;
    if (marked_q) begin
      ahead_q <= ahead_q - count_t'(pop_i);
      if (pop_i && ahead_q == '0) marked_q <= 1'b0;
    end else if (push_i && mark_i) begin
      marked_q <= 1'b1;
      place_q  <= tail_o;
      ahead_q  <= count_q - count_t'(pop_i);
      waited_q <= '0;
    end
    if (rst_i) {count_q, marked_q} <= '0;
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
