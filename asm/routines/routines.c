#include "asm/routines/routines.h"

#include <pthread.h>
#include <string.h>

#include "asm/base/array.h"
#include "asm/functions.h"

#define EMBED(name)                                                                                \
  extern const char routines_##name[] __attribute__((visibility("hidden")));                       \
  __asm__(".pushsection .rodata\nroutines_" #name ": .incbin \"asm/routines/" #name ".s\"\n"       \
          ".byte 0\n.popsection")

EMBED(integer);
EMBED(f32);
EMBED(f64_arithmetic);
EMBED(f64_division);
EMBED(f64_newton);

// A file may call the routines of those before it.
static const struct source {
  const char *path, *text;
} sources[] = {
    {"asm/routines/integer.s", routines_integer},
    {"asm/routines/f32.s", routines_f32},
    {"asm/routines/f64_arithmetic.s", routines_f64_arithmetic},
    {"asm/routines/f64_division.s", routines_f64_division},
    {"asm/routines/f64_newton.s", routines_f64_newton},
};

static const struct choice {
  struct routine general;
  struct routine nearest; // quicker where it exists, for rounding to the nearest alone
  bool nearest_needs_double_unit;
} choices[ROUTINE_OPERATION_COUNT] = {
    [ROUTINE_DIVIDE_U32] = {.general = {"__divide_u32", 7, 1, false}},
    [ROUTINE_DIVIDE_S32] = {.general = {"__divide_s32", 8, 3, false}},
    [ROUTINE_DIVIDE_U64] = {.general = {"__divide_u64", 11, 1, false}},
    [ROUTINE_DIVIDE_S64] = {.general = {"__divide_s64", 11, 4, false}},
    [ROUTINE_DIV_F32] = {{"__div_f32", 8, 2, true}, {"__div_nearest_f32", 8, 2, true}, false},
    [ROUTINE_RCP_F32] = {{"__rcp_f32", 8, 2, true}, {"__rcp_nearest_f32", 8, 2, true}, false},
    [ROUTINE_SQRT_F32] = {{"__sqrt_f32", 8, 2, true}, {"__sqrt_nearest_f32", 8, 2, true}, false},
    [ROUTINE_DIV_F64] = {{"__div_f64", 14, 3, true}, {"__div_nearest_f64", 14, 3, true}, true},
    [ROUTINE_RCP_F64] = {{"__rcp_f64", 14, 3, true}, {"__rcp_nearest_f64", 14, 3, true}, true},
    [ROUTINE_SQRT_F64] = {{"__sqrt_f64", 13, 3, true}, {"__sqrt_nearest_f64", 13, 3, true}, true},
    [ROUTINE_ADD_F64] = {.general = {"__add_f64", 16, 3, true}},
    [ROUTINE_MUL_F64] = {.general = {"__mul_f64", 16, 3, true}},
    [ROUTINE_FMA_F64] = {.general = {"__fma_f64", 16, 3, true}},
    [ROUTINE_RCP_APPROX_F64] = {.general = {"__rcp_coarse_f64", 7, 1, false}},
    [ROUTINE_RSQRT_APPROX_F64] = {{"__rsqrt_f64", 14, 3, false},
                                  {"__rsqrt_newton_f64", 14, 3, false},
                                  true},
    [ROUTINE_TANH_APPROX_F32] = {.general = {"__tanh_approx_f32", 7, 2, false}},
};

static const struct routine coarse_rsqrt = {"__rsqrt_coarse_f64", 7, 1, false};

const struct routine *routine_choose(enum routine_operation operation, enum isa_round round,
                                     bool ftz, bool has_double_unit) {
  if (operation == ROUTINE_RSQRT_APPROX_F64 && ftz) return &coarse_rsqrt;
  const struct choice *choice = &choices[operation];
  bool can_run = choice->nearest.name && (has_double_unit || !choice->nearest_needs_double_unit);
  return can_run && round == ISA_ROUND_RN ? &choice->nearest : &choice->general;
}

// Assembled at first use, and kept for the life of the process.
static struct {
  pthread_once_t once;
  bool assembled;
  struct function_library library;
  struct diagnostic failure;
} routines = {.once = PTHREAD_ONCE_INIT};

static void assemble_routines(void) {
  routines.assembled = true;
  for (size_t i = 0; i < COUNT_OF(sources) && routines.assembled; i++)
    routines.assembled =
        assemble_functions(sources[i].path, sources[i].text, strlen(sources[i].text),
                           &routines.library, &routines.failure);
}

bool routine_append(struct kernel *kernel, const struct routine *routine, uint32_t *entry,
                    struct diagnostic *diagnostic) {
  pthread_once(&routines.once, assemble_routines);
  if (!routines.assembled) return diagnose(diagnostic, "%s", routines.failure.text);
  const struct function *function = function_library_find(&routines.library, routine->name);
  if (!function) return diagnose(diagnostic, "there is no routine named %s", routine->name);
  return kernel_link_function(kernel, &routines.library, function, entry, diagnostic);
}
