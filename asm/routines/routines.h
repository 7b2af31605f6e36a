// Rare operations, as routines in Heddle assembly that are appended to a kernel's code.
//
// Operands go in r0 upward and results come back in r0 upward, a 64-bit value in an aligned pair.
// The caller runs `call r6, entry`. A routine uses no memory, stack or literal, and threads that
// enter it together leave it together.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "asm/base/diagnostic.h"
#include "asm/module.h"
#include "isa/isa.h"

enum { ROUTINE_LINK_REGISTER = 6, ROUTINE_MODE_REGISTER = 7 };

enum routine_operation {
  // These give the quotient and then the remainder. Division by zero gives all ones for both.
  ROUTINE_DIVIDE_U32,
  ROUTINE_DIVIDE_S32,
  ROUTINE_DIVIDE_U64,
  ROUTINE_DIVIDE_S64,
  // These round as IEEE 754 asks. Only the FP32 ones can flush subnormals.
  ROUTINE_DIV_F32,
  ROUTINE_RCP_F32,
  ROUTINE_SQRT_F32,
  ROUTINE_DIV_F64,
  ROUTINE_RCP_F64,
  ROUTINE_SQRT_F64,
  ROUTINE_ADD_F64,
  ROUTINE_MUL_F64,
  ROUTINE_FMA_F64,
  // These approximate, and ignore the rounding.
  ROUTINE_RCP_APPROX_F64,   // PTX's rcp.approx.ftz.f64
  ROUTINE_RSQRT_APPROX_F64, // with ftz, PTX's coarse form; without, to the last place or two
  ROUTINE_TANH_APPROX_F32,
  ROUTINE_OPERATION_COUNT
};

struct routine {
  const char *name;
  unsigned registers;  // it may overwrite r0 to r(registers - 1), the link and the mode among them
  unsigned predicates; // and p0 to p(predicates - 1)
  bool takes_mode;     // the caller puts routine_mode() in ROUTINE_MODE_REGISTER
};

static inline uint32_t routine_mode(enum isa_round round, bool ftz) {
  return (uint32_t)round | (uint32_t)ftz << 2;
}

// The quickest routine that does the operation. Never NULL.
const struct routine *routine_choose(enum routine_operation operation, enum isa_round round,
                                     bool ftz, bool has_double_unit);

// Appends the routine and those that it needs to the kernel's code, unless the kernel's labels show
// them there already, and gives its first instruction. Raises the kernel's registers and units.
bool routine_append(struct kernel *kernel, const struct routine *routine, uint32_t *entry,
                    struct diagnostic *diagnostic);
