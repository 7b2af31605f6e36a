// Remembers the order in which warps started, and finds the oldest of any set.
module warp_ages
  import sm_pkg::*;
(
    input  logic       clk_i,
    input  logic       rst_i,
    input  logic       start_i,
    input  warp_t      started_i,
    input  warp_mask_t among_i,
    output warp_t      oldest_o
);
  localparam int RankBits = $bits(warp_t);

  // Each slot has a rank, 0 for the oldest; a warp that starts goes to the end, and those after it
  // move up. The ranks are kept a bit at a time, a mask for each, so all slots are handled at once.
  warp_mask_t [RankBits-1:0] ranks_q;

  always_comb begin
    automatic warp_mask_t left = among_i;
    for (int b = RankBits - 1; b >= 0; b--) if ((left & ~ranks_q[b]) != '0) left &= ~ranks_q[b];
    oldest_o = warp_t'(mask_pkg::lowest(64'(left)));
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      // The slots that rank above the starting one, compared from the lowest bit up.
      automatic warp_mask_t younger = '0;
      for (int b = 0; b < RankBits; b++)
        younger = ranks_q[b][started_i] ? ranks_q[b] & younger : ranks_q[b] | younger;
      for (int b = 0; b < RankBits; b++) begin
        ranks_q[b] <= (ranks_q[b] ^ younger) | warp_bit(started_i);
        younger &= ~ranks_q[b];  // the borrow of subtracting one
      end
    end
    if (rst_i)
      for (int b = 0; b < RankBits; b++)
        for (int warp = 0; warp < PartitionWarps; warp++) ranks_q[b][warp] <= warp[b];
  end
endmodule
