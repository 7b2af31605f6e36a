// The virtual-memory calls, on a GPU that translates no addresses. A reservation is an allocation
// of DRAM. A block's bytes lie there while it is mapped, and in the host while it is not, so a
// block cannot be in two places at once.
#include <stdlib.h>

#include "harness/api/cuda/driver.h"

enum { GRANULE = 2 << 20 };

struct reservation {
  struct table_entry entry;
  void *allocation; // which has room to spare, for the alignment
};

struct block {
  struct table_entry entry;
  CUmemAllocationProp properties;
  size_t size;
  void *saved; // NULL until it is unmapped
  unsigned references;
  bool is_mapped;
};

struct mapping {
  struct table_entry entry;
  struct block *block;
  CUmemAccess_flags access;
};

static struct table reservations, blocks, mappings;

bool virtual_memory_is_in_use(void) { return reservations.first || blocks.first; }
bool is_reserved(CUdeviceptr address) { return table_find(&reservations, (void *)address); }

bool find_mapping(CUdeviceptr address, CUdeviceptr *start, size_t *size) {
  const struct table_entry *mapping = table_find(&mappings, (void *)address);
  if (!mapping) return false;
  *start = mapping->start;
  *size = mapping->size;
  return true;
}

bool runs_into_unmapped(const void *start, size_t size) {
  if (!is_reserved((uintptr_t)start)) return false;
  for (uintptr_t at = (uintptr_t)start; at - (uintptr_t)start < size;) {
    const struct table_entry *mapping = table_find(&mappings, (void *)at);
    if (!mapping) return true;
    at = mapping->start + mapping->size;
  }
  return false;
}

void virtual_memory_reset(void) {
  for (struct table_entry *entry = blocks.first; entry; entry = entry->next)
    free(((struct block *)entry)->saved);
  table_clear(&mappings);
  table_clear(&blocks);
  table_clear(&reservations);
}

static bool is_granular(size_t size) { return size && size % GRANULE == 0; }

// ---- Addresses ----

static cudaError_t reserve(CUdeviceptr *start, size_t size, size_t alignment,
                           unsigned long long flags) {
  REQUIRE(start && is_granular(size) && !(alignment & (alignment - 1)) && !flags,
          cudaErrorInvalidValue);
  if (alignment < GRANULE) alignment = GRANULE;
  void *allocation;
  if (size > SIZE_MAX - alignment || cudaMalloc(&allocation, size + alignment) != cudaSuccess)
    return raise_aloud(cudaErrorMemoryAllocation,
                       "cuMemAddressReserve cannot reserve %zu bytes: here a reservation takes "
                       "device memory, so reserve less, or raise dram_kib",
                       size);
  *start = ((uintptr_t)allocation + alignment - 1) & ~(alignment - 1);
  struct reservation *fresh = table_add(&reservations, sizeof *fresh, (void *)*start, size);
  if (!fresh) (void)cudaFree(allocation);
  REQUIRE(fresh, cudaErrorMemoryAllocation);
  fresh->allocation = allocation;
  return cudaSuccess;
}

static cudaError_t free_addresses(CUdeviceptr start, size_t size) {
  struct reservation *reservation = table_find(&reservations, (void *)start);
  REQUIRE(reservation && reservation->entry.start == start && reservation->entry.size == size &&
              !table_find_range(&mappings, (void *)start, size),
          cudaErrorInvalidValue);
  void *allocation = reservation->allocation;
  table_remove(&reservations, reservation);
  return cudaFree(allocation);
}

// ---- Blocks ----

static cudaError_t check_location(CUmemLocation location) {
  REQUIRE(location.type != CU_MEM_LOCATION_TYPE_INVALID, cudaErrorInvalidValue);
  if (location.type == CU_MEM_LOCATION_TYPE_DEVICE) return check_device(location.id);
  return raise_aloud(cudaErrorNotSupported,
                     "virtual memory in the host is not supported: use cuMemHostAlloc");
}

static cudaError_t check_properties(const CUmemAllocationProp *properties) {
  REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED, cudaErrorInvalidValue);
  return check_location(properties->location);
}

static cudaError_t give_granularity(size_t *granularity, const CUmemAllocationProp *properties,
                                    CUmemAllocationGranularity_flags which) {
  REQUIRE(properties && which <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, cudaErrorInvalidValue);
  return GIVE(granularity, GRANULE);
}

static cudaError_t create(CUmemGenericAllocationHandle *handle, size_t size,
                          const CUmemAllocationProp *properties, unsigned long long flags) {
  REQUIRE(handle && is_granular(size) && !flags, cudaErrorInvalidValue);
  CHECK(check_properties(properties));
  REQUIRE(size <= gpu_property("memory_bytes"), cudaErrorMemoryAllocation);
  struct block *block = table_add_handle(&blocks, sizeof *block);
  REQUIRE(block, cudaErrorMemoryAllocation);
  *block = (struct block){block->entry, *properties, size, .references = 1};
  *handle = (uintptr_t)block;
  return cudaSuccess;
}

static void drop_if_unused(struct block *block) {
  if (block->references || block->is_mapped) return;
  free(block->saved);
  table_remove(&blocks, block);
}

static cudaError_t release(CUmemGenericAllocationHandle handle) {
  struct block *block = table_find(&blocks, (void *)handle);
  REQUIRE(block && block->references, cudaErrorInvalidValue);
  block->references--;
  drop_if_unused(block);
  return cudaSuccess;
}

static cudaError_t retain(CUmemGenericAllocationHandle *handle, const void *address) {
  const struct mapping *mapping = table_find(&mappings, address);
  REQUIRE(handle && mapping, cudaErrorInvalidValue);
  mapping->block->references++;
  *handle = (uintptr_t)mapping->block;
  return cudaSuccess;
}

static cudaError_t describe(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle) {
  const struct block *block = table_find(&blocks, (void *)handle);
  return block ? GIVE(properties, block->properties) : cudaErrorInvalidValue;
}

// ---- Mappings ----

static cudaError_t map(CUdeviceptr start, size_t size, size_t offset,
                       CUmemGenericAllocationHandle handle, unsigned long long flags) {
  struct block *block = table_find(&blocks, (void *)handle);
  const struct table_entry *room = table_find(&reservations, (void *)start);
  REQUIRE(block && room && is_granular(start) && is_granular(size) && !flags &&
              size <= room->start + room->size - start &&
              !table_find_range(&mappings, (void *)start, size),
          cudaErrorInvalidValue);
  REQUIRE(offset == 0 && size == block->size, cudaErrorNotSupported);
  if (block->is_mapped)
    return raise_aloud(cudaErrorNotSupported,
                       "cuMemMap cannot map memory at two addresses at once, since Heddle "
                       "translates no addresses: unmap the first");
  struct mapping *mapping = table_add(&mappings, sizeof *mapping, (void *)start, size);
  REQUIRE(mapping, cudaErrorMemoryAllocation);
  mapping->block = block;
  block->is_mapped = true;
  void *saved = block->saved;
  block->saved = NULL;
  heddle_status status =
      saved ? heddle_copy_to_device(the_gpu, (void *)start, saved, size) : HEDDLE_OK;
  free(saved);
  return from_status(status);
}

// Whether whole mappings cover the range, with no gap.
static bool is_covered(CUdeviceptr start, size_t size) {
  for (size_t done = 0; done < size;) {
    const struct table_entry *mapping = table_find(&mappings, (void *)(start + done));
    if (!mapping || mapping->start != start + done || mapping->size > size - done) return false;
    done += mapping->size;
  }
  return size > 0;
}

static cudaError_t unmap(CUdeviceptr start, size_t size) {
  CHECK(cudaDeviceSynchronize());
  REQUIRE(is_covered(start, size), cudaErrorInvalidValue);
  for (struct mapping *mapping; (mapping = table_find_range(&mappings, (void *)start, size));) {
    struct block *block = mapping->block;
    if (block->references) {
      if (!block->saved) block->saved = malloc(block->size);
      REQUIRE(block->saved, cudaErrorMemoryAllocation);
      CHECK(from_status(
          heddle_copy_to_host(the_gpu, block->saved, (void *)mapping->entry.start, block->size)));
    }
    table_remove(&mappings, mapping);
    block->is_mapped = false;
    drop_if_unused(block);
  }
  return cudaSuccess;
}

static cudaError_t set_access(CUdeviceptr start, size_t size, const CUmemAccessDesc *wishes,
                              size_t count) {
  REQUIRE(wishes && count && is_covered(start, size), cudaErrorInvalidValue);
  for (size_t i = 0; i < count; i++) {
    CHECK(check_location(wishes[i].location));
    if (wishes[i].flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
      return raise_aloud(cudaErrorNotSupported,
                         "cuMemSetAccess cannot protect memory, since Heddle translates no "
                         "addresses: ask for CU_MEM_ACCESS_FLAGS_PROT_READWRITE");
  }
  for (size_t done = 0; done < size;) {
    struct mapping *mapping = table_find(&mappings, (void *)(start + done));
    mapping->access = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    done += mapping->entry.size;
  }
  return cudaSuccess;
}

static cudaError_t get_access(unsigned long long *flags, const CUmemLocation *location,
                              CUdeviceptr address) {
  const struct mapping *mapping = table_find(&mappings, (void *)address);
  REQUIRE(mapping && location, cudaErrorInvalidValue);
  CHECK(check_location(*location));
  return GIVE(flags, mapping->access);
}

DRIVER_CALL(cuMemAddressReserve, NEEDS_INIT,
            (CUdeviceptr * start, size_t size, size_t alignment, CUdeviceptr hint,
             unsigned long long flags),
            ((void)hint, reserve(start, size, alignment, flags)))
DRIVER_CALL(cuMemAddressFree, NEEDS_INIT, (CUdeviceptr start, size_t size),
            free_addresses(start, size))
DRIVER_CALL(cuMemGetAllocationGranularity, NEEDS_INIT,
            (size_t *granularity, const CUmemAllocationProp *properties,
             CUmemAllocationGranularity_flags which),
            give_granularity(granularity, properties, which))
DRIVER_CALL(cuMemCreate, NEEDS_INIT,
            (CUmemGenericAllocationHandle * handle, size_t size,
             const CUmemAllocationProp *properties, unsigned long long flags),
            create(handle, size, properties, flags))
DRIVER_CALL(cuMemRelease, NEEDS_INIT, (CUmemGenericAllocationHandle handle), release(handle))
DRIVER_CALL(cuMemRetainAllocationHandle, NEEDS_INIT,
            (CUmemGenericAllocationHandle * handle, void *address), retain(handle, address))
DRIVER_CALL(cuMemGetAllocationPropertiesFromHandle, NEEDS_INIT,
            (CUmemAllocationProp * properties, CUmemGenericAllocationHandle handle),
            describe(properties, handle))
DRIVER_CALL(cuMemMap, NEEDS_INIT,
            (CUdeviceptr start, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
             unsigned long long flags),
            map(start, size, offset, handle, flags))
DRIVER_CALL(cuMemUnmap, NEEDS_INIT, (CUdeviceptr start, size_t size), unmap(start, size))
DRIVER_CALL(cuMemSetAccess, NEEDS_INIT,
            (CUdeviceptr start, size_t size, const CUmemAccessDesc *wishes, size_t count),
            set_access(start, size, wishes, count))
DRIVER_CALL(cuMemGetAccess, NEEDS_INIT,
            (unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address),
            get_access(flags, location, address))
