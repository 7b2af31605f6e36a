// Takes a block when a slot is free, and starts its warps, at most one a cycle. The blocks of a
// launch all need the same, so nothing fragments: slot k has the k-th run of warp slots and the
// k-th piece of shared memory, and a warp slot has the same piece of its partition's registers
// whoever is in it.
module warp_launcher
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic         clk_i,
    input logic         rst_i,
    input launch_t      launch_i,
    input block_shape_t shape_i,

    // From the command processor.
    input  logic         block_valid_i,
    output logic         block_ready_o,
    input  block_index_t block_i,

    // To the barrier unit, and back.
    output logic        announce_valid_o,
    input  logic        announce_ready_i,
    input  logic        block_done_i,
    input  block_slot_t block_done_slot_i,
    input  logic        host_may_refuse_i,

    // To the warp's partition.
    output logic        start_valid_o,
    input  logic        start_ready_i,
    output warp_start_t start_o,

    output logic empty_o,  // no block is resident
    output logic idle_o
);
  logic [Blocks-1:0] taken_q, used_q, held, free;
  sm_warp_t next_slot_q;
  logic [10:0] threads_left_q;

  // A block may end before the host has refused its last store. The fault must still find that
  // block in its slot, to name it.
  assign held = host_may_refuse_i ? used_q : taken_q;
  assign free = ~held & ~({Blocks{1'b1}} << shape_i.resident);
  assign idle_o = !announce_valid_o && !start_valid_o;
  assign block_ready_o = idle_o && free != '0;
  assign empty_o = taken_q == '0;

  always_ff @(posedge clk_i) begin
    if (block_done_i) taken_q[block_done_slot_i] <= 1'b0;

    if (block_valid_i && block_ready_o) begin
      automatic block_slot_t slot = block_slot_t'(mask_pkg::lowest(64'(free)));
      taken_q[slot] <= 1'b1;
      used_q[slot] <= 1'b1;
      start_o.block <= block_i;
      start_o.residence.block_slot <= slot;
      start_o.residence.index <= '1;  // so that the first warp's is 0
      next_slot_q <= sm_warp_t'(slot) * sm_warp_t'(shape_i.warps);
      threads_left_q <= shape_i.threads;
      announce_valid_o <= 1'b1;
    end

    if ((announce_valid_o && announce_ready_i) || (start_valid_o && start_ready_i)) begin
      automatic logic is_full = threads_left_q >= 11'(WarpSize);
      announce_valid_o <= 1'b0;
      start_valid_o <= threads_left_q != '0;
      start_o.slot <= next_slot_q;
      start_o.threads <= is_full ? '1 : ~({WarpSize{1'b1}} << threads_left_q[4:0]);
      start_o.residence.index <= start_o.residence.index + 1'b1;
      start_o.residence.register_base <=
          physical_t'(warp_of(next_slot_q)) * physical_t'(launch_i.registers);
      start_o.residence.shared_base <= shared_row_t'(start_o.residence.block_slot) *
          shared_row_t'(launch_i.shared_bytes >> LineOffsetBits);
      next_slot_q <= next_slot_q + 1'b1;
      threads_left_q <= is_full ? threads_left_q - 11'(WarpSize) : '0;
    end

    if (rst_i) begin
      taken_q <= '0;
      used_q <= '0;
      announce_valid_o <= 1'b0;
      start_valid_o <= 1'b0;
    end

    if (!rst_i && block_done_i)
      assert (taken_q[block_done_slot_i]) else $error("a block ends in a slot that is free");
  end
endmodule
