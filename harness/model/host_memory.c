#include "harness/model/host_memory.h"

bool host_memory_add(struct host_memory *memory, const struct span *span, bool is_writable) {
  if (!tsearch(span, &memory->readable, span_compare)) return false;
  if (!is_writable || tsearch(span, &memory->writable, span_compare)) return true;
  host_memory_remove(memory, span);
  return false;
}

void host_memory_remove(struct host_memory *memory, const struct span *span) {
  tdelete(span, &memory->readable, span_compare);
  tdelete(span, &memory->writable, span_compare);
}

struct span host_memory_around(const struct host_memory *memory, uint64_t address, bool writes) {
  const struct span *found =
      memory ? span_find(writes ? &memory->writable : &memory->readable, host_page_at(address))
             : NULL;
  if (!found) return (struct span){0};
  uint64_t start = host_page_at(found->start).start;
  return (struct span){start, round_up(span_end(*found), HOST_PAGE_BYTES) - start};
}
