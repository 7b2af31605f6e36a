#include "harness/model/access.h"

#include "harness/model/ieee.h"

ALWAYS_INLINE bool allows(enum isa_space space, const struct decoded *decoded) {
  if (decoded->space != ISA_SPACE_GENERIC) return space == decoded->space;
  if (space == ISA_SPACE_CONSTANT) return decoded->access == ACCESS_LOAD;
  return space != ISA_SPACE_LOCAL || decoded->access != ACCESS_ATOMIC;
}

// Returns the threads at fault, and leaves generic addresses in `addresses`.
ALSO_FOR("avx2")
static uint32_t sort_into_spaces(const struct model *model, const struct decoded *decoded,
                                 const struct operands *operands, struct access *restrict access,
                                 uint32_t *restrict addresses) {
  const uint32_t *index = operands->a, *base = operands->b;
  const uint32_t scale = decoded->in.scale, low_bits = decoded->access_bytes - 1;
  const uint32_t offset = as_generic(decoded->space, (uint32_t)decoded->in.offset);
  EACH_THREAD(t) addresses[t] = base[t] + (index[t] << scale) + offset;

  uint32_t left = operands->executing;
  for (enum isa_space space = ISA_SPACE_GLOBAL; left && space < ISA_SPACE_COUNT; space++) {
    if (!allows(space, decoded)) continue;
    uint32_t offsets[ISA_WARP_SIZE], inside = 0;
    const uint32_t window = space_windows[space], size = model->space_bytes[space];
    EACH_THREAD(t) offsets[t] = addresses[t] - window;
    EACH_THREAD(t) inside |= thread_if((offsets[t] < size) & !(offsets[t] & low_bits), t);
    copy_threads(access->offsets, offsets, left == operands->executing ? ALL_THREADS : inside);
    access->threads[space] = inside & left;
    left &= ~inside;
  }
  return left;
}

struct fault access_plan(const struct model *model, const struct warp *warp,
                         const struct decoded *decoded, const struct operands *operands,
                         struct access *access) {
  uint32_t chip_slot = warp->sm->number * model->config.warps + warp->slot;
  access->decoded = decoded;
  access->shared = warp->block->shared;
  access->local_base = (model->next_block ? 0 : model->host[ISA_HOST_LOCAL_BASE]) +
                       chip_slot * model->space_bytes[ISA_SPACE_LOCAL] * ISA_WARP_SIZE;
  memset(access->threads, 0, sizeof access->threads);
  if (decoded->access == ACCESS_NONE) return (struct fault){0};

  uint32_t addresses[ISA_WARP_SIZE];
  uint32_t at_fault = sort_into_spaces(model, decoded, operands, access, addresses);
  if (!at_fault) return (struct fault){0};
  uint32_t lane = lowest_bit(at_fault);
  bool aligned = addresses[lane] % decoded->access_bytes == 0;
  return (struct fault){aligned ? ISA_FAULT_ILLEGAL_ADDRESS : ISA_FAULT_MISALIGNED_ADDRESS, lane,
                        warp->threads.pc, addresses[lane]};
}

uint32_t access_address(const struct model *model, const struct access *access,
                        enum isa_space space, unsigned t, unsigned word) {
  const uint32_t base_mask = ~(ISA_SHARED_GRANULE - 1);
  uint32_t offset = access->offsets[t] + 4 * word;
  if (space == ISA_SPACE_CONSTANT)
    return ((model->host[ISA_HOST_CONSTANT_BASE] & base_mask) + offset) & model->dram_mask;
  if (space != ISA_SPACE_LOCAL) return offset;
  uint32_t interleaved = (offset / 4 * ISA_WARP_SIZE + t) * 4 + offset % 4;
  return ((access->local_base & base_mask) + interleaved) & model->dram_mask;
}

static uint32_t load_word(const uint8_t *bytes, enum isa_size size) {
  uint16_t half;
  uint32_t word;
  switch (size) {
  case ISA_SIZE_U8: return *bytes;
  case ISA_SIZE_S8: return (uint32_t)byte_of(*bytes, 0, true);
  case ISA_SIZE_U16: memcpy(&half, bytes, sizeof half); return half;
  case ISA_SIZE_S16: memcpy(&half, bytes, sizeof half); return (uint32_t)(int16_t)half;
  default: memcpy(&word, bytes, sizeof word); return word;
  }
}

static void store_word(uint8_t *bytes, uint32_t size, uint32_t word) {
  if (size >= sizeof word)
    memcpy(bytes, &word, sizeof word);
  else
    memcpy(bytes, &word, size);
}

static uint32_t atomic_sum(uint32_t old, uint32_t c, bool flush) {
  if (!flush) return f32_bits(f32_value(old) + f32_value(c));
  return f32_flushed(f32_bits(f32_value(f32_flushed(old)) + f32_value(f32_flushed(c))));
}

// `swap` is the second half of a cas's operand.
static uint64_t updated(const struct decoded *decoded, enum isa_space space, uint64_t old,
                        uint64_t c, uint64_t swap) {
  uint64_t sign = UINT64_C(1) << (8 * decoded->access_bytes - 1);
  switch (decoded->in.atomic) {
  case ISA_ATOMIC_ADD: return old + c;
  case ISA_ATOMIC_SMIN: return (c ^ sign) < (old ^ sign) ? c : old;
  case ISA_ATOMIC_SMAX: return (c ^ sign) > (old ^ sign) ? c : old;
  case ISA_ATOMIC_UMIN: return c < old ? c : old;
  case ISA_ATOMIC_UMAX: return c > old ? c : old;
  case ISA_ATOMIC_AND: return old & c;
  case ISA_ATOMIC_OR: return old | c;
  case ISA_ATOMIC_XOR: return old ^ c;
  case ISA_ATOMIC_EXCH: return c;
  case ISA_ATOMIC_CAS: return old == c ? swap : old;
  case ISA_ATOMIC_INC: return old >= c ? 0 : old + 1;
  case ISA_ATOMIC_DEC: return old == 0 || old > c ? c : old - 1;
  default: return atomic_sum((uint32_t)old, (uint32_t)c, space == ISA_SPACE_GLOBAL);
  }
}

static void perform_atomic(const struct decoded *decoded, enum isa_space space, unsigned t,
                           uint8_t *bytes, const uint32_t *data) {
  bool wide = decoded->in.size == ISA_SIZE_B64;
  uint64_t old = load_word(bytes, ISA_SIZE_B32), c = data[t], swap = 0;
  if (wide) {
    memcpy(&old, bytes, sizeof old);
    c = get_pair(data, t);
  }
  if (decoded->in.atomic == ISA_ATOMIC_CAS)
    swap = wide ? get_pair(data + row(2), t) : data[row(1) + t];
  uint64_t value = updated(decoded, space, old, c, swap);
  memcpy(bytes, &value, wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

void access_perform_words(const struct decoded *decoded, enum isa_space space, unsigned t,
                          unsigned first, unsigned count, uint8_t *bytes, const uint32_t *data,
                          uint32_t *loaded) {
  for (unsigned i = 0; i < count; i++) {
    uint8_t *word = bytes + sizeof(uint32_t) * i;
    if (decoded->access == ACCESS_STORE)
      store_word(word, decoded->access_bytes, data[row(first + i) + t]);
    else
      loaded[row(first + i) + t] = load_word(word, decoded->in.size);
  }
  if (decoded->access == ACCESS_ATOMIC) perform_atomic(decoded, space, t, bytes, data);
}

// ---- Beside other host threads ----

typedef uint32_t four_words __attribute__((vector_size(16), may_alias));

// Other threads must never see part of an access, so it is worked out on a copy.
static void perform_at_once(const struct decoded *decoded, unsigned t, uint8_t *bytes,
                            const uint32_t *data, uint32_t *loaded) {
  union {
    four_words four;
    uint64_t two;
    uint32_t one;
  } old = {0}, changed;
  const unsigned words = access_words(decoded);
  if (words == 4) old.four = *(volatile four_words *)bytes;
  if (words == 2) old.two = __atomic_load_n((uint64_t *)bytes, __ATOMIC_RELAXED);
  if (words == 1) old.one = __atomic_load_n((uint32_t *)bytes, __ATOMIC_RELAXED);
  for (;;) {
    changed = old;
    access_perform_words(decoded, ISA_SPACE_GLOBAL, t, 0, words, (uint8_t *)&changed, data, loaded);
    if (decoded->access != ACCESS_ATOMIC) break;
    if (words == 2 ? __atomic_compare_exchange_n((uint64_t *)bytes, &old.two, changed.two, true,
                                                 __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)
                   : __atomic_compare_exchange_n((uint32_t *)bytes, &old.one, changed.one, true,
                                                 __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
      return;
  }
  if (decoded->access != ACCESS_STORE) return;
  if (words == 4) *(volatile four_words *)bytes = changed.four;
  if (words == 2) __atomic_store_n((uint64_t *)bytes, changed.two, __ATOMIC_RELAXED);
}

static bool could_tear(const struct model *model, const struct decoded *decoded,
                       enum isa_space space) {
  if (!model->next_block || space != ISA_SPACE_GLOBAL) return false;
  if (decoded->access_bytes != sizeof(uint32_t)) return decoded->access_bytes > sizeof(uint32_t);
  return decoded->access == ACCESS_ATOMIC || decoded->in.coherent;
}

// ---- A whole access ----

void access_perform(const struct model *model, const struct access *access, const uint32_t *data,
                    uint32_t *restrict loaded) {
  const struct decoded *decoded = access->decoded;
  if (decoded->in.op == ISA_OP_FENCE) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  for (enum isa_space space = ISA_SPACE_GLOBAL; space < ISA_SPACE_COUNT; space++) {
    uint8_t *memory = space == ISA_SPACE_SHARED ? access->shared : model->dram;
    if (space == ISA_SPACE_LOCAL && model->next_block) memory = model->own_local;
    if (could_tear(model, decoded, space)) {
      EACH_BIT(t, access->threads[space])
      perform_at_once(decoded, t, memory + access->offsets[t], data, loaded);
      continue;
    }
    // The words of a thread's local memory are not neighbours in DRAM.
    unsigned words = access_words(decoded), together = space == ISA_SPACE_LOCAL ? 1 : words;
    EACH_BIT(t, access->threads[space]) {
      for (unsigned word = 0; word < words; word += together) {
        uint8_t *bytes = memory + access_address(model, access, space, t, word);
        access_perform_words(decoded, space, t, word, together, bytes, data, loaded);
      }
    }
  }
}
