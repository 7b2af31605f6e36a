// The FP32 adder of the atomic unit, which rounds to nearest even. One sum a cycle; the sum is ready
// three cycles after its operands, behind the logic that rounds it.
module atomic_adder
  import isa_pkg::*;
  import float_pkg::*;
#(
    parameter type label_t = logic  // what travels with a sum
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic flush_subnormals_i,  // holds while a sum is on its way
    input  logic valid_i,
    input  label_t tag_i,
    input  f32_t a_i,
    input  f32_t b_i,
    output logic valid_o,
    output label_t tag_o,
    output f32_t sum_o
);
  // What each stage hands on unchanged.
  typedef struct packed {
    label_t label;
    logic   nan;
    logic   infinite;
    logic   sign;
  } facts_t;

  logic ordered_q, added_q, subtract_q;
  facts_t ordered_facts_q, added_facts_q, facts_q;
  logic [7:0] ordered_exponent_q, added_exponent_q;
  logic [8:0] exponent_q;
  logic [4:0] distance_q;
  logic [23:0] larger_q, smaller_q;
  logic [27:0] total_q, normal_q;  // a carry, 24 bits, and guard, round and sticky bits

  always_ff @(posedge clk_i) begin
    ordered_q <= valid_i && !rst_i;
    added_q   <= ordered_q && !rst_i;
    valid_o   <= added_q && !rst_i;

    if (valid_i) begin : order
      automatic logic swap = a_i[30:0] < b_i[30:0];
      automatic f32_t x = swap ? b_i : a_i;
      automatic f32_t y = swap ? a_i : b_i;
      automatic logic [7:0] distance = f32_exponent(x) - f32_exponent(y);
      automatic logic subtract = x.sign != y.sign;
      automatic logic cancels = a_i[30:0] == b_i[30:0] || (flush_subnormals_i && x.exponent == '0);
      subtract_q <= subtract;
      ordered_facts_q <= '{
          label: tag_i,
          nan: f32_is_nan(x) || (f32_is_infinite(y) && subtract),
          infinite: f32_is_infinite(x),
          sign: x.sign && !(subtract && cancels)
      };
      ordered_exponent_q <= f32_exponent(x);
      distance_q <= distance > 31 ? 5'd31 : 5'(distance);
      larger_q <= f32_significand(flush_subnormals_i ? f32_flushed(x) : x);
      smaller_q <= f32_significand(flush_subnormals_i ? f32_flushed(y) : y);
    end

    if (ordered_q) begin : add
      automatic logic [26:0] smaller = {smaller_q, 3'b0};
      automatic logic sticky = (smaller & ~({27{1'b1}} << distance_q)) != '0;
      automatic logic [27:0] aligned = {1'b0, smaller >> distance_q} | 28'(sticky);
      total_q <= {1'b0, larger_q, 3'b0} + (aligned ^ {28{subtract_q}}) + 28'(subtract_q);
      added_exponent_q <= ordered_exponent_q;
      added_facts_q <= ordered_facts_q;
    end

    if (added_q) begin : normalise
      automatic logic [7:0] zeros = 8'(leading_zeros({total_q, 4'hf}));
      automatic logic [7:0] shift = zeros < added_exponent_q ? zeros : added_exponent_q;
      normal_q <= total_q << 5'(shift);
      exponent_q <= 9'(added_exponent_q) + 9'd1 - 9'(shift);
      facts_q <= added_facts_q;
    end
  end

  assign tag_o = facts_q.label;

  always_comb begin : round
    sum_o = 'x;
    if (valid_o) begin
      if (facts_q.nan) sum_o = NanF32;
      else if (facts_q.infinite) sum_o = {facts_q.sign, 8'hff, 23'b0};
      else if (flush_subnormals_i && !normal_q[27]) sum_o = {facts_q.sign, 31'b0};
      else
        sum_o = f32_rounded(
            RoundRn, facts_q.sign, exponent_q, normal_q[27:4], normal_q[3], normal_q[2:0] != '0
        );
    end
  end
endmodule
