// Forms each lane's address, b + a * 2^scale + offset, in one cycle. In the next it finds the
// lane's space, and checks the address's alignment and that space's limit. It takes a step a cycle.
// A step with a bad address faults and touches nothing.
module address_stage
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic       clk_i,
    input logic       rst_i,
    input launch_t    launch_i,
    input partition_t partition_i,

    input logic         valid_i,
    input step_t        step_i,
    input instruction_t fields_i,
    input thread_mask_t executing_i,
    input destination_t destination_i,
    input shared_row_t  shared_base_i,
    input lanes_t       a_i,
    input lanes_t       b_i,

    output logic    valid_o,
    output access_t access_o,
    output lanes_t  addresses_o,
    output spaces_t spaces_o,     // a cycle after the others, like the fault
    output fault_t  fault_o
);
  lane_mask_t lanes_q;
  space_e space_q;

  task automatic add(logic [2:0] scale, word_t offset);
    for (int lane = 0; lane < Lanes; lane++) begin
      word_t index = scale[2] ? a_i[lane] << 4 : a_i[lane] << scale[1:0];
      // The spare low bit keeps these two carry chains, which are smaller than a three-input adder.
      logic [32:0] base = {b_i[lane], 1'b0} + {offset, 1'b0};
      addresses_o[lane] <= base[32:1] + index;
    end
  endtask

  always_ff @(posedge clk_i) begin
    valid_o <= valid_i && !rst_i;
    if (valid_i) begin
      automatic operation_t operation = operation_of(field_op(fields_i));
      automatic word_t offset = operation.has_address ? 32'(signed'(field_offset(fields_i))) : '0;
      automatic access_e access = access_of(operation);
      // The first step of a quad only brings data.
      automatic logic brings_lanes = access != AccessFence && step_i.plan.quad == step_i.upper;
      add(field_scale(fields_i), offset);
      lanes_q <= brings_lanes ? lanes_of(executing_i, step_i.thread) : '0;
      space_q <= operation.space;
      access_o <= '{
          pc: step_i.plan.pc,
          shared_base: shared_base_i,
          partition: partition_i,
          destination: destination_i,
          kind: '{
              access: access,
              size: field_size(fields_i),
              atomic: access == AccessAtomic ? field_atomic(fields_i) : AtomicAdd,
              coherent: field_coherent(fields_i),
              upper: step_i.upper,
              last: step_i.last
          }
      };
    end
  end

  function automatic word_t window_of(space_e space);
    case (space)
      SpaceShared: return SharedWindow;
      SpaceLocal: return LocalWindow;
      SpaceConstant: return ConstantWindow;
      default: return '0;
    endcase
  endfunction

  // The lanes whose address lies in a space, below its limit. A limit is whole granules, so the
  // bits below a granule need no comparing.
  function automatic lane_mask_t lanes_within(word_t start, word_t most, word_t granule,
      word_t limit);
    word_t granules = limit / granule % (most / granule * 2);
    lane_mask_t lanes = '0;
    for (int lane = 0; lane < Lanes; lane++) begin
      word_t address = addresses_o[lane];
      logic is_within = ((address & -most) == start) & (address % most / granule < granules);
      lanes |= lane_mask_t'(is_within) << lane;
    end
    return lanes;
  endfunction

  task automatic check(space_e space, access_e access, word_t alignment);
    logic generic = space == SpaceGeneric;
    lane_mask_t in_global = '0, in_shared = '0, in_local = '0, in_constant = '0;
    lane_mask_t misaligned = '0, bad;
    if (generic || space == SpaceGlobal)
      in_global = lanes_within(GlobalWindow, GlobalWindow, GlobalStep, launch_i.global_bytes);
    if (generic || space == SpaceShared)
      in_shared = lanes_within(generic ? SharedWindow : '0, SharedKib * 1024, SharedGranule,
                               launch_i.shared_bytes);
    if ((generic || space == SpaceLocal) && access != AccessAtomic)
      in_local = lanes_within(generic ? LocalWindow : '0, MaxLocalBytes, LocalGranule,
                              launch_i.local_bytes);
    if ((generic || space == SpaceConstant) && access == AccessLoad)
      in_constant = lanes_within(generic ? ConstantWindow : '0, 2 * MaxConstantBytes, SharedGranule,
                                 launch_i.constant_bytes);
    for (int lane = 0; lane < Lanes; lane++)
      misaligned |= lane_mask_t'((addresses_o[lane] & alignment) != '0) << lane;
    bad = lanes_q & (misaligned | ~(in_global | in_shared | in_local | in_constant));

    spaces_o <= '{
        in_shared: bad == '0 ? lanes_q & in_shared : '0,
        in_dram: bad == '0 ? lanes_q & ~in_shared : '0,
        in_local: in_local,
        in_constant: in_constant
    };
    if (bad != '0) begin
      fault_o.cause <= misaligned[lowest_lane(bad)] ? FaultMisalignedAddress : FaultIllegalAddress;
      fault_o.warp <= slot_of(partition_i, access_o.destination.warp);
      fault_o.lane <= access_o.destination.thread | thread_t'(lowest_lane(bad));
      fault_o.pc <= access_o.pc;
      fault_o.detail <= addresses_o[lowest_lane(bad)] + window_of(space);
    end
  endtask

  always_ff @(posedge clk_i) begin
    fault_o.cause <= FaultNone;
    if (valid_o && !rst_i)
      check(space_q, access_o.kind.access, 32'(alignment_of(access_o.kind.size)));
  end
endmodule
