// A narrow machine's arithmetic units. One step may enter every cycle, and nothing stalls.
//
// Every unit takes four cycles, and a fifth picks the result, so results leave in the order that
// their steps came and never compete for the register file. A unit with fewer lanes than the
// scheduler serves the group that starts at thread_i, and its result appears in every group.
module arithmetic
  import isa_pkg::*;
  import heddle_pkg::*;
  import integer_pkg::integer_plan_t;
  import float_pkg::float_plan_t;
(
    input  logic           clk_i,
    input  logic           rst_i,
    input  logic           valid_i,
    input  unit_e          unit_i,
    input  integer_plan_t  integer_plan_i,
    input  float_plan_t    float_plan_i,
    input  instruction_t   instruction_i,
    input  thread_t        thread_i,       // the step's first thread
    input  logic           gather_i,       // see exchange_unit
    input  thread_mask_t   executing_i,    // of the whole warp
    input  lanes_t         a_i,
    input  lanes_t         a_high_i,
    input  lanes_t         b_i,
    input  lanes_t         b_high_i,
    input  lanes_t         c_i,
    input  lanes_t         c_high_i,
    input  lane_mask_t     predicate_i,    // ps
    output shuffle_lanes_t picked_b_o,     // from lane_picker, for the branch unit
    output lanes_t         result_o,
    output lanes_t         result_high_o,  // only where the result is a pair
    output lane_mask_t     predicate_o     // pd or pout
);
  localparam int UnitLatency = ArithmeticLatency - 1;

  // ---- The units that every machine has ----

  lanes_t integer_result, integer_result_high, float_result;
  lane_mask_t integer_predicate, float_predicate;

  integer_unit integers (
      .valid_i      (valid_i && unit_i == UnitInteger),
      .plan_i       (integer_plan_i),
      .result_o     (integer_result),
      .result_high_o(integer_result_high),
      .predicate_o  (integer_predicate),
      .*
  );

  float_unit #(
      .Width(32)
  ) floats (
      .valid_i      (valid_i && unit_i == UnitFloat),
      .plan_i       (float_plan_i),
      .result_o     (float_result),
      .result_high_o(),
      .predicate_o  (float_predicate),
      .*
  );

  // ---- The units that may have fewer lanes ----

  logic special_valid, exchange_valid, gather;
  instruction_t instruction;
  thread_t thread;
  thread_mask_t executing;
  special_lanes_t special_a, special_b, special_c, special_result, special_result_high;
  shuffle_lanes_t exchange_a, exchange_c, exchange_result;
  shuffle_mask_t exchange_in_range;

  lane_picker picker (
      .instruction_o   (instruction),
      .thread_o        (thread),
      .gather_o        (gather),
      .executing_o     (executing),
      .special_valid_o (special_valid),
      .special_a_o     (special_a),
      .special_b_o     (special_b),
      .special_c_o     (special_c),
      .exchange_valid_o(exchange_valid),
      .exchange_a_o    (exchange_a),
      .exchange_b_o    (picked_b_o),
      .exchange_c_o    (exchange_c),
      .*
  );

  special_unit special (
      .valid_i      (special_valid),
      .instruction_i(instruction),
      .a_i          (special_a),
      .b_i          (special_b),
      .c_i          (special_c),
      .result_o     (special_result),
      .result_high_o(special_result_high),
      .*
  );

  exchange_unit exchange (
      .valid_i      (exchange_valid),
      .instruction_i(instruction),
      .thread_i     (thread),
      .gather_i     (gather),
      .executing_i  (executing),
      .a_i          (exchange_a),
      .b_i          (picked_b_o),
      .c_i          (exchange_c),
      .result_o     (exchange_result),
      .in_range_o   (exchange_in_range),
      .*
  );

  // ---- The unit that a small machine leaves out ----

  lanes_t double_result, double_result_high;
  lane_mask_t double_predicate;

  if (Fp64 == Fp64Hardware) begin : gen_double
    float_unit #(
        .Width(64)
    ) doubles (
        .valid_i      (valid_i && unit_i == UnitDouble),
        .plan_i       (float_plan_i),
        .result_o     (double_result),
        .result_high_o(double_result_high),
        .predicate_o  (double_predicate),
        .*
    );
  end else begin : gen_no_double
    assign double_result = 'x;
    assign double_result_high = 'x;
    assign double_predicate = 'x;
  end

  // ---- Pick the result ----

  logic [UnitLatency:1] valid_q;
  unit_e [UnitLatency:1] unit_q;
  lanes_t result_q, result_high_q;
  lane_mask_t predicate_q;

  // Nobody reads what a unit does not give, so the integer unit's output may stand in for it.
  task automatic pick(unit_e unit);
    logic is_double = Fp64 == Fp64Hardware && unit == UnitDouble;

    if (is_double) result_q <= double_result;
    else if (unit == UnitFloat) result_q <= float_result;
    else result_q <= integer_result;

    if (is_double) result_high_q <= double_result_high;
    else result_high_q <= integer_result_high;

    if (is_double) predicate_q <= double_predicate;
    else if (unit == UnitFloat) predicate_q <= float_predicate;
    else predicate_q <= integer_predicate;
  endtask

  always_ff @(posedge clk_i) begin
    valid_q <= rst_i ? '0 : {valid_q[UnitLatency-1:1], valid_i};
    unit_q  <= {unit_q[UnitLatency-1:1], unit_i};
  end

  always_ff @(posedge clk_i) if (valid_q[UnitLatency]) pick(unit_q[UnitLatency]);

  // The special and exchange units began a cycle late, behind lane_picker, so their results
  // join after the register.
  logic late_q, exchanged_q;
  special_lanes_t late;

  always_ff @(posedge clk_i) begin
    late_q <= unit_q[UnitLatency] inside {UnitSpecial, UnitExchange};
    exchanged_q <= unit_q[UnitLatency] == UnitExchange;
  end

  assign late = exchanged_q ? {SpecialLanes{exchange_result}} : special_result;
  assign result_o = late_q ? {(Lanes / SpecialLanes) {late}} : result_q;
  assign result_high_o = late_q ? {(Lanes / SpecialLanes) {special_result_high}} : result_high_q;
  assign predicate_o = late_q ? {Lanes{exchange_in_range}} : predicate_q;
endmodule
