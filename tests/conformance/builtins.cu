// Each __builtin_ spelling of a math function must give what the function of that name gives.
#include <complex>
#include <cstdio>
#include <string_view>

#define SAME(name, ...)                                                                            \
  if (!(__builtin_##name(__VA_ARGS__) == name(__VA_ARGS__))) printf(#name " differs\n");           \
  checked++;
#define BOTH(name, ...)                                                                            \
  {                                                                                                \
    double x = wide, y = 0.3, out;                                                                 \
    SAME(name, __VA_ARGS__)                                                                        \
  }                                                                                                \
  {                                                                                                \
    float x = wide, y = 0.3f, out;                                                                 \
    SAME(name##f, __VA_ARGS__)                                                                     \
  }
#define ONE(name) BOTH(name, x)
#define TWO(name) BOTH(name, x, y)

typedef float Floats __attribute__((ext_vector_type(2)));

__global__ void spellings(double wide, int three, const char *text) {
  int checked = 0, exponent;
  // clang-format off
  ONE(acos) BOTH(acosh, x + 1) ONE(asin) ONE(asinh) ONE(atan) ONE(atanh) ONE(cbrt) ONE(ceil)
  ONE(cos) ONE(cosh) ONE(erf) ONE(erfc) ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(fabs)
  ONE(floor) ONE(ilogb) ONE(lgamma) ONE(llrint) ONE(llround) ONE(log) ONE(log2) ONE(log10)
  ONE(log1p) ONE(logb) ONE(lrint) ONE(lround) ONE(nearbyint) ONE(rint) ONE(round) ONE(sin)
  ONE(sinh) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tgamma) ONE(trunc)
  TWO(atan2) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) BOTH(fmod, x * 0x1p70f, y) TWO(hypot)
  TWO(nextafter) TWO(pow) TWO(remainder) BOTH(fma, x, y, x) BOTH(frexp, x * 8, &exponent)
  BOTH(ldexp, x, three) BOTH(modf, x, &out) BOTH(remquo, x, y, &exponent) BOTH(scalbn, x, three)
  BOTH(scalbln, x, three)
      // clang-format on
      __builtin_frexpf(wide * 8, &exponent);
  Floats sines = __builtin_elementwise_sin(Floats{(float)wide, 1});
  printf("%d spellings; %d %.4f %.4f %.4f %.4f %.4f %.4f %a\n", checked, exponent, sines.x, sines.y,
         __builtin_powi(wide, three), (double)__builtin_expl(wide), (double)__builtin_erfl(wide),
         __builtin_canonicalize(wide), __builtin_nexttowardf(wide, 1));
  printf("%.4f %d %d\n", std::exp(std::complex<float>(wide, 1)).real(),
         (int)std::string_view(three ? "heddle" : text).find('d', three),
         std::string_view(three ? "ab" : text) < std::string_view(three > 1 ? "ac" : text));
}

int main() {
  spellings<<<1, 1>>>(0.75, 3, nullptr);
  return cudaDeviceSynchronize();
}
