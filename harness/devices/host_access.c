#include "harness/devices/host_access.h"

#include <string.h>

#include "harness/model/atomic.h"

// A bit for each of `count` bytes of the line, from `offset` on.
static uint32_t bytes_named(const struct isa_host_out_record *request, size_t offset,
                            size_t count) {
  return request->bytes[offset / 32] >> offset % 32 & ((1U << count) - 1);
}

static uint64_t operand_at(const struct isa_host_out_record *request, size_t offset, size_t size) {
  uint64_t value = 0;
  memcpy(&value, (const uint8_t *)request->data + offset, size);
  return value;
}

static void load(const struct isa_host_out_record *request, const uint8_t *line, uint8_t *read) {
  for (size_t offset = 0; offset < HOST_LINE_BYTES; offset += sizeof(uint64_t)) {
    if (!bytes_named(request, offset, sizeof(uint64_t))) continue;
    uint64_t pair = __atomic_load_n((const uint64_t *)(line + offset), __ATOMIC_ACQUIRE);
    memcpy(read + offset, &pair, sizeof pair);
  }
}

// Each run of bytes goes in the widest aligned store that it fills.
static void store(const struct isa_host_out_record *request, uint8_t *line) {
  for (size_t offset = 0, size; offset < HOST_LINE_BYTES; offset += size) {
    size = sizeof(uint64_t);
    while (size > 1 && (offset % size || bytes_named(request, offset, size) != (1U << size) - 1))
      size /= 2;
    if (!bytes_named(request, offset, size)) continue;
    uint64_t value = operand_at(request, offset, size);
    void *place = line + offset;
    if (size == 8) __atomic_store_n((uint64_t *)place, value, __ATOMIC_RELEASE);
    if (size == 4) __atomic_store_n((uint32_t *)place, (uint32_t)value, __ATOMIC_RELEASE);
    if (size == 2) __atomic_store_n((uint16_t *)place, (uint16_t)value, __ATOMIC_RELEASE);
    if (size == 1) __atomic_store_n((uint8_t *)place, (uint8_t)value, __ATOMIC_RELEASE);
  }
}

// On failure, `old` becomes what is there.
static bool exchange_if(void *place, bool wide, uint64_t *old, uint64_t value) {
  const int order = __ATOMIC_SEQ_CST;
  if (wide) return __atomic_compare_exchange_n((uint64_t *)place, old, value, false, order, order);
  uint32_t word = (uint32_t)*old;
  bool done =
      __atomic_compare_exchange_n((uint32_t *)place, &word, (uint32_t)value, false, order, order);
  *old = word;
  return done;
}

static void update(const struct isa_host_out_record *request, uint8_t *line,
                   struct host_outcome *outcome) {
  const size_t size = request->wide ? sizeof(uint64_t) : sizeof(uint32_t);
  const bool is_cas = request->atomic == ISA_ATOMIC_CAS;
  fenv_t environment = enter_ieee_environment();
  for (size_t offset = 0; offset < HOST_LINE_BYTES; offset += size) {
    if (!bytes_named(request, offset, size)) continue;
    uint64_t operand = operand_at(request, is_cas ? 0 : offset, size);
    uint64_t swap = operand_at(request, size, size);
    uint64_t old = 0, value;
    do value = atomic_result(request->atomic, request->wide, true, old, operand, swap);
    while (!exchange_if(line + offset, request->wide, &old, value));
    memcpy(outcome->before + offset, &old, size);
    memcpy(outcome->after + offset, &value, size);
  }
  fesetenv(&environment);
}

void host_access_perform(const struct host_memory *memory,
                         const struct isa_host_out_record *request, struct host_outcome *outcome) {
  uint64_t address = (uint64_t)request->address[1] << 32 | request->address[0];
  // A board's request is checked like any input: its named bytes must lie in the line's own page.
  size_t in_page = HOST_PAGE_BYTES - address % HOST_PAGE_BYTES;
  bool is_sound = address % ISA_SECTOR_BYTES == 0;
  for (size_t offset = in_page; offset < HOST_LINE_BYTES; offset++)
    is_sound = is_sound && !bytes_named(request, offset, 1);
  *outcome = (struct host_outcome){.address = address};
  outcome->is_refused = !is_sound || !host_memory_around(memory, address, request->writes).size;
  if (outcome->is_refused) return;
  if (!request->writes) {
    load(request, host_pointer(address), outcome->before);
  } else if (request->reads) {
    update(request, host_pointer(address), outcome);
  } else {
    store(request, host_pointer(address));
    memcpy(outcome->after, request->data, HOST_LINE_BYTES);
  }
}
