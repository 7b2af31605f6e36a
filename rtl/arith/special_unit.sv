// The instructions that are too rare to give every lane their hardware: bit counts, conversions,
// approximations and, on a narrow machine, FP16, each in a part of its own. It takes SpecialLanes
// threads a cycle, has four cycles of latency, and never stalls. Operands arrive not yet negated.
module special_unit
  import isa_pkg::*;
(
    input  logic                                  clk_i,
    input  logic                                  rst_i,
    input  logic                                  valid_i,
    input  instruction_t                          instruction_i,
    input  logic         [SpecialLanes-1:0][31:0] a_i,
    input  logic         [SpecialLanes-1:0][31:0] b_i,
    input  logic         [SpecialLanes-1:0][31:0] c_i,           // for a conversion, a's upper half
    output logic         [SpecialLanes-1:0][31:0] result_o,
    output logic         [SpecialLanes-1:0][31:0] result_high_o  // of a conversion to 64 bits
);
  typedef enum logic [1:0] {
    PartBits,
    PartConversion,
    PartApproximation,
    PartHalf
  } part_e;

  part_e part;
  part_e [4:1] part_q;  // by cycles since the instruction came
  logic [SpecialLanes-1:0][31:0] bits_result, conversion_result, approximation_result, half_result;

  always_comb begin
    case (field_op(instruction_i))
      OpCvt: part = PartConversion;
      OpApprox: part = PartApproximation;
      OpHadd2, OpHmul2, OpHfma2: part = PartHalf;
      default: part = PartBits;
    endcase
  end

  always_ff @(posedge clk_i) part_q <= {part_q[3:1], part};

  bits_unit bits (
      .valid_i (valid_i && part == PartBits),
      .result_o(bits_result),
      .*
  );

  conversion_unit conversion (
      .valid_i (valid_i && part == PartConversion),
      .a_high_i(c_i),
      .result_o(conversion_result),
      .*
  );

  approximation_unit approximation (
      .valid_i (valid_i && part == PartApproximation),
      .result_o(approximation_result),
      .*
  );

  if (heddle_pkg::Narrow) begin : gen_half
    half_unit half (
        .valid_i (valid_i && part == PartHalf),
        .result_o(half_result),
        .*
    );
  end else begin : gen_no_half
    assign half_result = 'x;
  end

  always_comb begin
    case (part_q[4])
      PartConversion: result_o = conversion_result;
      PartApproximation: result_o = approximation_result;
      PartHalf: result_o = half_result;
      default: result_o = bits_result;
    endcase
  end
endmodule
