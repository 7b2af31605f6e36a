// Counters of 48 bits, for a third of the logic. Only the low 16 bits of each have an adder. The
// rest lie in a RAM, where one incrementer takes up each counter's carry in turn.
module counter_bank #(
    parameter  int Counters  = 2,
    localparam int IndexBits = $clog2(Counters)
) (
    input logic                      clk_i,
    input logic                      rst_i,
    input logic                      counts_i,
    input logic [Counters-1:0][31:0] increments_i,  // each less than 2^16 / 2^IndexBits

    // A read borrows the incrementer, so it must not last while 2^16 is added to any counter.
    input  logic                 read_i,
    input  logic [IndexBits-1:0] index_i,
    output logic [47:0]          count_o
);
  logic [Counters-1:0][31:0] lows_q;  // bit 16 flips with each carry
  logic [31:0] highs[Counters];
  logic [Counters-1:0] carried_q;  // bit 16 as the RAM last saw it
  logic [Counters-1:0] stored_q;  // the RAM's other rows count as zero
  logic [IndexBits-1:0] turn_q, index;

  assign index = read_i ? index_i : turn_q;
  assign count_o = {
    (stored_q[index] ? highs[index] : '0) + 32'(lows_q[index][16] != carried_q[index]),
    lows_q[index][15:0]
  };

  task automatic add();
    for (int i = 0; i < Counters; i++) lows_q[i] <= (lows_q[i] + increments_i[i]) % (1 << 17);
  endtask

  always_ff @(posedge clk_i) begin
    if (counts_i) begin
      add();
      if (32'(index) < Counters) begin
        highs[index] <= count_o[47:16];
        carried_q[index] <= lows_q[index][16];
        stored_q[index] <= 1'b1;
      end
      turn_q <= turn_q + 1'b1;
    end
    if (rst_i) begin
      lows_q <= '0;
      carried_q <= '0;
      stored_q <= '0;
      turn_q <= '0;
    end
  end

  function automatic logic are_small(logic [Counters-1:0][31:0] increments);
    logic [31:0] all_bits = '0;
    for (int i = 0; i < Counters; i++) all_bits |= increments[i];
    return all_bits < 2 ** (16 - IndexBits);
  endfunction

  always_ff @(posedge clk_i)
    if (counts_i && !rst_i)
      assert (are_small(increments_i)) else $error("a counter could carry twice between two turns");
endmodule
