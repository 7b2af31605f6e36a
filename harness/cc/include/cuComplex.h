// Complex numbers as pairs of floats or doubles. For C and C++.
#pragma once
#include <math.h>

#include "vector_functions.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// Division scales its operands first, so that the square of the divisor cannot overflow.
#define __HEDDLE_COMPLEX(Complex, Real, f)                                                         \
  __HEDDLE_MAKE(Complex, (Real real, Real imaginary), real, imaginary)                             \
  __HEDDLE_ANYWHERE Real cuCreal##f(Complex a) { return a.x; }                                     \
  __HEDDLE_ANYWHERE Real cuCimag##f(Complex a) { return a.y; }                                     \
  __HEDDLE_ANYWHERE Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                       \
  __HEDDLE_ANYWHERE Complex cuConj##f(Complex a) { return make_##Complex(a.x, -a.y); }             \
  __HEDDLE_ANYWHERE Complex cuCadd##f(Complex a, Complex b) {                                      \
    return make_##Complex(a.x + b.x, a.y + b.y);                                                   \
  }                                                                                                \
  __HEDDLE_ANYWHERE Complex cuCsub##f(Complex a, Complex b) {                                      \
    return make_##Complex(a.x - b.x, a.y - b.y);                                                   \
  }                                                                                                \
  __HEDDLE_ANYWHERE Complex cuCmul##f(Complex a, Complex b) {                                      \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                           \
  }                                                                                                \
  __HEDDLE_ANYWHERE Complex cuCfma##f(Complex a, Complex b, Complex c) {                           \
    return cuCadd##f(cuCmul##f(a, b), c);                                                          \
  }                                                                                                \
  __HEDDLE_ANYWHERE Complex cuCdiv##f(Complex a, Complex b) {                                      \
    Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                \
    Complex divisor = make_##Complex(b.x * scale, b.y * scale);                                    \
    Complex product = cuCmul##f(make_##Complex(a.x * scale, a.y * scale), cuConj##f(divisor));     \
    Real square = divisor.x * divisor.x + divisor.y * divisor.y;                                   \
    return make_##Complex(product.x / square, product.y / square);                                 \
  }
__HEDDLE_COMPLEX(cuFloatComplex, float, f)
__HEDDLE_COMPLEX(cuDoubleComplex, double, )
__HEDDLE_MAKE(cuComplex, (float real, float imaginary), real, imaginary)

__HEDDLE_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_double2(a.x, a.y);
}
__HEDDLE_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}
