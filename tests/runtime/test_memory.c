// Allocation and copies.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/common/allocator.h"
#include "isa/isa.h"
#include "tests/runtime/fixture.h"

static uint64_t property(const heddle_gpu *gpu, const char *name) {
  uint64_t value;
  assert_ok(heddle_property(gpu, name, &value));
  return value;
}

static void allocations_never_overlap_and_holes_merge_again(void **state) {
  (void)state;
  enum { CAPACITY = 8 << 20, SLOTS = 64 };
  struct allocator allocator;
  const struct allocation *live[SLOTS] = {0};
  unsigned seed = 1;
  assert_true(allocator_init(&allocator, CAPACITY, ISA_GLOBAL_GRANULE));
  for (int step = 0; step < 20000; step++) {
    uint32_t limit = allocator.limit;
    const struct allocation **slot = &live[rand_r(&seed) % SLOTS];
    if (*slot) allocator_release(&allocator, *slot);
    const struct allocation *fresh = *slot =
        allocator_take(&allocator, 1 + (unsigned)rand_r(&seed) % 300000, ALLOCATION_DEVICE);
    assert_true(allocator.limit >= limit && allocator.limit % ISA_GLOBAL_GRANULE == 0);
    if (!fresh) continue;
    assert_true(fresh->start % ALLOCATION_ALIGNMENT == 0 &&
                fresh->start + fresh->size <= allocator.limit);
    assert_ptr_equal(allocator_find(&allocator, fresh->start + fresh->size - 1), fresh);
    assert_null(allocator_find(&allocator, fresh->start + fresh->size + ALLOCATION_GAP - 1));
    assert_null(allocator_find(&allocator, fresh->start - 1));
    for (int i = 0; i < SLOTS; i++)
      if (live[i] && live[i] != fresh)
        assert_true(live[i]->start + live[i]->size <= fresh->start ||
                    fresh->start + fresh->size <= live[i]->start);
  }
  for (int i = 0; i < SLOTS; i++)
    if (live[i]) allocator_release(&allocator, live[i]);
  assert_non_null(allocator_take(&allocator, CAPACITY, ALLOCATION_DEVICE));
  allocator_clear(&allocator);
}

static void wrong_ranges_are_refused(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("ulx3s", NULL, NULL);
  char host[404] = {0};
  char *device;
  assert_status(heddle_allocate(gpu, (void **)&device, 31 << 20), HEDDLE_OUT_OF_MEMORY,
                "31,457,280 bytes are free, with dram_kib = 32768");
  assert_status(heddle_allocate(gpu, (void **)&device, SIZE_MAX), HEDDLE_OUT_OF_MEMORY, "no room");
  assert_ok(heddle_allocate(gpu, (void **)&device, 400));
  assert_status(heddle_copy_to_device(gpu, device + 4, host, 400), HEDDLE_WRONG_CALL,
                "400 bytes from byte 4 run past the end of a 400-byte allocation");
  assert_status(heddle_copy_to_device(gpu, host, device, 4), HEDDLE_WRONG_CALL,
                "not in any device allocation");
  assert_status(heddle_copy_to_host(gpu, NULL, device, 4), HEDDLE_WRONG_CALL, "null");
  assert_status(heddle_fill_rows(gpu, device, SIZE_MAX / 2 + 1, 0, 4, 3), HEDDLE_WRONG_CALL,
                "pitch");
  assert_status(heddle_free(gpu, device + 1), HEDDLE_WRONG_CALL, "no allocation starts there");
  assert_ok(heddle_free(gpu, device));
  assert_status(heddle_free(gpu, device), HEDDLE_WRONG_CALL, "cannot free");
  assert_int_equal(heddle_memory_at(gpu, device), HEDDLE_UNALLOCATED);
  assert_int_equal(heddle_memory_at(gpu, host), HEDDLE_HOST_MEMORY);
  heddle_close(gpu);
}

static void overlapping_copies_move_like_memmove_and_take_link_time(void **state) {
  (void)state;
  enum { SIZE = 80000, MOVED = 70000 };
  static uint8_t wanted[SIZE];
  static uint8_t got[SIZE];
  for (int i = 0; i < SIZE; i++) wanted[i] = (uint8_t)(i % 251);
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  uint8_t *device;
  assert_ok(heddle_allocate(gpu, (void **)&device, SIZE));
  assert_ok(heddle_copy_to_device(gpu, device, wanted, SIZE));
  assert_int_equal(property(gpu, "now"), 2000 + SIZE / 8);

  assert_ok(heddle_copy_on_device(gpu, device + 100, device, MOVED));
  memmove(wanted + 100, wanted, MOVED);
  assert_ok(heddle_copy_on_device(gpu, device + 3, device + 5000, MOVED));
  memmove(wanted + 3, wanted + 5000, MOVED);
  assert_ok(heddle_fill(gpu, device + 1, 7, 20000));
  memset(wanted + 1, 7, 20000);
  assert_ok(heddle_copy_to_host(gpu, got, device, SIZE));
  assert_memory_equal(got, wanted, SIZE);
  heddle_close(gpu);
}

static size_t resident_pages(void *start, size_t size) {
  size_t pages = size / (size_t)sysconf(_SC_PAGESIZE);
  unsigned char *flags = malloc(pages);
  assert_int_equal(mincore(start, size, flags), 0);
  size_t count = 0;
  for (size_t i = 0; i < pages; i++) count += flags[i] & 1;
  free(flags);
  return count;
}

static void host_memory_follows_what_is_touched(void **state) {
  (void)state;
  enum { SIZE = 1 << 30 };
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  void *device;
  assert_ok(heddle_allocate(gpu, &device, SIZE));
  assert_int_equal((uint32_t)(uintptr_t)device, ISA_GLOBAL_WINDOW);
  assert_int_equal(resident_pages(device, SIZE), 0);
  assert_ok(heddle_fill(gpu, device, 1, 1 << 20));
  assert_int_not_equal(resident_pages(device, SIZE), 0);
  assert_ok(heddle_free(gpu, device));
  assert_int_equal(resident_pages(device, SIZE), 0);
  heddle_close(gpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(allocations_never_overlap_and_holes_merge_again),
      cmocka_unit_test(wrong_ranges_are_refused),
      cmocka_unit_test(overlapping_copies_move_like_memmove_and_take_link_time),
      cmocka_unit_test(host_memory_follows_what_is_touched),
  };
  return cmocka_run_group_tests_name("device memory", tests, NULL, NULL);
}
