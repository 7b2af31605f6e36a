// Atomics. Those that the hardware lacks are loops around its compare-and-swap.
#include "asm/ptx/lower/lower.h"

struct wide emit_atomic(struct builder *builder, struct address address,
                        const struct update *update, bool lock_free) {
  bool is_wide = update->type.bits == 64;
  struct operand sources[4];
  uint32_t count = 0;
  const struct wide values[] = {update->operand, update->replacement};
  for (int i = 0; i <= (update->atomic == ISA_ATOMIC_CAS); i++) {
    sources[count++] = values[i].low;
    if (is_wide) sources[count++] = values[i].high;
  }
  struct modifiers modifiers = {.atomic = (uint8_t)update->atomic,
                                .size = is_wide ? ISA_SIZE_B64 : ISA_SIZE_B32,
                                .lock_free = lock_free};
  return wide_results(emit_access(builder, ISA_OP_ATOM, address, modifiers, sources, count));
}

static struct wide apply_update(struct builder *builder, const struct update *update,
                                struct wide old) {
  struct wide operand = update->operand;
  if (update->atomic == ISA_ATOMIC_CAS) {
    struct operand difference = binary(builder, ISA_OP_XOR, old.low, operand.low);
    struct operand equal = is_zero(builder, extract_field(builder, difference, 0, 16, false));
    return wide_of(choose(builder, equal, update->replacement.low, old.low));
  }
  if (update->type.bits < 64) return wide_of(binary(builder, ISA_OP_HADD2, old.low, operand.low));
  struct wide sum =
      wide_results(EMIT(builder, ISA_OP_DADD, PLAIN, old.low, old.high, operand.low, operand.high));
  if (update->in_shared) return sum;
  // In global memory an H100 keeps the operand's NaN, or else the old one, and makes neither quiet.
  struct wide nan = wide_choose(
      builder, wide_compare(builder, ISA_COMPARE_NAN, operand, operand, update->type, false),
      operand, old);
  return wide_choose(builder, wide_compare(builder, ISA_COMPARE_NAN, nan, nan, update->type, false),
                     nan, sum);
}

// The word in memory, with its half at bit `shift` updated.
static struct operand apply_to_half(struct builder *builder, const struct update *update,
                                    struct operand word, struct operand shift) {
  struct operand half = shift_right(builder, word, shift, false);
  struct operand change =
      binary(builder, ISA_OP_XOR, half, apply_update(builder, update, wide_of(half)).low);
  change = binary(builder, ISA_OP_SHL, extract_field(builder, change, 0, 16, false), shift);
  return binary(builder, ISA_OP_XOR, word, change);
}

static struct wide emit_swap_loop(struct lowering *lowering, struct address address,
                                  const struct update *update) {
  struct builder *builder = &lowering->builder;
  struct function *function = builder->function;
  bool is_half = update->type.bits == 16;
  struct operand shift = immediate(0);
  if (is_half) {
    struct wide byte = wide_add(builder, address.base, wide_number((uint64_t)address.offset), 64);
    shift = with_number(builder, ISA_OP_SHL, with_number(builder, ISA_OP_AND, byte.low, 2), 3);
    byte.low = with_number(builder, ISA_OP_AND, byte.low, ~2U);
    address = (struct address){address.space, byte, 0};
  }
  struct update swap = {.atomic = ISA_ATOMIC_CAS, .type = update->type.bits == 64 ? U64 : U32};
  struct wide seen =
      wide_results(emit_load(builder, address,
                             WITH(.size = swap.type.bits == 64 ? ISA_SIZE_B64 : ISA_SIZE_B32,
                                  .coherent = true, .lock_free = true)));
  struct operand expected[2];
  for (int i = 0; i < 2; i++) expected[i] = ir_new_value(function, false);
  assign_variables(builder, expected, OPERANDS(seen.low, seen.high));

  struct block *retry = ir_new_block(function);
  struct block *done = ir_new_block(function);
  start_block(lowering, retry);
  swap.operand = (struct wide){expected[0], expected[1]};
  swap.replacement = is_half ? wide_of(apply_to_half(builder, update, expected[0], shift))
                             : apply_update(builder, update, swap.operand);
  seen = emit_atomic(builder, address, &swap, true);
  struct operand lost = wide_compare(builder, ISA_COMPARE_NE, seen, swap.operand, swap.type, false);
  assign_variables(builder, expected, OPERANDS(seen.low, seen.high));
  ir_branch(builder, lost, retry, done);
  builder->block = done;
  return is_half ? wide_of(shift_right(builder, seen.low, shift, false)) : seen;
}

struct update take_update(struct lowering *lowering, uint32_t first_operand) {
  static const enum isa_atomic atomics[] = {
      ISA_ATOMIC_ADD, ISA_ATOMIC_SMIN, ISA_ATOMIC_SMAX, ISA_ATOMIC_AND, ISA_ATOMIC_OR,
      ISA_ATOMIC_XOR, ISA_ATOMIC_EXCH, ISA_ATOMIC_CAS,  ISA_ATOMIC_INC, ISA_ATOMIC_DEC};
  enum isa_atomic atomic =
      atomics[require_choice(lowering, "add min max and or xor exch cas inc dec")];
  struct type type = take_type(lowering, DATA, 16 | 32 | 64);
  bool is_float = type.kind >= TYPE_FLOAT;
  if ((is_float && atomic != ISA_ATOMIC_ADD) ||
      (!is_float && type.bits == 16 && atomic != ISA_ATOMIC_CAS) ||
      (atomic >= ISA_ATOMIC_INC && type.bits != 32))
    refuse_form(lowering);
  if (is_float) atomic = ISA_ATOMIC_FADD;
  if (atomic == ISA_ATOMIC_SMIN && type.kind != TYPE_SIGNED) atomic = ISA_ATOMIC_UMIN;
  if (atomic == ISA_ATOMIC_SMAX && type.kind != TYPE_SIGNED) atomic = ISA_ATOMIC_UMAX;
  struct update update = {atomic, type, .operand = source_at(lowering, first_operand, type)};
  if (atomic == ISA_ATOMIC_CAS) update.replacement = source_at(lowering, first_operand + 1, type);
  return update;
}

static void lower_atomic(struct lowering *lowering) {
  struct builder *builder = &lowering->builder;
  uint32_t results = opcode_is(lowering, "atom");
  enum isa_space space = take_space(lowering);
  struct ordering ordering = take_ordering(lowering, space);
  struct update update = take_update(lowering, results + 1);
  update.in_shared = space == ISA_SPACE_SHARED;
  take_suffix(lowering, "noftz");
  take_cache_hints(lowering);
  struct address address = read_address(lowering, take_argument(lowering, results), space);
  if (address.space > ISA_SPACE_SHARED)
    refuse_statement(lowering, "atomics work on global and shared memory only");
  bool in_hardware = update.atomic == ISA_ATOMIC_FADD
                         ? update.type.kind == TYPE_FLOAT && update.type.bits == 32
                         : update.type.bits != 16;
  if (ordering.releases) emit_fence(builder, ordering.crosses_sms);
  struct wide old = in_hardware ? emit_atomic(builder, address, &update, false)
                                : emit_swap_loop(lowering, address, &update);
  if (ordering.acquires) emit_fence(builder, ordering.crosses_sms);
  if (results) set_result(lowering, update.type, old);
}

const struct rule atomic_rules[] = {{"atom", lower_atomic}, {"red", lower_atomic}, {0}};
