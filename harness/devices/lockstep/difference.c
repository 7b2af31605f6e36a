// Describes a difference between the RTL and the model.
#include <inttypes.h>
#include <stdarg.h>

#include "asm/disassembler.h"
#include "harness/devices/lockstep/checker.h"
#include "harness/model/decode.h"

enum { TEXT_BYTES = 1024 };

#define FORMAT_ARGUMENTS(text, format)                                                             \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  vsnprintf(text, sizeof(text), format, arguments);                                                \
  va_end(arguments)

bool differ(struct checker *checker, const char *format, ...) {
  char text[TEXT_BYTES];
  FORMAT_ARGUMENTS(text, format);
  return diagnose(checker->diagnostic,
                  "lockstep: the RTL and the model differ at cycle %" PRIu64 "\n  %s",
                  checker->cycle, text);
}

bool differ_in_warp(struct checker *checker, const struct warp *warp, const char *format, ...) {
  char text[TEXT_BYTES];
  FORMAT_ARGUMENTS(text, format);
  if (!warp->block) return differ(checker, "in a warp slot that was never used\n  %s", text);
  const uint32_t *place = warp->block->place;
  return differ(checker, "in SM %u, warp slot %u: warp %u of block (%u,%u,%u)\n  %s",
                warp->sm->number, warp->slot, warp->index, place[0], place[1], place[2], text);
}

bool differ_at(struct checker *checker, const struct warp *warp, uint32_t pc, const char *format,
               ...) {
  char text[TEXT_BYTES], instruction[DISASSEMBLY_BYTES] = "outside the kernel";
  FORMAT_ARGUMENTS(text, format);
  if (pc < checker->model->code_length)
    disassemble_instruction(fetch_word(checker->model, pc), NULL, instruction, sizeof instruction);
  return differ_in_warp(checker, warp, "at instruction %u: %s\n  %s", pc, instruction, text);
}

bool differ_in_value(struct checker *checker, const struct flight *flight, unsigned lane,
                     uint64_t in_rtl, uint64_t in_model, const char *what, ...) {
  char text[TEXT_BYTES];
  FORMAT_ARGUMENTS(text, what);
  return differ_at(checker, flight->is.warp, flight->is.pc,
                   "lane %u, %s: the RTL has 0x%08" PRIx64 ", the model 0x%08" PRIx64, lane, text,
                   in_rtl, in_model);
}

bool out_of_memory(struct checker *checker) {
  return diagnose(checker->diagnostic, "the host has no memory left for lockstep");
}
