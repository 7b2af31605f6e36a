// Atomic functions. Heddle performs each where its memory lies, so the three scopes are the same.
#pragma once
#include "integer_intrinsics.h"

#define __HEDDLE_SCOPES(Value, name, parameters, result)                                           \
  __HEDDLE_DEVICE Value name parameters { return result; }                                         \
  __HEDDLE_DEVICE Value name##_block parameters { return result; }                                 \
  __HEDDLE_DEVICE Value name##_system parameters { return result; }
#define __HEDDLE_ATOMIC(Value, name, builtin)                                                      \
  __HEDDLE_SCOPES(Value, name, (Value * address, Value value),                                     \
                  builtin(address, value, __ATOMIC_RELAXED))

namespace __heddle {
template <class Value>
__device__ __HEDDLE_INLINE Value compare_and_swap(Value *address, Value expected, Value value) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
} // namespace __heddle

#define __HEDDLE_INTEGER_ATOMICS(Value)                                                            \
  __HEDDLE_ATOMIC(Value, atomicMin, __atomic_fetch_min)                                            \
  __HEDDLE_ATOMIC(Value, atomicMax, __atomic_fetch_max)                                            \
  __HEDDLE_ATOMIC(Value, atomicAnd, __atomic_fetch_and)                                            \
  __HEDDLE_ATOMIC(Value, atomicOr, __atomic_fetch_or)                                              \
  __HEDDLE_ATOMIC(Value, atomicXor, __atomic_fetch_xor)
#define __HEDDLE_WORD_ATOMICS(Value)                                                               \
  __HEDDLE_INTEGER_ATOMICS(Value)                                                                  \
  __HEDDLE_ATOMIC(Value, atomicAdd, __atomic_fetch_add)                                            \
  __HEDDLE_ATOMIC(Value, atomicExch, __atomic_exchange_n)                                          \
  __HEDDLE_SCOPES(Value, atomicCAS, (Value * address, Value expected, Value value),                \
                  __heddle::compare_and_swap(address, expected, value))

__HEDDLE_WORD_ATOMICS(int)
__HEDDLE_WORD_ATOMICS(unsigned)
__HEDDLE_WORD_ATOMICS(unsigned long long)
__HEDDLE_INTEGER_ATOMICS(long long)

// CUDA has none for 64 bits, so programs define their own.
__HEDDLE_ATOMIC(int, atomicSub, __atomic_fetch_sub)
__HEDDLE_ATOMIC(unsigned, atomicSub, __atomic_fetch_sub)

__HEDDLE_SCOPES(float, atomicAdd, (float *address, float value),
                __nvvm_atom_add_gen_f(address, value))
__HEDDLE_SCOPES(double, atomicAdd, (double *address, double value),
                __nvvm_atom_add_gen_d(address, value))
__HEDDLE_SCOPES(float, atomicExch, (float *address, float value),
                __heddle::bit_cast<float>(atomicExch((int *)address,
                                                     __heddle::bit_cast<int>(value))))
__HEDDLE_SCOPES(unsigned, atomicInc, (unsigned *address, unsigned limit),
                __nvvm_atom_inc_gen_ui(address, limit))
__HEDDLE_SCOPES(unsigned, atomicDec, (unsigned *address, unsigned limit),
                __nvvm_atom_dec_gen_ui(address, limit))

// The compiler makes this a loop over the word that holds the value.
__HEDDLE_SCOPES(unsigned short, atomicCAS,
                (unsigned short *address, unsigned short expected, unsigned short value),
                __heddle::compare_and_swap(address, expected, value))
