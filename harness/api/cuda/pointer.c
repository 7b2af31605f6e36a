// What an address belongs to.
#include <string.h>

#include "harness/api/cuda/driver.h"
#include "harness/driver/allocation_tags.h"
#include "harness/driver/gpu.h"

// All zero for an address that is not the GPU's.
struct facts {
  struct cudaPointerAttributes runtime;
  CUdeviceptr start;
  size_t size;
  uint64_t number;
  CUcontext owner;
  CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS access;
  struct allocation_tags tags;
};

// A module keeps all its variables in one allocation.
static void narrow_to_variable(struct facts *facts, CUdeviceptr address) {
  for (const heddle_module *module = the_gpu->modules; module; module = module->next)
    for (size_t i = 0; module->storage && i < module->contents->variable_count; i++) {
      const struct variable *variable = &module->contents->variables[i];
      const uint64_t start = module->segment_base[variable->segment] + variable->offset;
      if (address - start >= variable->size) continue;
      facts->start = start;
      facts->size = variable->size;
      if (variable->managed) facts->runtime.type = cudaMemoryTypeManaged;
      if (variable->managed) facts->runtime.hostPointer = (void *)address;
    }
}

static cudaError_t find_facts(struct facts *facts, CUdeviceptr address) {
  *facts = (struct facts){0};
  CHECK(context_usable());
  const struct allocation *allocation = allocation_at(the_gpu, address);
  if (!allocation) return cudaSuccess;
  if (is_reserved(address) && !find_mapping(address, &facts->start, &facts->size))
    return cudaSuccess;
  if (!facts->size) {
    facts->start = allocation->start;
    facts->size = allocation->size;
  }
  facts->number = allocation_number(allocation);
  facts->tags = *tags_of(allocation);
  facts->access = facts->tags.is_read_only ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ
                                           : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
  facts->owner = allocation_owner((void *)address);
  CHECK(cudaPointerGetAttributes(&facts->runtime, (void *)address));
  if (allocation->kind == ALLOCATION_RUNTIME) narrow_to_variable(facts, address);
  return cudaSuccess;
}

static cudaError_t find_range(CUdeviceptr *start, size_t *size, CUdeviceptr address) {
  struct facts facts;
  CHECK(find_facts(&facts, address));
  REQUIRE(facts.size || (!start && !size), cudaErrorSymbolNotFound);
  if (start) *start = facts.start;
  if (size) *size = facts.size;
  return cudaSuccess;
}

static cudaError_t give_32(void *result, uint32_t value) {
  memcpy(result, &value, sizeof value);
  return cudaSuccess;
}

static cudaError_t give_64(void *result, uint64_t value) {
  memcpy(result, &value, sizeof value);
  return cudaSuccess;
}

static cudaError_t give_fact(void *result, CUpointer_attribute attribute,
                             const struct facts *facts) {
  REQUIRE(result, cudaErrorInvalidValue);
  const enum cudaMemoryType type = facts->runtime.type;
  const bool is_managed = type == cudaMemoryTypeManaged;
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_CONTEXT: return give_64(result, (uintptr_t)facts->owner);
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    return give_32(result, is_managed ? cudaMemoryTypeDevice : type);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    return give_64(result, (uintptr_t)facts->runtime.devicePointer);
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    return give_64(result, (uintptr_t)facts->runtime.hostPointer);
  case CU_POINTER_ATTRIBUTE_BUFFER_ID: return give_64(result, facts->number);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give_32(result, is_managed);
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return give_32(result, facts->size ? 0 : (uint32_t)CU_DEVICE_INVALID);
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give_64(result, facts->start);
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    return facts->size ? give_64(result, facts->size) : cudaSuccess;
  case CU_POINTER_ATTRIBUTE_MAPPED: return give_32(result, facts->size > 0);
  case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return give_32(result, facts->tags.syncs_copies);
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return give_64(result, (uintptr_t)facts->tags.pool);
  case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: return give_64(result, CU_MEM_HANDLE_TYPE_NONE);
  case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return give_32(result, facts->access);
  case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
  case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: return give_32(result, false);
  default:
    REQUIRE(attribute > 0 && attribute <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE,
            cudaErrorInvalidValue);
    return raise_aloud(cudaErrorNotSupported,
                       "pointer attribute %d is not supported: docs/driver_api.md lists those "
                       "that are",
                       (int)attribute);
  }
}

static cudaError_t get_one(void *result, CUpointer_attribute attribute, CUdeviceptr address) {
  struct facts facts;
  CHECK(find_facts(&facts, address));
  REQUIRE(facts.size &&
              (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || facts.runtime.hostPointer),
          cudaErrorInvalidValue);
  return give_fact(result, attribute, &facts);
}

static cudaError_t get_many(unsigned count, const CUpointer_attribute *attributes, void **results,
                            CUdeviceptr address) {
  REQUIRE(count && attributes && results, cudaErrorInvalidValue);
  struct facts facts;
  CHECK(find_facts(&facts, address));
  for (unsigned i = 0; i < count; i++) CHECK(give_fact(results[i], attributes[i], &facts));
  return cudaSuccess;
}

// The one attribute that may be set makes each copy or fill that has no stream wait for its end.
static cudaError_t set_one(const void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  CHECK(context_usable());
  const struct allocation *allocation = allocation_at(the_gpu, address);
  REQUIRE(value && allocation && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS,
          cudaErrorInvalidValue);
  tags_of(allocation)->syncs_copies = *(const unsigned *)value != 0;
  return cudaSuccess;
}

DRIVER_CALL(cuPointerSetAttribute, NEEDS_INIT,
            (const void *value, CUpointer_attribute attribute, CUdeviceptr address),
            set_one(value, attribute, address))
DRIVER_CALL(cuMemGetAddressRange, NEEDS_CONTEXT,
            (CUdeviceptr * start, size_t *size, CUdeviceptr address),
            find_range(start, size, address))
DRIVER_CALL(cuPointerGetAttribute, NEEDS_INIT,
            (void *result, CUpointer_attribute attribute, CUdeviceptr address),
            get_one(result, attribute, address))
DRIVER_CALL(cuPointerGetAttributes, NEEDS_INIT,
            (unsigned count, CUpointer_attribute *attributes, void **results, CUdeviceptr address),
            get_many(count, attributes, results, address))
