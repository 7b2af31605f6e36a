// Copies and fills of plain and pitched memory, and of symbols.
#include "harness/api/cudart/stream.h"
#include "harness/driver/allocation_tags.h"
#include "harness/driver/gpu.h"

// Up to this much pageable memory is copied aside, so that its call need not wait.
enum { MOST_STAGED_BYTES = 64 << 10 };

static bool is_pageable(const void *pointer) {
  return heddle_memory_at(the_gpu, pointer) == HEDDLE_HOST_MEMORY;
}

static bool syncs_copies(const void *pointer) {
  const struct allocation *allocation = allocation_at(the_gpu, (uintptr_t)pointer);
  return allocation && tags_of(allocation)->syncs_copies;
}

static bool must_wait(cudaStream_t stream, const struct work *work) {
  const struct copy *copy = &work->copy;
  const bool has_source = work->kind == WORK_COPY;
  if (stream == SYNCHRONOUS)
    return !copy->to.on_device || (has_source && !copy->from.on_device) ||
           host_memory_is_pinned(copy->to.start) || memory_is_managed(copy->to.start) ||
           memory_is_managed(copy->from.start) || syncs_copies(copy->to.start) ||
           syncs_copies(copy->from.start);
  if (!copy->to.on_device && !copy->from.on_device) return true;
  return is_pageable(copy->to.start) ||
         (has_source && is_pageable(copy->from.start) &&
          copy->width * copy->rows * copy->slices > MOST_STAGED_BYTES);
}

cudaError_t submit_transfer(cudaStream_t stream, struct work *work) {
  LOCK();
  if (work->kind == WORK_NONE) return check_stream(stream);
  const bool waits = must_wait(stream, work);
  CHECK(stream == SYNCHRONOUS ? find_uncaptured_stream(&stream) : find_stream_for_work(&stream));
  if (queue_of(stream)->capture) return submit(stream, work, NULL);
  // The program may now find wrong results, and end without asking why.
  if (work->copy.from.on_device && !work->copy.to.on_device) context_report_unchecked();
  if (!waits && work->kind == WORK_COPY && is_pageable(work->copy.from.start))
    CHECK(from_status(work_stage(work)));
  CHECK(submit(stream, work, NULL));
  return waits ? after_waiting(stream_wait(the_gpu, queue_of(stream))) : cudaSuccess;
}

// ---- Copies ----

static bool is_empty(struct cudaExtent size) { return !size.width || !size.height || !size.depth; }

static bool slices_hold(struct cudaPitchedPtr box, struct cudaPos at, struct cudaExtent size) {
  return size.depth == 1 || (at.y <= box.ysize && size.height <= box.ysize - at.y);
}

static struct side side_of(struct cudaPitchedPtr box, struct cudaPos at) {
  const char *corner = (const char *)box.ptr + (at.z * box.ysize + at.y) * box.pitch + at.x;
  return side_at(the_gpu, corner, box.pitch, box.ysize * box.pitch);
}

// To the driver, reserved addresses are one allocation, whether or not they are mapped.
static cudaError_t check_mapped(const struct copy *copy, struct side side) {
  const size_t span =
      (copy->slices - 1) * side.slice_pitch + (copy->rows - 1) * side.pitch + copy->width;
  return raise_error(runs_into_unmapped(side.start, span) ? cudaErrorInvalidValue : cudaSuccess);
}

// Pointers decide a copy's direction, but plain host memory is wrong where its kind says device.
cudaError_t describe_copy(struct work *work, struct cudaPitchedPtr to, struct cudaPos to_at,
                          struct cudaPitchedPtr from, struct cudaPos from_at,
                          struct cudaExtent size, enum cudaMemcpyKind kind) {
  *work = (struct work){0};
  REQUIRE(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (is_empty(size)) return cudaSuccess;
  REQUIRE(size.width <= to.pitch && size.width <= from.pitch,
          size.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
  REQUIRE(to.ptr && from.ptr && slices_hold(to, to_at, size) && slices_hold(from, from_at, size),
          cudaErrorInvalidValue);
  const struct copy copy = {.to = side_of(to, to_at),
                            .from = side_of(from, from_at),
                            .width = size.width,
                            .rows = size.height,
                            .slices = size.depth};
  bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  REQUIRE(!(to_device && is_pageable(copy.to.start)) &&
              !(from_device && is_pageable(copy.from.start)),
          cudaErrorInvalidValue);
  CHECK(check_mapped(&copy, copy.to));
  CHECK(check_mapped(&copy, copy.from));
  *work = (struct work){WORK_COPY, .copy = copy};
  return from_status(work_check(the_gpu, work));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  LOCK();
  CHECK(check_stream(stream));
  const struct cudaPos origin = {0};
  struct work work;
  CHECK(describe_copy(&work, (struct cudaPitchedPtr){.ptr = to, .pitch = to_pitch}, origin,
                      (struct cudaPitchedPtr){.ptr = (void *)from, .pitch = from_pitch}, origin,
                      (struct cudaExtent){width, height, 1}, kind));
  return submit_transfer(stream, &work);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, size, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream) {
  CHECK(check_device(to_device));
  CHECK(check_device(from_device));
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t size) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, SYNCHRONOUS);
}

// ---- Fills ----

cudaError_t describe_fill(struct work *work, struct cudaPitchedPtr to, struct cudaExtent size,
                          uint64_t pattern, uint32_t pattern_bytes) {
  *work = (struct work){0};
  if (is_empty(size)) return cudaSuccess;
  if (size.height == 1 && size.depth == 1) to.pitch = size.width;
  REQUIRE(slices_hold(to, (struct cudaPos){0}, size) &&
              ((uintptr_t)to.ptr | to.pitch) % pattern_bytes == 0,
          cudaErrorInvalidValue);
  *work = (struct work){WORK_FILL, .copy = {.to = {to.ptr, to.pitch, to.ysize * to.pitch, true},
                                            .width = size.width,
                                            .rows = size.height,
                                            .slices = size.depth,
                                            .pattern = pattern,
                                            .pattern_bytes = pattern_bytes}};
  CHECK(check_mapped(&work->copy, work->copy.to));
  return from_status(work_check(the_gpu, work));
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitched, int byte, struct cudaExtent extent,
                              cudaStream_t stream) {
  LOCK();
  CHECK(check_stream(stream));
  struct work work;
  CHECK(describe_fill(&work, pitched, extent, (uint8_t)byte, 1));
  return submit_transfer(stream, &work);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitched, int byte, struct cudaExtent extent) {
  return cudaMemset3DAsync(pitched, byte, extent, SYNCHRONOUS);
}

cudaError_t cudaMemset2DAsync(void *pointer, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  return cudaMemset3DAsync((struct cudaPitchedPtr){.ptr = pointer, .pitch = pitch}, byte,
                           (struct cudaExtent){width, height, 1}, stream);
}

cudaError_t cudaMemset2D(void *pointer, size_t pitch, int byte, size_t width, size_t height) {
  return cudaMemset2DAsync(pointer, pitch, byte, width, height, SYNCHRONOUS);
}

cudaError_t cudaMemsetAsync(void *pointer, int byte, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(pointer, size, byte, size, 1, stream);
}

cudaError_t cudaMemset(void *pointer, int byte, size_t size) {
  return cudaMemsetAsync(pointer, byte, size, SYNCHRONOUS);
}

// ---- Symbols ----

static cudaError_t find_part(const void *symbol, size_t offset, size_t size, void **pointer) {
  ENTER();
  size_t whole;
  CHECK(registry_find_variable(symbol, pointer, &whole));
  REQUIRE(offset <= whole && size <= whole - offset, cudaErrorInvalidValue);
  *pointer = (char *)*pointer + offset;
  return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
  REQUIRE(pointer, cudaErrorInvalidValue);
  return find_part(symbol, 0, 0, pointer);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
  ENTER();
  REQUIRE(size, cudaErrorInvalidValue);
  void *pointer;
  return registry_find_variable(symbol, &pointer, size);
}

cudaError_t find_symbol_to_write(const void *symbol, size_t offset, size_t size,
                                 enum cudaMemcpyKind kind, void **to) {
  CHECK(find_part(symbol, offset, size, to));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
          cudaErrorInvalidMemcpyDirection);
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *to;
  CHECK(find_symbol_to_write(symbol, offset, size, kind, &to));
  return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t find_symbol_to_read(const void *symbol, size_t offset, size_t size,
                                enum cudaMemcpyKind kind, void **from) {
  CHECK(find_part(symbol, offset, size, from));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
          cudaErrorInvalidMemcpyDirection);
  return cudaSuccess;
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *from;
  CHECK(find_symbol_to_read(symbol, offset, size, kind, &from));
  return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, from, size, offset, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, size, offset, kind, SYNCHRONOUS);
}
