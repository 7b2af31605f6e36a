#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "harness/driver/gpu.h"

// Beyond this many times the caches' size, too little of managed memory could stay in them to be
// worth a comparison.
enum { MOST_SNAPSHOT = 8 };

static bool has_cache(const heddle_gpu *gpu) {
  return gpu->device && gpu->device->sweep && gpu->failure != HEDDLE_DEVICE_ERROR;
}

static bool covers(struct span outer, struct span inner) {
  return inner.start >= outer.start && span_end(inner) <= span_end(outer);
}

static bool sweep(heddle_gpu *gpu, struct span span, enum intent intent) {
  struct coherence *self = &gpu->coherence;
  if (!span.size || covers(self->dropped, span) || (intent == TO_READ && covers(self->clean, span)))
    return true;
  *(intent == TO_READ ? &self->clean : &self->dropped) = span;
  return gpu->device->sweep(gpu->device, (struct span){dram_offset(gpu, span.start), span.size},
                            intent == TO_WRITE, error_text());
}

void coherence_note_launch(heddle_gpu *gpu) {
  gpu->coherence.clean = gpu->coherence.dropped = (struct span){0};
}

// ---- Managed memory ----

static const uint8_t *managed_bytes(const heddle_gpu *gpu) {
  return gpu->device->dram + dram_offset(gpu, gpu->coherence.managed.start);
}

// From the first piece that the host has changed to the last.
static struct span host_changes(const heddle_gpu *gpu) {
  const struct coherence *self = &gpu->coherence;
  if (!self->snapshot) return self->managed;
  const uint8_t *now = managed_bytes(gpu);
  uint64_t first = self->managed.size, end = 0;
  for (uint64_t at = 0; at < self->managed.size; at += ISA_INTERLEAVE_BYTES) {
    const uint64_t size = MIN(ISA_INTERLEAVE_BYTES, self->managed.size - at);
    if (memcmp(now + at, self->snapshot + at, size) == 0) continue;
    first = MIN(first, at);
    end = at + size;
  }
  return (struct span){self->managed.start + first, end ? end - first : 0};
}

static bool drop_host_changes(heddle_gpu *gpu) {
  return !gpu->coherence.is_hosts || sweep(gpu, host_changes(gpu), TO_WRITE);
}

bool managed_to_device(heddle_gpu *gpu) {
  if (!has_cache(gpu)) return true;
  const bool is_sound = drop_host_changes(gpu);
  gpu->coherence.is_hosts = false;
  return is_sound;
}

bool managed_to_host(heddle_gpu *gpu) {
  struct coherence *self = &gpu->coherence;
  if (!gpu->device->sweep || !self->managed.size || self->is_hosts) return true;
  if (!sweep(gpu, self->managed, TO_READ)) return false;
  self->is_hosts = true;
  const struct isa_config *config = &gpu->config;
  const uint64_t cache_kib = config->l2_kib + (config->l3 == ISA_L3_PRESENT ? config->l3_kib : 0);
  if (!self->snapshot && self->managed.size <= MOST_SNAPSHOT * cache_kib * 1024)
    self->snapshot = malloc(self->managed.size);
  if (self->snapshot) memcpy(self->snapshot, managed_bytes(gpu), self->managed.size);
  return true;
}

void coherence_forget_managed(heddle_gpu *gpu) {
  struct coherence *self = &gpu->coherence;
  free(self->snapshot);
  self->snapshot = NULL;
  self->managed = (struct span){0};
}

// The L2 may hold lines there from the range's earlier use.
bool coherence_add_managed(heddle_gpu *gpu, struct span span) {
  struct coherence *self = &gpu->coherence;
  const struct span old = self->managed.size ? self->managed : span;
  const uint64_t start = MIN(old.start, span.start), end = MAX(span_end(old), span_end(span));
  coherence_forget_managed(gpu);
  self->managed = (struct span){start, end - start};
  self->is_hosts = true;
  return coherence_take(gpu, span, TO_WRITE);
}

// ---- The driver's own accesses ----

bool coherence_take(heddle_gpu *gpu, struct span span, enum intent intent) {
  if (!has_cache(gpu)) return true;
  const struct coherence *self = &gpu->coherence;
  // Lockstep compares what is read, and must hear of the host's writes before that.
  const bool may_be_changed = intent == TO_READ && self->managed.size && span.size &&
                              !covers(self->clean, span) &&
                              span_compare(&span, &self->managed) == 0;
  return (!may_be_changed || drop_host_changes(gpu)) && sweep(gpu, span, intent);
}
