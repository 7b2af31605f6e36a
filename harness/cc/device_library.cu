// What device code needs where LLVM would call a C library or its own runtime. finish/libraries.c
// finds each function by its name, and links only those that a file uses.
#include <cuda_runtime.h>

#define DEFINE(Result, name) extern "C" __device__ Result __heddle_##name

// ---- Math, for its __builtin_ spellings ----

// `parameters` is a macro of the precision, as in math_standard.h.
#define MATH(name, parameters, ...)                                                                \
  DEFINE(auto, name##f) parameters(float) { return name(__VA_ARGS__); }                            \
  DEFINE(auto, name) parameters(double) { return name(__VA_ARGS__); }
#define MATH1(name) MATH(name, __HEDDLE_ONE, x)
#define MATH2(name) MATH(name, __HEDDLE_TWO, x, y)

template <class Real> static __device__ Real powi(Real x, int exponent) { return pow(x, exponent); }
template <class Real> static __device__ Real canonicalize(Real x) { return scalbn(x, 0); }
template <class Real> static __device__ Real nexttoward(Real x, double goal) {
  if (x == goal || isnan(goal)) return (Real)goal;
  return nextafter(x, (Real)(goal > x ? INFINITY : -INFINITY));
}
#define WITH_DOUBLE(Real) (Real x, double y)

// clang-format off
MATH1(acos) MATH1(acosh) MATH1(asin) MATH1(asinh) MATH1(atan) MATH1(atanh) MATH1(canonicalize)
MATH1(cbrt) MATH1(cos) MATH1(cosh) MATH1(erf) MATH1(erfc) MATH1(exp) MATH1(exp2) MATH1(exp10)
MATH1(expm1) MATH1(ilogb) MATH1(lgamma) MATH1(llrint) MATH1(llround) MATH1(log) MATH1(log2)
MATH1(log10) MATH1(log1p) MATH1(logb) MATH1(lrint) MATH1(lround) MATH1(round) MATH1(sin)
MATH1(sinh) MATH1(tan) MATH1(tanh) MATH1(tgamma)
MATH2(atan2) MATH2(fdim) MATH2(fmod) MATH2(hypot) MATH2(nextafter) MATH2(pow) MATH2(remainder)
MATH(frexp, __HEDDLE_GIVING_INT, x, exponent)
MATH(ldexp, __HEDDLE_WITH_INT, x, exponent)
MATH(modf, __HEDDLE_GIVING_REAL, x, whole)
MATH(nexttoward, WITH_DOUBLE, x, y)
MATH(powi, __HEDDLE_WITH_INT, x, exponent)
MATH(remquo, __HEDDLE_TWO_GIVING_INT, x, y, quotient)
MATH(scalbln, __HEDDLE_WITH_LONG, x, exponent)
MATH(scalbn, __HEDDLE_WITH_INT, x, exponent)
;
// clang-format on

// ---- Between floats and 128-bit integers ----

using Wide = unsigned __int128;
using Half = unsigned long long;

// The bits below the top 64 only decide the rounding, so one bit can stand for them all.
template <class Real> static __device__ Real from_unsigned(Wide x) {
  int extra = 64 - __clzll((Half)(x >> 64));
  Half top = (Half)(x >> extra);
  return ldexp((Real)(top | ((Wide)top << extra != x)), extra);
}

template <class Real> static __device__ Real from_signed(__int128 x) {
  return x < 0 ? -from_unsigned<Real>(-(Wide)x) : from_unsigned<Real>(x);
}

// As the GPU's own conversions do, these two give the nearest value to one that is out of range.
static __device__ Wide to_unsigned(double x) {
  if (!(x > 0)) return 0;
  if (x >= 0x1p128) return ~(Wide)0;
  Half high = (Half)(x * 0x1p-64);
  return (Wide)high << 64 | (Half)(x - (double)high * 0x1p64);
}

static __device__ __int128 to_signed(double x) {
  const Wide sign_bit = (Wide)1 << 127;
  if (fabs(x) >= 0x1p127) return x < 0 ? sign_bit : sign_bit - 1;
  return x < 0 ? -to_unsigned(-x) : to_unsigned(x);
}

#define CONVERSIONS(Real, suffix)                                                                  \
  DEFINE(Real, from_unsigned##suffix)(Wide x) { return from_unsigned<Real>(x); }                   \
  DEFINE(Real, from_signed##suffix)(__int128 x) { return from_signed<Real>(x); }                   \
  DEFINE(Wide, to_unsigned##suffix)(Real x) { return to_unsigned(x); }                             \
  DEFINE(__int128, to_signed##suffix)(Real x) { return to_signed(x); }
CONVERSIONS(float, f)
CONVERSIONS(double, )

// ---- Text and bytes, which C++'s library reaches through __builtin_ spellings ----

DEFINE(size_t, strlen)(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

DEFINE(int, memcmp)(const unsigned char *a, const unsigned char *b, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

DEFINE(const void *, memchr)(const unsigned char *bytes, int wanted, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (bytes[i] == (unsigned char)wanted) return bytes + i;
  return nullptr;
}

// ---- The runtime's calls ----

DEFINE(cudaError_t, cudaMalloc)(void **pointer, size_t bytes) {
  if (!bytes) return cudaErrorInvalidValue;
  *pointer = malloc(bytes);
  return *pointer ? cudaSuccess : cudaErrorMemoryAllocation;
}

DEFINE(cudaError_t, cudaFree)(void *pointer) { return free(pointer), cudaSuccess; }
DEFINE(cudaError_t, cudaGetDevice)(int *device) { return *device = 0, cudaSuccess; }
DEFINE(cudaError_t, cudaGetDeviceCount)(int *count) { return *count = 1, cudaSuccess; }
DEFINE(cudaError_t, cudaRuntimeGetVersion)(int *version) {
  return *version = CUDART_VERSION, cudaSuccess;
}

// The body of every other.
DEFINE(void, refuse)(const char *call) {
  __assertfail("Heddle does not support this call in device code", "cuda_runtime_api.h", 0, call,
               1);
}
