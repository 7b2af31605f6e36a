// Picks out the operands of a step's own threads, for the units that have fewer lanes than the
// narrow machine. That takes a cycle, since the wires come from all over the chip,
// and the one set of them also serves shuffles and branches.
module lane_picker
  import isa_pkg::*;
  import heddle_pkg::*;
(
    input logic         clk_i,
    input logic         rst_i,
    input logic         valid_i,
    input unit_e        unit_i,
    input instruction_t instruction_i,
    input thread_t      thread_i,
    input logic         gather_i,
    input thread_mask_t executing_i,
    input lanes_t       a_i,
    input lanes_t       b_i,
    input lanes_t       c_i,

    output instruction_t instruction_o,
    output thread_t      thread_o,
    output logic         gather_o,
    output thread_mask_t executing_o,

    output logic           special_valid_o,
    output special_lanes_t special_a_o,
    output special_lanes_t special_b_o,
    output special_lanes_t special_c_o,

    output logic           exchange_valid_o,
    output shuffle_lanes_t exchange_a_o,
    output shuffle_lanes_t exchange_b_o,
    output shuffle_lanes_t exchange_c_o
);
  // A chain that passes each group in turn needs one set of wires. One multiplexer would need all
  // the lanes' wires in one place.
  function automatic special_lanes_t group_of(lanes_t lanes);
    special_lanes_t passed = lanes[Lanes-1-:SpecialLanes];
    for (int group = Lanes / SpecialLanes - 2; group >= 0; group--)
      passed = 32'(thread_i) % Lanes / SpecialLanes == group ?
          lanes[group*SpecialLanes+:SpecialLanes] : passed;
    return passed;
  endfunction

  always_ff @(posedge clk_i) begin
    special_valid_o <= valid_i && unit_i == UnitSpecial && !rst_i;
    exchange_valid_o <= valid_i && unit_i == UnitExchange && !rst_i;
    instruction_o <= instruction_i;
    thread_o <= thread_i;
    gather_o <= gather_i;
    executing_o <= executing_i;
    special_a_o <= group_of(a_i);
    special_b_o <= group_of(b_i);
    special_c_o <= group_of(c_i);
  end

  assign exchange_a_o = special_a_o[32'(thread_o)%SpecialLanes];
  assign exchange_b_o = special_b_o[32'(thread_o)%SpecialLanes];
  assign exchange_c_o = special_c_o[32'(thread_o)%SpecialLanes];
endmodule
