// hadd2, hmul2 and hfma2, as two FP16 multiply-adds a lane. Four cycles: multiply, align and add,
// measure, round. Two multipliers a lane.
module half_unit
  import isa_pkg::*;
  import float_pkg::*;
#(
    parameter int UnitLanes = SpecialLanes
) (
    input  logic                               clk_i,
    input  logic                               rst_i,
    input  logic                               valid_i,
    input  instruction_t                       instruction_i,
    input  logic         [UnitLanes-1:0][31:0] a_i,
    input  logic         [UnitLanes-1:0][31:0] b_i,
    input  logic         [UnitLanes-1:0][31:0] c_i,
    output logic         [UnitLanes-1:0][31:0] result_o
);
  localparam int Halves = 2 * UnitLanes;
  localparam logic [14:0] One = 15'h3c00, Infinity = 15'h7c00;

  typedef struct packed {
    logic       sign;
    logic [4:0] exponent;
    logic [9:0] fraction;
  } f16_t;

  // A term has 22 bits, and its biased exponent is the top one's. The anchor is the term with
  // the larger exponent, and the other moves right to meet it.
  typedef struct packed {
    logic       nan;
    logic       infinite;
    logic       sign;      // of the anchor, or of an infinite result
    logic       subtract;  // the other term has the other sign
    logic [5:0] exponent;  // of the anchor
  } anchor_t;

  typedef struct packed {
    anchor_t     anchor;
    logic        addend_is_anchor;
    logic [4:0]  distance;
    logic [21:0] product;
    logic [10:0] addend;
  } terms_t;

  // Three more bits lie below the anchor. The last also stands for all that was shifted past it.
  typedef struct packed {
    anchor_t     anchor;
    logic [26:0] sum;     // in two's complement, as if the anchor were positive
  } sum_t;

  typedef struct packed {
    logic        nan;
    logic        infinite;
    logic        sign;
    logic [5:0]  exponent;  // biased, less one
    logic [4:0]  shift;
    logic [26:0] sum;
  } measured_t;

  function automatic logic [10:0] significand_of(f16_t x);
    return {x.exponent != '0, x.fraction};
  endfunction

  function automatic logic [4:0] exponent_of(f16_t x);
    return x.exponent | 5'(x.exponent == '0);
  endfunction

  function automatic logic is_nan(f16_t x);
    return x.exponent == '1 && x.fraction != '0;
  endfunction

  function automatic terms_t multiply(f16_t a, f16_t b, f16_t c);
    logic zero_product = a[14:0] == '0 || b[14:0] == '0;
    logic infinite_product = a.exponent == '1 || b.exponent == '1;
    logic infinite_addend = c.exponent == '1;
    logic [6:0] product_exponent = 7'(exponent_of(a)) + 7'(exponent_of(b)) - 7'd14;
    logic [6:0] lead = product_exponent - 7'(exponent_of(c));
    logic [5:0] distance = lead[6] ? -lead[5:0] : lead[5:0];
    terms_t t;
    t.addend_is_anchor = !infinite_product && (infinite_addend || zero_product || lead[6]);
    t.anchor.subtract = a.sign ^ b.sign ^ c.sign;
    t.anchor.sign = t.addend_is_anchor ? c.sign : a.sign ^ b.sign;
    t.anchor.exponent = t.addend_is_anchor ? 6'(exponent_of(c)) : product_exponent[5:0];
    t.anchor.infinite = infinite_product || infinite_addend;
    t.anchor.nan = is_nan(a) || is_nan(b) || is_nan(c) ||
        infinite_product && (zero_product || infinite_addend && t.anchor.subtract);
    t.distance = distance[5] ? '1 : distance[4:0];
    t.product = significand_of(a) * significand_of(b);
    t.addend = significand_of(c);
    return t;
  endfunction

  // A sum is a * 1 + b, and a product is a * b + -0.
  function automatic terms_t terms_of(instruction_t instruction, f16_t a, f16_t b, f16_t c);
    a.sign ^= field_neg_a(instruction);
    b.sign ^= field_neg_b(instruction);
    c.sign ^= field_neg_c(instruction);
    if (field_op(instruction) == OpHadd2) {b, c} = {1'b0, One, b};
    if (field_op(instruction) == OpHmul2) c = 16'h8000;
    return multiply(a, b, c);
  endfunction

  function automatic sum_t add(terms_t t);
    logic [24:0] product = {t.product, 3'b0}, addend = {t.addend, 14'b0};
    logic [24:0] anchor = t.addend_is_anchor ? addend : product;
    logic [24:0] other = t.addend_is_anchor ? product : addend;
    logic sticky = (other & ~(25'h1ffffff << t.distance)) != '0;
    logic [26:0] aligned = {2'b0, other >> t.distance | 25'(sticky)};
    return {t.anchor, 27'(anchor) + (aligned ^ {27{t.anchor.subtract}}) + 27'(t.anchor.subtract)};
  endfunction

  // A negative sum is never negated. Its bits are inverted, which leaves it short by one last place,
  // as if endless ones followed, and the rounding makes that good.
  function automatic measured_t measure(sum_t x);
    logic negative = x.sum[26];
    logic [4:0] zeros = 5'(leading_zeros({x.sum[25:0] ^ {26{negative}}, negative, 5'h1f}));
    logic [6:0] spare = 7'(x.anchor.exponent) - 7'(zeros);  // negative for a subnormal
    logic cancelled = x.anchor.subtract && zeros == 5'd27;
    measured_t m;
    {m.nan, m.infinite, m.sum} = {x.anchor.nan, x.anchor.infinite, x.sum};
    m.sign = x.anchor.infinite ? x.anchor.sign : (x.anchor.sign ^ negative) && !cancelled;
    m.exponent = spare[5:0];
    m.shift = spare[6] ? x.anchor.exponent[4:0] : zeros;
    return m;
  endfunction

  function automatic f16_t round(measured_t m, logic saturate);
    logic negative = m.sum[26];
    logic [25:0] normalized = m.sum[25:0] << m.shift;
    logic [11:0] kept = normalized[25:14] ^ {12{negative}};  // the significand and a guard bit
    logic tie = normalized[14] && normalized[13:0] == '0;
    logic up = tie ? kept[1] : kept[0];
    logic [5:0] exponent = kept[11] ? m.exponent + 6'd1 : '0;
    logic [14:0] magnitude = {exponent[4:0], kept[10:1]} + 15'(up);
    logic infinite = m.infinite || exponent[5] || exponent[4:0] == '1;
    if (saturate && (m.nan || m.sign)) return '0;
    if (saturate && (infinite || exponent[4] || exponent[3:0] == '1)) return {1'b0, One};
    if (m.nan) return 16'(NanF16);
    return {m.sign, infinite ? Infinity : magnitude};
  endfunction

  logic [3:1] valid_q, saturate_q;
  terms_t [Halves-1:0] terms_q;
  sum_t [Halves-1:0] sum_q;
  measured_t [Halves-1:0] measured_q;

  always_ff @(posedge clk_i) begin
    valid_q <= rst_i ? '0 : {valid_q[2:1], valid_i};
    saturate_q <= {saturate_q[2:1], field_sat(instruction_i)};
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      for (int i = 0; i < Halves; i++) begin
        terms_q[i] <= terms_of(instruction_i, a_i[i/2][i%2*16+:16], b_i[i/2][i%2*16+:16],
                               c_i[i/2][i%2*16+:16]);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_q[1]) for (int i = 0; i < Halves; i++) sum_q[i] <= add(terms_q[i]);
  end

  always_ff @(posedge clk_i) begin
    if (valid_q[2]) for (int i = 0; i < Halves; i++) measured_q[i] <= measure(sum_q[i]);
  end

  always_ff @(posedge clk_i) begin
    if (valid_q[3]) begin
      for (int i = 0; i < Halves; i++)
        result_o[i/2][i%2*16+:16] <= round(measured_q[i], saturate_q[3]);
    end
  end
endmodule
