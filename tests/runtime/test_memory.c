// Allocation and copies.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/base/allocator.h"
#include "isa/isa.h"
#include "tests/runtime/fixture.h"

static uint64_t property(const heddle_gpu *gpu, const char *name) {
  uint64_t value;
  assert_ok(heddle_property(gpu, name, &value));
  return value;
}

static void allocations_never_overlap_and_holes_merge_again(void **state) {
  (void)state;
  enum { SLOTS = 64 };
  const struct span all = {UINT64_C(0xffc00000), 8 << 20};
  struct allocator allocator = {.reach = ISA_GLOBAL_GRANULE};
  struct span live[SLOTS] = {0};
  unsigned seed = 1;
  assert_true(allocator_give(&allocator, all));
  for (int step = 0; step < 20000; step++) {
    struct span *slot = &live[rand_r(&seed) % SLOTS];
    if (slot->size) assert_true(allocator_give(&allocator, *slot));
    *slot = allocator_take(&allocator, room_with_gap(1 + (unsigned)rand_r(&seed) % 300000));
    if (!slot->size) continue;
    assert_true(slot->start % ALLOCATION_ALIGNMENT == 0 && span_holds(all, slot->start));
    assert_true(span_end(*slot) <= allocator.top && allocator.top <= span_end(all));
    for (int i = 0; i < SLOTS; i++)
      if (live[i].size && &live[i] != slot) assert_int_not_equal(span_compare(&live[i], slot), 0);
  }
  for (int i = 0; i < SLOTS; i++)
    if (live[i].size) assert_true(allocator_give(&allocator, live[i]));
  assert_true(allocator_withdraw(&allocator, all));
  assert_int_equal(allocator.free_bytes, 0);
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

static long resident_mib(void) {
  char text[128];
  FILE *file = fopen("/proc/self/statm", "re");
  assert_non_null(file);
  assert_non_null(fgets(text, sizeof text, file));
  fclose(file);
  return strtol(strchr(text, ' '), NULL, 10) * sysconf(_SC_PAGESIZE) >> 20;
}

static void host_memory_follows_what_is_touched(void **state) {
  (void)state;
  heddle_status (*const ways[])(heddle_gpu *, void **, size_t) = {
      heddle_allocate, heddle_allocate_managed, heddle_allocate_pinned};
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  const long at_first = resident_mib();
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    void *memory;
    assert_ok(ways[i](gpu, &memory, 1 << 30));
    assert_in_range(resident_mib() - at_first + 8, 0, 24);
    assert_ok(heddle_fill(gpu, memory, 1, 64 << 20));
    assert_in_range(resident_mib() - at_first, 56, 96);
    assert_ok(heddle_free(gpu, memory));
    assert_in_range(resident_mib() - at_first + 8, 0, 24);
  }
  heddle_close(gpu);
}

static void only_what_is_allocated_counts_against_the_hosts_limit(void **state) {
  (void)state;
  struct rlimit before;
  assert_int_equal(getrlimit(RLIMIT_DATA, &before), 0);
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  void *device;
  assert_int_equal(setrlimit(RLIMIT_DATA, &(struct rlimit){1 << 30, before.rlim_max}), 0);
  heddle_status status = heddle_allocate(gpu, &device, (size_t)2 << 30);
  assert_int_equal(setrlimit(RLIMIT_DATA, &before), 0);
  assert_status(status, HEDDLE_OUT_OF_MEMORY, "ulimit -d");
  assert_int_equal(property(gpu, "free_bytes"), property(gpu, "memory_bytes") / 16 * 15);
  heddle_close(gpu);
}

// A call of the system fails where host code would crash.
static bool host_can_read(const void *address) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  bool can = write(ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return can;
}

// More of them than a process may have mappings.
static void the_host_sees_managed_memory_and_nothing_beside_it(void **state) {
  (void)state;
  enum { COUNT = 70000 };
  static int *managed[COUNT], *device[COUNT];
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  uint64_t free_bytes = property(gpu, "free_bytes");
  for (int i = 0; i < COUNT; i++) {
    assert_ok(heddle_allocate_managed(gpu, (void **)&managed[i], sizeof(int)));
    assert_ok(heddle_allocate(gpu, (void **)&device[i], sizeof(int)));
    *managed[i] = i;
  }
  for (int i = 0; i < COUNT; i += 997) {
    int copied;
    assert_false(host_can_read(device[i]));
    assert_ok(heddle_copy_on_device(gpu, device[i], managed[i], sizeof(int)));
    assert_ok(heddle_copy_to_host(gpu, &copied, device[i], sizeof(int)));
    assert_int_equal(copied, i);
  }
  for (int i = 0; i < COUNT; i++) {
    assert_ok(heddle_free(gpu, managed[i]));
    assert_ok(heddle_free(gpu, device[i]));
  }
  assert_int_equal(property(gpu, "free_bytes"), free_bytes);
  heddle_close(gpu);
}

static void managed_allocations_outnumber_the_hosts_mappings(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  void *managed;
  for (int i = 0; i < 40000; i++) assert_ok(heddle_allocate_managed(gpu, &managed, 300000));
  heddle_close(gpu);
}

static const char NARROW[] = ".kernel narrow\n.param u32 *out\n"
                             "mov r0, 7\nst.global [out], r0\nexit\n.end\n";
static const char WIDE[] = ".kernel wide\n.param u32 *out\n"
                           "mov r0, 9\nst.global.a64 [out], r0\nexit\n.end\n";

static uint32_t word_at(heddle_gpu *gpu, const void *address) {
  uint32_t word;
  assert_ok(heddle_copy_to_host(gpu, &word, address, sizeof word));
  return word;
}

static void a_forked_child_has_managed_memory_of_its_own(void **state) {
  (void)state;
  enum { WORDS = 1 << 20, MIDDLE = WORDS / 2 };
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  heddle_kernel *wide = load_kernel(gpu, WIDE);
  uint32_t *words;
  assert_ok(heddle_allocate_managed(gpu, (void **)&words, WORDS * sizeof *words));
  words[0] = words[MIDDLE] = words[WORDS - 1] = 5;
  pid_t child = fork();
  if (!child) {
    bool is_right = words[WORDS - 1] == 5 && !run_kernel(wide, gpu, 1, 1, words) && words[0] == 9;
    _exit(!is_right || heddle_free(gpu, words));
  }
  words[WORDS - 1] = 6;
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_int_equal(words[0], 5);
  assert_int_equal(word_at(gpu, &words[MIDDLE]), 5);
  heddle_close(gpu);
}

static void a_pointer_beyond_32_bit_addresses_is_refused_by_name(void **state) {
  (void)state;
  heddle_gpu *gpu = OPEN("device", "lockstep");
  heddle_kernel *narrow = load_kernel(gpu, NARROW), *wide = load_kernel(gpu, WIDE);
  uint32_t own = 0;
  void *near, *pinned, *across, *far;
  assert_ok(heddle_allocate(gpu, &near, 4));
  assert_ok(heddle_allocate_pinned(gpu, &pinned, 4));
  assert_ok(heddle_allocate(gpu, &across, (size_t)9 << 30));
  assert_ok(heddle_allocate(gpu, &far, 4));
  assert_status(run_kernel(narrow, gpu, 1, 1, &own), HEDDLE_WRONG_CALL, "out holds 0x");
  assert_ok(heddle_register(gpu, &own, sizeof own, false));
  void *const places[] = {near, pinned, across, far, &own};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    assert_status(run_kernel(narrow, gpu, 1, 1, places[i]), i < 2 ? HEDDLE_OK : HEDDLE_WRONG_CALL,
                  i < 2 ? "" : "out does not lie within the first 2 GiB");
    assert_int_equal(word_at(gpu, places[i]), i < 2 ? 7 : 0);
    assert_ok(run_kernel(wide, gpu, 1, 1, places[i]));
    assert_int_equal(word_at(gpu, places[i]), 9);
  }
  heddle_close(gpu);
}

static void a_far_pointer_is_refused_whatever_its_parameters_type(void **state) {
#define STORE_THROUGH(type)                                                                        \
  ".kernel store\n.param " type "\nmov r0, out\nmov r1, 7\nst.global [r0], r1\nexit\n.end\n"
  (void)state;
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  void *near, *between, *far;
  assert_ok(heddle_allocate(gpu, &near, 4));
  assert_ok(heddle_allocate(gpu, &between, (size_t)4 << 30));
  assert_ok(heddle_allocate(gpu, &far, 4));
  const char *sources[] = {STORE_THROUGH("u64 out"), STORE_THROUGH("bytes out[8] align 8")};
  for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
    heddle_kernel *kernel = load_kernel(gpu, sources[i]);
    assert_ok(run_kernel(kernel, gpu, 1, 1, near));
    assert_status(run_kernel(kernel, gpu, 1, 1, far), HEDDLE_WRONG_CALL, "out does not lie within");
  }
  assert_int_equal(word_at(gpu, near), 7);
  heddle_close(gpu);
}

static void only_the_hosts_own_pages_can_be_registered(void **state) {
  (void)state;
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_int_equal(mprotect(pages + page, page, PROT_READ) | mprotect(pages + 2 * page, page, 0),
                   0);
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  void *managed;
  assert_ok(heddle_allocate_managed(gpu, &managed, 4));
  assert_status(heddle_register(gpu, managed, 4, false), HEDDLE_WRONG_CALL, "not the host's");
  assert_status(heddle_register(gpu, pages, 3 * page, false), HEDDLE_WRONG_CALL, "not the host's");
  assert_status(heddle_register(gpu, pages, SIZE_MAX, false), HEDDLE_WRONG_CALL, "not the host's");
  assert_ok(heddle_register(gpu, pages, page, false));
  assert_status(heddle_register(gpu, pages + 4, 4, false), HEDDLE_WRONG_CALL, "already");
  assert_ok(heddle_register(gpu, pages + page, page, false));
  assert_status(heddle_fill(gpu, pages + page, 0, 4), HEDDLE_WRONG_CALL, "read-only");
  assert_status(heddle_copy_to_host(gpu, pages + page, managed, 4), HEDDLE_WRONG_CALL, "read-only");
  assert_status(heddle_copy_rows(gpu, pages + page, 4, pages, 4, 4, 1), HEDDLE_WRONG_CALL,
                "read-only");

  heddle_kernel *wide = load_kernel(gpu, WIDE);
  assert_ok(run_kernel(wide, gpu, 1, 1, pages));
  assert_status(run_kernel(wide, gpu, 1, 1, pages + page), HEDDLE_FAULT, "read-only host memory");
  heddle_close(gpu);
  assert_int_equal(pages[0], 9);
  munmap(pages, 3 * page);
}

// Each file holds the malloc of the release that wrote it.
static void the_mallocs_of_two_releases_keep_apart(void **state) {
  (void)state;
  heddle_gpu *gpu = open_model("default", NULL, NULL);
  const char *paths[] = {"tests/releases/0.1.0/heap.elf", "tests/releases/0.2.0/heap.elf"};
  heddle_module *modules[2];
  for (size_t i = 0; i < 2; i++) assert_ok(heddle_load(gpu, paths[i], &modules[i]));
  void *sums;
  uint32_t got[32] = {0};
  assert_ok(heddle_allocate(gpu, &sums, sizeof got));
  assert_ok(heddle_fill(gpu, sums, 0, sizeof got));
  for (size_t i = 0; i < 8; i++)
    assert_ok(run_kernel(heddle_kernel_at(modules[i % 2], 0), gpu, 1, 32, sums));
  assert_ok(heddle_copy_to_host(gpu, got, sums, sizeof got));
  for (uint32_t t = 0; t < 32; t++) assert_int_equal(got[t], 6 * (3 * t * (t + 1) / 2));
  heddle_close(gpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(allocations_never_overlap_and_holes_merge_again),
      cmocka_unit_test(wrong_ranges_are_refused),
      cmocka_unit_test(overlapping_copies_move_like_memmove_and_take_link_time),
      cmocka_unit_test(host_memory_follows_what_is_touched),
      cmocka_unit_test(only_what_is_allocated_counts_against_the_hosts_limit),
      cmocka_unit_test(the_host_sees_managed_memory_and_nothing_beside_it),
      cmocka_unit_test(managed_allocations_outnumber_the_hosts_mappings),
      cmocka_unit_test(a_forked_child_has_managed_memory_of_its_own),
      cmocka_unit_test(a_pointer_beyond_32_bit_addresses_is_refused_by_name),
      cmocka_unit_test(a_far_pointer_is_refused_whatever_its_parameters_type),
      cmocka_unit_test(only_the_hosts_own_pages_can_be_registered),
      cmocka_unit_test(the_mallocs_of_two_releases_keep_apart),
  };
  return cmocka_run_group_tests_name("device memory", tests, NULL, NULL);
}
