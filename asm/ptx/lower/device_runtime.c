// The two special registers of device_runtime.ptx.
#include "asm/ptx/device_runtime.h"
#include "asm/ptx/lower/lower.h"

struct wide launch_buffer_pointer(struct lowering *lowering) {
  const struct text_unit *unit = lowering->instance->symbol->definition->unit;
  const struct symbol *variable = names_find(&lowering->translation->program->names, unit->scope,
                                             text_of(LAUNCH_BUFFER_VARIABLE));
  if (!unit->is_library || !variable)
    refuse_statement(lowering, "only the device runtime may read %%heddle_launch_buffer");
  check_usable(&lowering->translation->workspace, variable);
  lowering->translation->kernel->needs_launch_buffer = true;
  struct address address = {ISA_SPACE_GLOBAL, address_of_symbol(lowering, variable), 0};
  return wide_at(
      emit_load(&lowering->builder, address, (struct modifiers){.size = ISA_SIZE_B64})->results);
}

// The word lies in the kernel's own frame, which every function can find at the end of local
// memory.
struct operand last_error_address(struct lowering *lowering) {
  struct function *kernel = lowering->translation->functions.at[0];
  if (!lowering->last_error_distance) {
    const uint32_t distance = lowering->last_error_distance = ir_reserve_frame(kernel, 4, 4);
    struct builder start = ir_before(kernel, kernel->blocks.at[0]->last);
    struct operand word = with_number(&start, ISA_OP_IADD, ir_frame_base(kernel), -distance);
    const struct operand zero = immediate(0);
    emit_store(&start, (struct address){ISA_SPACE_LOCAL, wide_of(word), 0}, PLAIN, &zero);
  }
  return with_number(&lowering->builder, ISA_OP_IADD, ir_frame_base(kernel),
                     -lowering->last_error_distance);
}
