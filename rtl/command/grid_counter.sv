// Counts through a launch's grid, x fastest, a block a cycle. A seed makes pairs of blocks change
// places.
module grid_counter
  import sm_pkg::*;
(
    input logic clk_i,

    // From its launch.
    input logic         start_i,
    input block_index_t grid_i,
    input seed_t        seed_i,

    // To the SMs, and back.
    input  logic         taken_i,
    output block_index_t block_o,
    output logic         finished_o  // every block has been taken
);
  block_index_t count_q;

  // Flips the seed's bits of an index, unless that leaves the grid. So each block still comes once.
  function automatic logic [31:0] swapped(logic [31:0] index, logic [7:0] flips, logic [31:0] size);
    logic [31:0] partner = index ^ 32'(flips);
    return {index[31:8], partner < size ? partner[7:0] : index[7:0]};
  endfunction

  assign block_o = '{
          x: swapped(count_q.x, seed_i.x, grid_i.x),
          y: 16'(swapped(32'(count_q.y), 8'(seed_i.y), 32'(grid_i.y))),
          z: 16'(swapped(32'(count_q.z), 8'(seed_i.z), 32'(grid_i.z)))
      };

  always_ff @(posedge clk_i) begin
    if (taken_i) begin
      automatic block_index_t next = '{
          x: count_q.x + 1'b1,
          y: count_q.y + 1'b1,
          z: count_q.z + 1'b1
      };
      automatic logic ends_x = next.x == grid_i.x, ends_y = next.y == grid_i.y;
      count_q.x <= ends_x ? '0 : next.x;
      if (ends_x) count_q.y <= ends_y ? '0 : next.y;
      if (ends_x && ends_y) count_q.z <= next.z;
      finished_o <= ends_x && ends_y && next.z == grid_i.z;
    end
    if (start_i) begin
      count_q <= '0;
      finished_o <= 1'b0;
    end

    if (taken_i)
      assert (block_o.x < grid_i.x && block_o.y < grid_i.y && block_o.z < grid_i.z)
      else $error("a block lies outside its grid");
  end
endmodule
