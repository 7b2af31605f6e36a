// Gathers a step's operands, in two cycles. The first addresses the RAMs: registers, predicates,
// the constant bank and the table of thread indices. The second picks among what they give.
// Constants, immediates and most special registers are one value, which goes to every lane.
module operand_stage
  import isa_pkg::*;
  import heddle_pkg::*;
  import sm_pkg::*;
(
    input logic        clk_i,
    input logic        rst_i,
    input launch_t     launch_i,
    input bank_write_t bank_write_i,
    input numbering_t  numbering_i,
    input logic [3:0]  sm_i,
    input logic [47:0] clock_i,

    input logic         valid_i,
    input step_t        step_i,
    input instruction_t instruction_i,
    input operands_t    operands_i,
    input thread_mask_t active_i,
    input residence_t   residence_i,
    input block_index_t block_i,
    input logic [10:0]  barrier_count_i,

    output logic [2:0]   read_even_o,
    output logic [2:0]   read_odd_o,
    output physical_t    read_register_o[3],
    input  lanes_t [2:0] even_i,
    input  lanes_t [2:0] odd_i,
    input  thread_mask_t guard_i,
    input  thread_mask_t ps_i,
    input  thread_mask_t pa_i,

    output logic         valid_o,
    output step_t        step_o,
    output instruction_t fields_o,
    output work_t        work_o,
    output masks_t       masks_o,
    output residence_t   residence_o,
    output destination_t destination_o,
    output predicate_t   predicate_o,
    output logic         b_varies_o,     // from lane to lane
    output lanes_t       a_o,
    output lanes_t       a_high_o,
    output lanes_t       b_o,
    output lanes_t       b_high_o,
    output lanes_t       c_o,
    output lanes_t       c_high_o
);
  // ---- First cycle ----

  logic [2:0] read_even, read_odd;
  assign read_even_o = valid_i ? read_even : '0;
  assign read_odd_o  = valid_i ? read_odd : '0;

  for (genvar operand = 0; operand < 3; operand++) begin : g_address
    register_t source;
    logic [7:0] number;
    assign source = operand == 0 ? operands_i.a : operand == 1 ? operands_i.b : operands_i.c;
    // The second step of a quad reads the upper two of c's four registers.
    assign number = source.number | (operand == 2 && step_i.upper ? 8'd2 : 8'd0);
    assign read_register_o[operand] = residence_i.register_base + physical_t'(number);
    assign read_even[operand] = source.used && !number[0];
    assign read_odd[operand] = source.used && (number[0] || source.span[0]);
  end

  // Every slot's launch has a page, so the SM can change to another at once.
  localparam int BankRows = Launches * BankBytes / 8;
  typedef logic [$clog2(BankRows)-1:0] bank_row_t;

  logic [10:0] constant_word;
  logic [1:0][31:0] constants;
  assign constant_word = field_b(instruction_i);

  ram #(
      .Depth(BankRows),
      .Parts(2)
  ) constant_bank (
      .clk_i,
      .write_i(2'(bank_write_i.valid) << bank_write_i.word[0]),
      .write_address_i(bank_row_t'({bank_write_i.slot, bank_write_i.word[10:1]})),
      .write_data_i({2{bank_write_i.data}}),
      .read_i(valid_i),
      .read_address_i(bank_row_t'({launch_i.slot, constant_word[10:1]})),
      .read_data_o(constants)
  );

  logic reads_special;
  lanes_t thread_values;
  assign reads_special = field_op(instruction_i) == OpS2r;

  thread_table thread_table (
      .clk_i,
      .numbering_i,
      .read_i(valid_i && reads_special),
      .slot_i(launch_i.slot),
      .thread_i({residence_i.index, step_i.thread}),
      .indices_o(thread_values)
  );

  // The value that is the same in every lane, unless it comes from the constant bank.
  function automatic word_t known_value();
    if (!reads_special)
      case (form_of(instruction_i))
        FormShort: return 32'(signed'(field_b(instruction_i)));
        FormWide: return field_immediate(instruction_i);
        default: return '0;
      endcase
    case (field_special(instruction_i))
      SpecialCtaidX: return block_i.x;
      SpecialCtaidY: return 32'(block_i.y);
      SpecialCtaidZ: return 32'(block_i.z);
      SpecialWarpid: return 32'(residence_i.index);
      SpecialSmid: return 32'(sm_i);
      SpecialClock: return clock_i[31:0];
      SpecialClockHi: return 32'(clock_i[47:32]);
      SpecialBarrierCount: return 32'(barrier_count_i);
      default: return '0;
    endcase
  endfunction

  // A register beyond the kernel's count would be another warp's.
  function automatic logic exceeds(register_t register);
    return register.used && 32'({register.number | 8'(register.span)}) >= launch_i.registers;
  endfunction

  logic valid_q, odd_constant_q;
  step_t step_q;
  instruction_t fields_q;
  operands_t operands_q;
  thread_mask_t active_q;
  residence_t residence_q;
  word_t value_q;

  // What steers a value to the lanes is decoded now, since its way there takes most of a cycle.
  form_e form_q;
  logic numbers_threads_q, is_ballot_q, is_call_q;

  always_ff @(posedge clk_i) begin
    valid_q <= valid_i && !rst_i;
    if (valid_i) begin
      step_q <= step_i;
      fields_q <= fields_of(instruction_i);
      operands_q <= operands_i;
      active_q <= active_i;
      residence_q <= residence_i;
      odd_constant_q <= constant_word[0];
      form_q <= form_of(instruction_i);
      numbers_threads_q <= reads_special && field_special(instruction_i) <= SpecialLaneid;
      is_ballot_q <= field_op(instruction_i) == OpBallot;
      is_call_q <= field_op(instruction_i) == OpCall;
      if (step_i.first) value_q <= known_value();  // so that all beats read one clock
      if (step_i.plan.kind == KindInstruction && (exceeds(operands_i.d) || exceeds(operands_i.a) ||
                                                  exceeds(operands_i.b) || exceeds(operands_i.c)))
        step_q.plan.kind <= KindIllegalInstruction;
    end
  end

  // ---- Second cycle ----

  task automatic number_threads(special_e special, thread_t first);
    for (int lane = 0; lane < Lanes; lane++) begin
      thread_index_t index = thread_index_t'(thread_values[lane]);
      b_o[lane] <= special == SpecialTidX ? 32'(index.x) : special == SpecialTidY ? 32'(index.y) :
          special == SpecialTidZ ? 32'(index.z) : 32'(first) | lane;
    end
  endtask

  task automatic pick_a(register_t a);
    if (!a.used) a_o <= '0;
    else if (a.number[0]) a_o <= odd_i[0];
    else a_o <= even_i[0];
    if (a.span[0] && a.used) a_high_o <= odd_i[0];
    else if (a.span[0]) a_high_o <= '0;
  endtask

  task automatic pick_b(register_t b, logic takes_value, word_t low, word_t high);
    if (!b.used && !takes_value) b_o <= '0;
    else if (b.used && b.number[0]) b_o <= odd_i[1];
    else if (b.used) b_o <= even_i[1];
    else if (numbers_threads_q) number_threads(field_special(fields_q), beat_start(step_q.thread));
    else for (int lane = 0; lane < Lanes; lane++) b_o[lane] <= low;
    if (!b.span[0]) return;
    if (!b.used && !takes_value) b_high_o <= '0;
    else if (b.used) b_high_o <= odd_i[1];
    else for (int lane = 0; lane < Lanes; lane++) b_high_o[lane] <= high;
  endtask

  task automatic pick_c(register_t c, logic takes_value, word_t low, word_t high);
    if (!c.used && !takes_value) c_o <= '0;
    else if (c.used && c.number[0]) c_o <= odd_i[2];
    else if (c.used) c_o <= even_i[2];
    else for (int lane = 0; lane < Lanes; lane++) c_o[lane] <= low;
    if (!c.span[0]) return;
    if (!c.used && !takes_value) c_high_o <= '0;
    else if (c.used) c_high_o <= odd_i[2];
    else for (int lane = 0; lane < Lanes; lane++) c_high_o[lane] <= high;
  endtask

  // Just two words go to all lanes: each is the low word of b or c, and the other's high word.
  task automatic pick(op_e op, form_e form);
    word_t constant = constants[odd_constant_q];
    word_t for_b = value_q, for_c = value_q;
    if (form == FormConstant) {for_c, for_b} = {constants[1], constant};
    if (form == FormConstantC) {for_b, for_c} = {constants[1], constant};
    // For a 64-bit operand, an immediate is the upper half.
    if (form == FormWide && operands_q.b.span[0]) for_b = '0;

    // Some operations are others with a value put in their place. s2r and ballot are a mov of b. A
    // call's result is 0 * b + c, where c is the return address.
    work_o.unit <= is_call_q ? UnitInteger : step_q.plan.unit;
    work_o.integer_plan <= integer_pkg::integer_plan_of(
        op == OpS2r || is_ballot_q ? OpMov : is_call_q ? OpImad : op, fields_q);
    work_o.float_plan <= float_pkg::float_plan_of(op);
    if (is_ballot_q) for_b = active_q & guard_i & ps_i;
    if (is_call_q) for_c = 32'(pc_t'(step_q.plan.pc + 1'b1));

    pick_a(operands_q.a);
    pick_b(operands_q.b, form != FormConstantC, for_b, for_c);
    pick_c(operands_q.c, form == FormConstantC || is_call_q, for_c, for_b);
  endtask

  always_ff @(posedge clk_i) begin
    valid_o <= valid_q && !rst_i;
    work_o.valid <= valid_q && !rst_i && step_q.plan.tracked && step_q.plan.unit != UnitMemory &&
        step_q.plan.kind == KindInstruction;
    if (valid_q) begin
      pick(field_op(fields_q), form_q);
      step_o <= step_q;
      fields_o <= fields_q;
      masks_o <= '{active: active_q, executing: active_q & guard_i, ps: ps_i, pa: pa_i};
      residence_o <= residence_q;
      predicate_o <= operands_q.predicate;
      b_varies_o <= operands_q.b.used;
      destination_o <= '{
          warp: step_q.warp,
          tag: step_q.plan.tag,
          finishes: step_q.last && step_q.plan.tracked,
          thread: step_q.thread,
          writes: operands_q.d.used,
          pair: operands_q.d.span[0],
          physical: residence_q.register_base + physical_t'(operands_q.d.number),
          number: operands_q.d.number
      };
    end
  end
endmodule
