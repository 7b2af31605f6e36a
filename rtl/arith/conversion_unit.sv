// The cvt instruction, between any two of its types. Four cycles: unpack, measure, align, round.
//
// Every operand is a whole number times a power of two, and so is every result, with a unit that
// its type and size fix. So each conversion shifts a 64-bit magnitude, and rounds what it drops.
// The same shift moves a NaN's payload, which a conversion to or from FP64 keeps.
module conversion_unit
  import isa_pkg::*;
  import float_pkg::*;
(
    input  logic                                  clk_i,
    input  logic                                  rst_i,
    input  logic                                  valid_i,
    input  instruction_t                          instruction_i,
    input  logic         [SpecialLanes-1:0][31:0] a_i,
    input  logic         [SpecialLanes-1:0][31:0] a_high_i,
    output logic         [SpecialLanes-1:0][31:0] result_o,
    output logic         [SpecialLanes-1:0][31:0] result_high_o
);
  typedef logic [63:0] bits_t;
  typedef logic signed [11:0] exponent_t;

  // ---- The types ----

  function automatic logic is_float(number_type_e kind);
    return kind inside {NumberTypeF16, NumberTypeF32, NumberTypeF64};
  endfunction

  function automatic logic is_signed(number_type_e kind);
    return kind inside {NumberTypeS32, NumberTypeS64};
  endfunction

  function automatic logic is_pair(number_type_e kind);
    return kind inside {NumberTypeU64, NumberTypeS64, NumberTypeF64};
  endfunction

  function automatic bits_t by_format(number_type_e kind, bits_t f16, bits_t f32, bits_t f64);
    return kind == NumberTypeF16 ? f16 : kind == NumberTypeF32 ? f32 : f64;
  endfunction

  function automatic exponent_t fraction_bits(number_type_e kind);
    return exponent_t'(by_format(kind, 10, 23, 52));
  endfunction

  function automatic exponent_t bias(number_type_e kind);
    return exponent_t'(by_format(kind, 15, 127, 1023));
  endfunction

  // The exponent of the last place of a subnormal.
  function automatic exponent_t least_scale(number_type_e kind);
    return exponent_t'(by_format(kind, -24, -149, -1074));
  endfunction

  // ---- Unpack: the operand is magnitude * 2^scale ----

  typedef struct packed {
    logic      nan;
    logic      infinite;
    logic      sign;
    exponent_t scale;
  } unpacked_t;

  function automatic bits_t magnitude_of(instruction_t instruction, bits_t a);
    number_type_e from = field_from(instruction);
    logic negative = is_signed(from) && (is_pair(from) ? a[63] : a[31]);
    case (from)
      NumberTypeF16: a = 64'({a[14:10] != '0, a[9:0]});
      NumberTypeF32: a = 64'(f32_significand(a[31:0]));
      NumberTypeF64: a = 64'({a[62:52] != '0, a[51:0]});
      NumberTypeU32, NumberTypeS32: a[63:32] = {32{negative}};
      default: ;
    endcase
    return (a ^ {64{negative}}) + 64'(negative);
  endfunction

  function automatic unpacked_t unpack(instruction_t instruction, bits_t a);
    number_type_e from = field_from(instruction);
    logic sign = from == NumberTypeF16 ? a[15] : is_pair(from) ? a[63] : a[31];
    logic [10:0] field = 11'(by_format(from, 64'(a[14:10]), 64'(a[30:23]), 64'(a[62:52])));
    logic not_finite = field == 11'(by_format(from, 31, 255, 2047));
    logic no_fraction = a[9:0] == '0 &&
        (from == NumberTypeF16 || a[22:10] == '0 && (from == NumberTypeF32 || a[51:23] == '0));
    logic nan = not_finite && !no_fraction;
    logic modified_sign = (sign && !field_abs_a(instruction)) ^ field_neg_a(instruction);
    if (!is_float(from)) return '{sign: sign && is_signed(from), default: '0};
    return '{
            nan: nan,
            infinite: not_finite && no_fraction,
            sign: nan ? sign : modified_sign,
            scale: {1'b0, field | 11'(field == '0)} + (least_scale(from) - 1)
        };
  endfunction

  // ---- Measure: how many of the magnitude's bits lie below the result's unit ----

  typedef struct packed {
    logic      nan;
    logic      infinite;
    logic      zero;
    logic      sign;
    logic      subnormal;  // in the result's type
    exponent_t exponent;   // of the leading bit
    exponent_t dropped;    // negative where the magnitude moves left
  } measured_t;

  function automatic measured_t measure(instruction_t instruction, unpacked_t x, bits_t magnitude);
    number_type_e to = field_to(instruction);
    logic [6:0] zeros = leading_zeros_64(magnitude);
    exponent_t top = {6'b0, ~zeros[5:0]};
    logic flushed = field_ftz(instruction) && field_from(instruction) == NumberTypeF32;
    logic whole = !is_float(to) || field_integral(instruction);
    // The unit is fixed for a whole number or a subnormal, and otherwise follows the leading bit.
    exponent_t dropped_if_fixed = (whole ? '0 : least_scale(to)) - x.scale;
    exponent_t dropped_if_normal = top - fraction_bits(to);
    // Flushing goes by the result rounded to all 24 bits, so then one more octave counts as normal.
    logic flushes = field_ftz(instruction) && to == NumberTypeF32;
    exponent_t lowest_normal_top = (flushes ? -127 : 1 - bias(to)) - x.scale;
    measured_t m;
    {m.nan, m.infinite, m.sign} = {x.nan, x.infinite, x.sign};
    m.zero = zeros[6] || flushed && !magnitude[23];
    m.exponent = x.scale + top;
    m.subnormal = !whole && top < lowest_normal_top;
    m.dropped = whole || m.subnormal ? dropped_if_fixed : dropped_if_normal;
    return m;
  endfunction

  // ---- Align ----

  typedef enum logic [2:0] {
    OutcomeRounded,
    OutcomeZero,
    OutcomeOne,
    OutcomeZeroOrOne,  // a float below one, rounded to a whole number
    OutcomeLargest,    // the finite number furthest from zero, on the operand's side
    OutcomeInfinite,
    OutcomeNan,        // the result type's own
    OutcomeSameNan     // the operand, made quiet
  } outcome_e;

  function automatic outcome_e outcome_of(instruction_t instruction, measured_t m);
    number_type_e to = field_to(instruction);
    logic saturate = field_sat(instruction), below_one = m.exponent[11];
    exponent_t integer_limit = is_pair(to) ? (is_signed(to) ? 62 : 63) : (is_signed(to) ? 30 : 31);
    logic too_large = m.exponent > (is_float(to) ? bias(to) : integer_limit);
    logic keeps_nan = to == NumberTypeF64 || (is_float(to) && is_pair(field_from(instruction)));
    if (m.nan) return saturate ? OutcomeZero : keeps_nan ? OutcomeSameNan : OutcomeNan;
    if (m.zero) return OutcomeZero;
    if (!is_float(to)) begin
      if (m.sign && !is_signed(to)) return OutcomeZero;
      return m.infinite || too_large ? OutcomeLargest : OutcomeRounded;
    end
    if (saturate && m.sign) return OutcomeZero;
    if (saturate && !below_one) return OutcomeOne;
    if (m.infinite) return OutcomeInfinite;
    if (too_large)
      return overflows_to_infinity(field_round(instruction), m.sign) ? OutcomeInfinite
                                                                     : OutcomeLargest;
    return field_integral(instruction) && below_one ? OutcomeZeroOrOne : OutcomeRounded;
  endfunction

  typedef struct packed {
    outcome_e outcome;
    logic     sign;
    logic     up;       // rounding adds a unit to the magnitude
  } decision_t;

  function automatic bits_t rotated_right(bits_t value, logic [5:0] turn);
    for (int step = 0; step < 6; step++)
      if (turn[step]) value = value >> (1 << step) | value << 64 - (1 << step);
    return value;
  endfunction

  // The result before rounding, without a float's sign. A negative integer is inverted.
  // A float that becomes a whole number stays in place, with the bits that it drops set, so that
  // adding one carries through them; `cleared` names those bits.
  function automatic void align(instruction_t instruction, measured_t m, bits_t magnitude,
                                output decision_t decision, output bits_t body,
                                output bits_t cleared);
    number_type_e to = field_to(instruction);
    round_e mode = field_round(instruction);
    logic in_place = field_integral(instruction);
    exponent_t guard = m.dropped - 1;  // where the first dropped bit lies
    logic drops = !guard[11];
    bits_t below_guard = !drops ? '0 : guard[10:6] != '0 ? '1 : ~({64{1'b1}} << guard[5:0]);
    bits_t kept = magnitude & ~below_guard;
    logic [10:0] field = m.subnormal ? '0 : 11'(m.exponent + bias(to));

    // One rotation serves both directions. The guard bit wraps round to the top.
    bits_t rotated = rotated_right(kept, m.dropped[5:0]);
    logic sticky = (magnitude & below_guard) != '0;
    decision.up = drops && !m.nan && rounds_up(mode, m.sign, rotated[0], rotated[63], sticky);
    decision.outcome = outcome_of(instruction, m);
    decision.sign = m.sign && !field_sat(instruction);

    cleared = in_place ? {12'b0, below_guard[50:0], drops} : '0;
    body = in_place ? magnitude | cleared : {rotated[63] && !drops, rotated[62:0]};
    case (to)
      NumberTypeF16: body[15:10] = {1'b0, field[4:0]};
      NumberTypeF32: body[31:23] = {1'b0, field[7:0]};
      NumberTypeF64: body[63:52] = {1'b0, field};
      default: body ^= {64{m.sign}};
    endcase
  endfunction

  // ---- Round ----

  function automatic bits_t float_constant(number_type_e to, outcome_e outcome);
    case (outcome)
      OutcomeOne: return by_format(to, 64'h3c00, 64'h3f800000, 64'h3ff0000000000000);
      OutcomeLargest: return by_format(to, 64'h7bff, 64'h7f7fffff, 64'h7fefffffffffffff);
      OutcomeInfinite: return by_format(to, 64'h7c00, 64'h7f800000, 64'h7ff0000000000000);
      OutcomeNan: return to == NumberTypeF16 ? 64'(NanF16) : 64'(NanF32);
      OutcomeSameNan: return by_format(to, 64'h7e00, 64'h7fc00000, 64'h7ff8000000000000);
      default: return '0;
    endcase
  endfunction

  function automatic bits_t integer_constant(instruction_t instruction, outcome_e outcome,
                                             logic negative);
    number_type_e to = field_to(instruction);
    bits_t sign_bit = is_pair(to) ? 64'h8000000000000000 : 64'h80000000;
    case (outcome)
      OutcomeLargest: return !is_signed(to) ? '1 : negative ? sign_bit : ~sign_bit;
      OutcomeNan: return is_pair(to) || is_pair(field_from(instruction)) ? sign_bit : '0;
      default: return '0;
    endcase
  endfunction

  function automatic bits_t round(instruction_t instruction, decision_t d, bits_t body,
                                  bits_t cleared);
    number_type_e to = field_to(instruction);
    logic carry = d.up ^ (d.sign && !is_float(to));  // -(x + up) is ~x + !up
    bits_t sum = body + 64'(carry);
    outcome_e outcome = d.outcome;
    bits_t result;

    // Only FP64 is fine enough to round up past the end of an integer type, and only of 32 bits.
    logic past_end = !d.sign && (to == NumberTypeS32 && sum[31] || to == NumberTypeU32 && sum[32]);
    logic flushed = field_ftz(instruction) && to == NumberTypeF32 && sum[30:23] == '0;
    if (outcome == OutcomeZeroOrOne) outcome = d.up ? OutcomeOne : OutcomeZero;
    if (outcome == OutcomeRounded && past_end) outcome = OutcomeLargest;

    result = is_float(to) ? float_constant(to, outcome)
                          : integer_constant(instruction, outcome, d.sign);
    if ((outcome == OutcomeRounded && !flushed) || outcome == OutcomeSameNan)
      result |= sum & ~cleared;
    if (is_float(to) && d.sign && outcome != OutcomeNan)
      result |= by_format(to, 64'h8000, 64'h80000000, 64'h8000000000000000);
    return result;
  endfunction

  // ---- The pipeline ----

  logic [3:1] valid_q;
  instruction_t instruction1_q, instruction2_q, instruction3_q;
  bits_t [SpecialLanes-1:0] magnitude1_q, magnitude2_q, body_q, cleared_q;
  unpacked_t [SpecialLanes-1:0] unpacked_q;
  measured_t [SpecialLanes-1:0] measured_q;
  decision_t [SpecialLanes-1:0] decision_q;

  always_ff @(posedge clk_i) valid_q <= rst_i ? '0 : {valid_q[2:1], valid_i};

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      instruction1_q <= instruction_i;
      for (int lane = 0; lane < SpecialLanes; lane++) begin
        magnitude1_q[lane] <= magnitude_of(instruction_i, {a_high_i[lane], a_i[lane]});
        unpacked_q[lane]   <= unpack(instruction_i, {a_high_i[lane], a_i[lane]});
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_q[1]) begin
      instruction2_q <= instruction1_q;
      magnitude2_q   <= magnitude1_q;
      for (int lane = 0; lane < SpecialLanes; lane++)
        measured_q[lane] <= measure(instruction1_q, unpacked_q[lane], magnitude1_q[lane]);
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_q[2]) begin
      instruction3_q <= instruction2_q;
      for (int lane = 0; lane < SpecialLanes; lane++) begin
        automatic decision_t decision;
        automatic bits_t body, cleared;
        align(instruction2_q, measured_q[lane], magnitude2_q[lane], decision, body, cleared);
        decision_q[lane] <= decision;
        body_q[lane] <= body;
        cleared_q[lane] <= cleared;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_q[3]) begin
      for (int lane = 0; lane < SpecialLanes; lane++) begin
        automatic bits_t result;
        result = round(instruction3_q, decision_q[lane], body_q[lane], cleared_q[lane]);
        result_o[lane] <= result[31:0];
        result_high_o[lane] <= result[63:32];
      end
    end
  end
endmodule
