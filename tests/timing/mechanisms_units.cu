// The arithmetic units. For each operation, in cycles for a warp's instruction:
//   latency    in a chain, each needing the one before
//   one_warp   from one warp with eight chains: the rate of a scheduler's unit
//   cost       from 16 warps with four chains: the rate of the SM
// A_with_B is the cost of one of each: the sum of their costs if they share a unit.
#include "measure.h"

using u64 = unsigned long long;
constexpr int Length = 128, Trips = 2, Warps = 16;

// An operation makes %0 from the last two results, %1 and %2, and a constant %3. Using both
// results, and four constants in turn, leaves ptxas nothing to fold.
#define OPERATION(Name, Type, reg, ptx)                                                            \
  struct Name {                                                                                    \
    Type last, before;                                                                             \
    __device__ void start(unsigned seed) { last = seed, before = seed * seed; }                    \
    __device__ void step(Type constant) {                                                          \
      Type next;                                                                                   \
      asm volatile("{" ptx "}" : "=" reg(next) : reg(last), reg(before), reg(constant));           \
      before = last, last = next;                                                                  \
    }                                                                                              \
    __device__ void finish() { keep(last); }                                                       \
  }
#define WORD(Name, ptx) OPERATION(Name, unsigned, "r", ptx)
#define PAIR(Name, ptx) OPERATION(Name, u64, "l", ptx)
#define HALVES ".reg .b32 low, high; mov.b64 {low, high}, %1;"

WORD(Fma32, "fma.rn.f32 %0, %1, %3, %3;");
WORD(Add32, "add.rn.f32 %0, %1, %2;");
WORD(Minimum32, "min.f32 %0, %1, %2;");
WORD(Add, "add.u32 %0, %1, %2;");
WORD(AddThree, ".reg .b32 t; add.u32 t, %1, %2; add.u32 %0, t, %3;");
WORD(Logic, "lop3.b32 %0, %1, %2, %3, 0x6a;");
WORD(Shift, "shf.l.wrap.b32 %0, %1, %2, %3;");
WORD(Permute, "prmt.b32 %0, %1, %2, %3;");
WORD(Select, ".reg .pred p; setp.lt.u32 p, %1, %3; selp.b32 %0, %2, %3, p;");
WORD(Multiply, "mad.lo.u32 %0, %1, %1, %3;");
WORD(MultiplyHigh, "mul.hi.u32 %0, %1, %3;");
WORD(Dot, "dp4a.u32.u32 %0, %1, %3, %3;");
WORD(Fma16, "fma.rn.f16x2 %0, %1, %3, %3;");
WORD(Add16, "add.rn.f16x2 %0, %1, %2;");
WORD(Exp2, "ex2.approx.ftz.f32 %0, %1;");
WORD(RootReciprocal, "rsqrt.approx.ftz.f32 %0, %1;");
WORD(Sine, "sin.approx.ftz.f32 %0, %1;");
WORD(Root, "sqrt.rn.f32 %0, %1;");
WORD(Divide, ".reg .b32 t; or.b32 t, %1, 3; div.u32 %0, %3, t;");
WORD(Popcount, "popc.b32 %0, %1;");
WORD(FindBit, "bfind.u32 %0, %1;");
WORD(Reverse, ".reg .b32 t; brev.b32 t, %1; add.u32 %0, t, %3;");
WORD(ToInteger, "cvt.rzi.s32.f32 %0, %1;");
WORD(ToFloat, "cvt.rn.f32.s32 %0, %1;");
WORD(ToHalf, ".reg .b16 h; cvt.rn.f16.f32 h, %1; mov.b32 %0, {h, h};");
WORD(FromHalf, ".reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h;");
WORD(Shuffle, "shfl.sync.bfly.b32 %0, %1, 1, 31, -1;");
WORD(Vote, ".reg .pred p; setp.lt.u32 p, %1, %3; vote.sync.ballot.b32 %0, p, -1;");
WORD(Match, "match.any.sync.b32 %0, %1, -1;");
PAIR(Add64, "add.u64 %0, %1, %2;");
PAIR(MultiplyWide, HALVES "mul.wide.u32 %0, low, high;");
PAIR(Fma64, "fma.rn.f64 %0, %1, %3, %3;");
PAIR(AddDouble, "add.rn.f64 %0, %1, %2;");
PAIR(ToDouble, HALVES "cvt.f64.f32 %0, high;");
PAIR(DivideDouble, "div.rn.f64 %0, %3, %1;");

struct Mma {
  unsigned sum[4];
  __device__ void start(unsigned seed) { sum[0] = sum[1] = sum[2] = sum[3] = seed; }
  __device__ void step(unsigned factor) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                 " {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
                 : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
                 : "r"(factor));
  }
  __device__ void finish() { keep(sum[0] ^ sum[1] ^ sum[2] ^ sum[3]); }
};

#define SUMS ".reg .b32 a, b, k; mov.b64 {a, b}, %1; cvt.u32.u64 k, %3; mma.sync.aligned."
PAIR(MmaHalves,
     SUMS "m16n8k8.row.col.f16.f16.f16.f16 {a,b}, {k,k}, {k}, {a,b}; mov.b64 %0, {a,b};");
PAIR(MmaBytes, SUMS "m8n8k16.row.col.s32.s8.s8.s32 {a,b}, {k}, {k}, {a,b}; mov.b64 %0, {a,b};");

// Division takes a slow path unless its operands are ordinary numbers.
struct DivideOrdinary : DivideDouble {
  __device__ void start(unsigned seed) { last = before = __double_as_longlong(seed); }
  __device__ void step(unsigned) { DivideDouble::step(__double_as_longlong(3.0)); }
};

struct Nothing {
  __device__ void start(unsigned) {}
  __device__ void step(unsigned) {}
  __device__ void finish() {}
};

template <class A, class B, int Chains, int Steps> __global__ void chains(unsigned seed) {
  A a[Chains];
  B b[Chains];
  u64 constants[4];
  seed += threadIdx.x;
  UNROLLED for (int i = 0; i < 4; i++) constants[i] = (seed ^ seed >> (i + 8)) * 0x100000003;
  UNROLLED for (int c = 0; c < Chains; c++) a[c].start(seed + c), b[c].start(seed - c - 1);
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      UNROLLED for (int c = 0; c < Chains; c++) {
        a[c].step(constants[step % 4]);
        b[c].step(constants[step % 4]);
      }
    }
  });
  UNROLLED for (int c = 0; c < Chains; c++) a[c].finish(), b[c].finish();
}

template <class A, class B, int Chains, int Count = Length> double each(int warps) {
  chains<A, B, Chains, Count / Chains><<<1, 32 * warps>>>(0x3fc00000);
  return cycles() / (Trips * Count * warps);
}

template <class Op, int Count = Length> void unit(const std::string &name) {
  FIGURE(name + "_latency", each<Op, Nothing, 1, Count>(1));
  FIGURE(name + "_one_warp", each<Op, Nothing, 8, Count>(1));
  FIGURE(name + "_cost", each<Op, Nothing, 4, Count>(Warps));
}

template <class A, class B> void together(const char *name) {
  FIGURE(name, each<A, B, 4, Length / 2>(Warps));
}

void measure() {
  unit<Fma32>("fp32_fma");
  unit<Add32>("fp32_add");
  unit<Minimum32>("fp32_minimum");
  unit<Add>("add");
  FIGURE("add_three_cost", each<AddThree, Nothing, 4>(Warps));
  unit<Add64>("add_64_bits");
  unit<Logic>("logic");
  unit<Shift>("shift");
  unit<Permute>("permute");
  unit<Select>("compare_and_select");
  unit<Multiply>("multiply");
  unit<MultiplyHigh>("multiply_high");
  unit<MultiplyWide>("multiply_wide");
  unit<Dot>("dp4a");
  unit<Fma16>("fp16_fma");
  unit<Add16>("fp16_add");
  unit<Fma64>("fp64_fma");
  unit<AddDouble>("fp64_add");
  unit<Exp2>("exp2");
  unit<RootReciprocal>("rsqrt");
  unit<Sine>("sine");
  unit<Popcount>("popcount");
  unit<FindBit>("find_bit");
  unit<Reverse>("reverse_and_add");
  unit<ToInteger>("fp32_to_integer");
  unit<ToFloat>("integer_to_fp32");
  FIGURE("fp32_to_fp16_and_permute_latency", each<ToHalf, Nothing, 1>(1));
  unit<FromHalf>("fp16_to_fp32");
  unit<ToDouble>("fp32_to_fp64");
  unit<Shuffle>("shuffle");
  unit<Vote>("compare_and_vote");
  unit<Mma>("mma");
  unit<MmaHalves>("mma_fp16_sums");
  unit<MmaBytes>("mma_bytes");
  unit<Match, 16>("match");
  unit<Root, 16>("fp32_sqrt");
  unit<Divide, 16>("integer_divide");
  unit<DivideOrdinary, 16>("fp64_divide");

  together<Logic, Fma32>("logic_with_fp32");
  together<Logic, Shift>("logic_with_shift");
  together<Logic, AddThree>("logic_with_add_three");
  together<Logic, Minimum32>("logic_with_fp32_minimum");
  together<Logic, Multiply>("logic_with_multiply");
  together<Logic, Fma64>("logic_with_fp64");
  together<Logic, ToFloat>("logic_with_integer_to_fp32");
  together<Logic, Vote>("logic_with_compare_and_vote");
  together<Multiply, Fma32>("multiply_with_fp32");
  together<Multiply, MultiplyWide>("multiply_with_multiply_wide");
  together<Multiply, Dot>("multiply_with_dp4a");
  together<Multiply, Fma16>("multiply_with_fp16");
  together<Multiply, Fma64>("multiply_with_fp64");
  together<MultiplyWide, Fma32>("multiply_wide_with_fp32");
  together<Mma, Fma32>("mma_with_fp32");
  together<Mma, Fma16>("mma_with_fp16");
  together<Mma, Fma64>("mma_with_fp64");
  together<Exp2, Popcount>("exp2_with_popcount");
  together<Exp2, FindBit>("exp2_with_find_bit");
  together<Exp2, ToInteger>("exp2_with_fp32_to_integer");
  together<Exp2, ToDouble>("exp2_with_fp32_to_fp64");
  together<Exp2, Shuffle>("exp2_with_shuffle");
}
