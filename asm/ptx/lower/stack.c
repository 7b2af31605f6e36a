// alloca, stacksave and stackrestore. What they allocate lies below the function's frame, and a
// variable holds its lowest address. Each inlined call has its own copy of that variable, so its
// allocations end when it returns.
#include "asm/ptx/lower/lower.h"

// The frame's size is known only once values have been spilled, so the entry supplies this.
static struct operand frame_bottom(struct function *function) {
  struct block *first = function->blocks.at[0];
  struct instruction *entry = first->first;
  if (!entry || entry->op != IR_ENTRY)
    entry = ir_insert_blank(&(struct builder){function, first, .before = entry}, IR_ENTRY,
                            CALL_REGISTERS, 0);
  if (!entry->results[FRAME_BOTTOM_REGISTER].kind)
    ir_define(function, entry, FRAME_BOTTOM_REGISTER, false);
  return entry->results[FRAME_BOTTOM_REGISTER];
}

void open_stack(struct lowering *lowering, const struct body *body) {
  struct instance *instance = lowering->instance;
  struct function *function = lowering->builder.function;
  if (instance->caller) instance->stack_top = instance->caller->stack_top;
  if (!body->uses_stack) return;
  struct operand top = instance->stack_top.kind ? instance->stack_top : frame_bottom(function);
  instance->stack_top = ir_new_value(function, false);
  assign_variables(&lowering->builder, &instance->stack_top, &top, 1);
  lowering->translation->kernel->needs_stack = true;
}

static void store_at(struct builder *builder, struct operand address, struct operand word) {
  emit_store(builder, (struct address){ISA_SPACE_LOCAL, wide_of(address), 0}, PLAIN, &word);
}

struct operand stack_for_callee(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  if (!lowering->instance->stack_top.kind) return UNDEFINED;
  struct operand pointer =
      with_number(builder, ISA_OP_ISUB, lowering->instance->stack_top, ISA_LOCAL_GRANULE);
  store_at(builder, pointer, ir_frame_base(builder->function));
  return pointer;
}

// A size that does not fit could wrap round to memory in use, so it faults at once, with a store
// just beyond the stack.
static void check_room(struct lowering *lowering, struct wide size) {
  struct builder *builder = &lowering->builder;
  struct block *overflow = ir_new_block(builder->function);
  struct block *fits = ir_new_block(builder->function);
  ir_branch(builder,
            wide_compare(builder, ISA_COMPARE_LE, size, wide_of(lowering->instance->stack_top), U64,
                         false),
            fits, overflow);
  builder->block = overflow;
  store_at(builder, immediate(-(uint32_t)sizeof(uint32_t)), immediate(0));
  start_block(lowering, fits);
}

static void lower_alloca(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  const struct operand *top = &lowering->instance->stack_top;
  struct type type = take_type(lowering, 1 << TYPE_UNSIGNED, 32 | 64);
  struct wide size = source_at(lowering, 1, type);
  struct operand alignment = has_argument(lowering, 2) ? word_at(lowering, 2) : immediate(0);
  if (!is_immediate(alignment) ||
      alignment.number & (alignment.number - 1)) // clang gives 0 for any
    refuse_statement(lowering, "the alignment must be a power of two");
  check_room(lowering, size);
  struct operand start =
      with_number(builder, ISA_OP_AND, binary(builder, ISA_OP_ISUB, *top, size.low),
                  -larger(alignment.number, ISA_LOCAL_GRANULE));
  assign_variables(builder, top, &start, 1);
  set_result(lowering, type, wide_of(start));
}

static void lower_save(struct lowering *lowering) {
  struct type type = take_type(lowering, 1 << TYPE_UNSIGNED, 32 | 64);
  set_result(lowering, type, wide_of(lowering->instance->stack_top));
}

static void lower_restore(struct lowering *lowering) {
  struct operand top = source_at(lowering, 0, take_type(lowering, 1 << TYPE_UNSIGNED, 32 | 64)).low;
  assign_variables(&lowering->builder, &lowering->instance->stack_top, &top, 1);
}

const struct rule stack_rules[] = {
    {"alloca", lower_alloca}, {"stacksave", lower_save}, {"stackrestore", lower_restore}, {0}};
