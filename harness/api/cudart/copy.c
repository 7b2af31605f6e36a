// Copies and fills of plain and pitched memory, and of symbols.
#include "harness/api/cudart/cudart.h"

// Pointers decide a copy's direction, but plain host memory is wrong where its kind says device.
static bool can_be_device(const void *pointer) {
  return heddle_memory_at(the_gpu, pointer) != HEDDLE_HOST_MEMORY;
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
  ENTER();
  REQUIRE(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (width == 0 || height == 0) return cudaSuccess;
  REQUIRE(width <= to_pitch && width <= from_pitch,
          height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
  bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  REQUIRE((!to_device || can_be_device(to)) && (!from_device || can_be_device(from)),
          cudaErrorInvalidValue);
  if (!can_be_device(to)) output_release(); // even an asynchronous copy to plain memory waits
  // The program may now find wrong results, and end without asking why.
  if (kind == cudaMemcpyDeviceToHost) context_report_unchecked();
  return from_status(heddle_copy_rows(the_gpu, to, to_pitch, from, from_pitch, width, height));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  CHECK(check_stream(stream));
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  output_release();
  return cudaMemcpy2D(to, size, from, size, size, 1, kind);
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
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, NULL);
}

static char *corner(struct cudaPitchedPtr box, struct cudaPos at, size_t slice) {
  return (char *)box.ptr + ((at.z + slice) * box.ysize + at.y) * box.pitch + at.x;
}

static bool slices_hold(struct cudaPitchedPtr box, struct cudaPos at, struct cudaExtent size) {
  return size.depth == 1 || (at.y <= box.ysize && size.height <= box.ysize - at.y);
}

cudaError_t copy_box(struct cudaPitchedPtr to, struct cudaPos to_at, struct cudaPitchedPtr from,
                     struct cudaPos from_at, struct cudaExtent size, enum cudaMemcpyKind kind) {
  if (size.width == 0 || size.height == 0 || size.depth == 0) return cudaSuccess;
  REQUIRE(to.ptr && from.ptr && slices_hold(to, to_at, size) && slices_hold(from, from_at, size),
          cudaErrorInvalidValue);
  for (size_t slice = 0; slice < size.depth; slice++)
    CHECK(cudaMemcpy2D(corner(to, to_at, slice), to.pitch, corner(from, from_at, slice), from.pitch,
                       size.width, size.height, kind));
  return cudaSuccess;
}

// ---- Fills ----

cudaError_t cudaMemset2D(void *pointer, size_t pitch, int byte, size_t width, size_t height) {
  ENTER();
  if (width == 0 || height == 0) return cudaSuccess;
  if (height == 1) pitch = width;
  return from_status(heddle_fill_rows(the_gpu, pointer, pitch, (uint8_t)byte, width, height));
}

cudaError_t cudaMemset2DAsync(void *pointer, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  CHECK(check_stream(stream));
  return cudaMemset2D(pointer, pitch, byte, width, height);
}

cudaError_t cudaMemset(void *pointer, int byte, size_t size) {
  return cudaMemset2D(pointer, size, byte, size, 1);
}

cudaError_t cudaMemsetAsync(void *pointer, int byte, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(pointer, size, byte, size, 1, stream);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitched, int byte, struct cudaExtent extent,
                              cudaStream_t stream) {
  CHECK(check_stream(stream));
  if (extent.width == 0 || extent.height == 0) return cudaSuccess;
  struct cudaPos origin = {0};
  REQUIRE(slices_hold(pitched, origin, extent), cudaErrorInvalidValue);
  for (size_t slice = 0; slice < extent.depth; slice++)
    CHECK(cudaMemset2D(corner(pitched, origin, slice), pitched.pitch, byte, extent.width,
                       extent.height));
  return cudaSuccess;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitched, int byte, struct cudaExtent extent) {
  return cudaMemset3DAsync(pitched, byte, extent, NULL);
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

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *to;
  CHECK(find_part(symbol, offset, size, &to));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
          cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *from;
  CHECK(find_part(symbol, offset, size, &from));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
          cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, from, size, offset, kind, NULL);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, size, offset, kind, NULL);
}
