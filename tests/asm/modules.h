// What the assembler's suites share: cmocka, and ways to make and compare modules.
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "asm/assembler.h"
#include "asm/base/array.h"
#include "asm/disassembler.h"

// It has something of everything that a module can hold, and names that need quotes.
static const char EVERYTHING[] = ".global u32 counter = 7\n"
                                 ".global u64 \"r1\"[40] managed\n"
                                 ".constant f32 table[64] = 1, 2.5,\n"
                                 "    -0.0\n"
                                 ".data constant 200 = 9, 0\n"
                                 ".pointer global 8 = constant 4\n"
                                 ".kernel first\n"
                                 ".param u8 flag, f32 *x, f64 scale, bytes \"counter\"[12] at 64\n"
                                 ".shared f32 tile[33]\n"
                                 ".local u32 scratch[3]\n"
                                 ".max_threads 128\n"
                                 ".needs stack, heap\n"
                                 "again: \"$L 1\":\n"
                                 "    ld.global r0, [x + r1*4]\n"
                                 "    dmul r2, r2, scale\n"
                                 "    dadd r2, r2, 0.1\n"
                                 "    call r4, helper\n"
                                 ".Lhidden: @p0 bra .Lhidden\n"
                                 "    @p1 bra wide(again)\n"
                                 "    .word 0x7f\n"
                                 "    exit\n"
                                 ".end\n"
                                 ".func helper\n"
                                 "inner: ffma r0, r0, r1, 3.25\n"
                                 "    bra r4\n"
                                 ".end\n"
                                 ".kernel \"_Z3<\\\"\\xc3\\xa9>\"\n"
                                 ".param u64 address\n"
                                 ".registers 20\n"
                                 ".units tensor\n"
                                 ".narrowed 0\n"
                                 ".needs print_buffer\n"
                                 ".files \"a b.cu\", \"c\\\\d.h\"\n"
                                 ".loc 1, 12\n"
                                 "\"twice\": nop\n"
                                 ".loc 5, 0\n"
                                 "\"twice\": exit\n"
                                 "last:\n"
                                 ".end\n";

static inline struct module must_assemble(const char *text) {
  struct module module;
  struct diagnostic diagnostic;
  if (!assemble("test.s", text, strlen(text), &module, &diagnostic))
    fail_msg("%s", diagnostic.text);
  return module;
}

static inline char *must_disassemble(const struct module *module) {
  char *text = NULL;
  size_t size;
  struct diagnostic diagnostic;
  FILE *stream = open_memstream(&text, &size);
  assert_true(disassemble(module, stream, &diagnostic));
  assert_int_equal(fclose(stream), 0);
  return text;
}

static inline void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("\"%s\" is not in:\n%s", part, text);
}

#define ASSERT_SAME_ARRAY(a, b, items, count)                                                      \
  do {                                                                                             \
    assert_int_equal((a)->count, (b)->count);                                                      \
    assert_memory_equal((a)->items, (b)->items, (a)->count * sizeof *(a)->items);                  \
  } while (0)

static inline void assert_same_kernel(const struct kernel *a, const struct kernel *b) {
  assert_string_equal(a->name, b->name);
  ASSERT_SAME_ARRAY(a, b, code, code_length);
  ASSERT_SAME_ARRAY(a, b, literals, literal_count);
  ASSERT_SAME_ARRAY(a, b, narrowed, narrowed_count);
  ASSERT_SAME_ARRAY(a, b, lines, line_count);
  assert_int_equal(a->registers, b->registers);
  assert_int_equal(a->shared_bytes, b->shared_bytes);
  assert_int_equal(a->local_bytes, b->local_bytes);
  assert_int_equal(a->max_block_threads, b->max_block_threads);
  assert_int_equal(a->units, b->units);
  assert_true(a->needs_stack == b->needs_stack && a->needs_heap == b->needs_heap &&
              a->needs_print_buffer == b->needs_print_buffer);
  assert_int_equal(a->parameter_count, b->parameter_count);
  for (size_t i = 0; i < a->parameter_count; i++) {
    const struct parameter *p = &a->parameters[i];
    const struct parameter *q = &b->parameters[i];
    assert_string_equal(p->name, q->name);
    assert_true(p->type == q->type && p->is_pointer == q->is_pointer && p->offset == q->offset &&
                p->size == q->size);
  }
  assert_int_equal(a->file_count, b->file_count);
  for (size_t i = 0; i < a->file_count; i++) assert_string_equal(a->files[i], b->files[i]);
  assert_int_equal(a->label_count, b->label_count);
  for (size_t i = 0; i < a->label_count; i++) {
    assert_string_equal(a->labels[i].name, b->labels[i].name);
    assert_int_equal(a->labels[i].pc, b->labels[i].pc);
  }
}

static inline void assert_same_module(const struct module *a, const struct module *b) {
  assert_int_equal(a->kernel_count, b->kernel_count);
  for (size_t i = 0; i < a->kernel_count; i++) assert_same_kernel(&a->kernels[i], &b->kernels[i]);
  for (size_t i = 0; i < SEGMENT_COUNT; i++) {
    assert_int_equal(a->segments[i].size, b->segments[i].size);
    ASSERT_SAME_ARRAY(&a->segments[i], &b->segments[i], initial, initial_size);
  }
  ASSERT_SAME_ARRAY(a, b, relocations, relocation_count);
  assert_int_equal(a->variable_count, b->variable_count);
  for (size_t i = 0; i < a->variable_count; i++) {
    const struct variable *v = &a->variables[i];
    const struct variable *w = &b->variables[i];
    assert_string_equal(v->name, w->name);
    assert_true(v->segment == w->segment && v->offset == w->offset && v->size == w->size &&
                v->managed == w->managed);
  }
}
