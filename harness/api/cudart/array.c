#include "harness/api/cudart/array.h"

#include "harness/api/cudart/stream.h"

enum { WIDEST_ACCESS = 16 };

static struct table arrays;

void arrays_reset(void) { table_clear(&arrays); }

cudaError_t check_array(cudaArray_const_t array) {
  ENTER();
  REQUIRE(table_find(&arrays, array), cudaErrorInvalidResourceHandle);
  return cudaSuccess;
}

cudaArray_t array_with_rows(const void *start) {
  for (struct table_entry *entry = arrays.first; entry; entry = entry->next)
    if (((cudaArray_t)entry)->rows.ptr == start) return (cudaArray_t)entry;
  return NULL;
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

// One, two or four channels, all of one size.
cudaError_t check_format(const struct cudaChannelFormatDesc *format) {
  if (format->f > cudaChannelFormatKindNone)
    return raise_aloud(cudaErrorNotSupported,
                       "channel format %d is not supported: use signed, unsigned or float channels",
                       (int)format->f);
  int bits = format->x;
  bool sized = bits == 16 || bits == 32 || (bits == 8 && format->f != cudaChannelFormatKindFloat);
  bool alike = (format->y == 0 || format->y == bits) && format->z == format->w &&
               (format->z == 0 || format->z == format->y);
  REQUIRE(sized && alike && format->f != cudaChannelFormatKindNone,
          cudaErrorInvalidChannelDescriptor);
  return cudaSuccess;
}

static bool is_shape_allowed(struct cudaExtent extent, unsigned flags) {
  bool layered = flags & cudaArrayLayered;
  if (flags & cudaArrayTextureGather && (!extent.height || extent.depth)) return false;
  if (flags & cudaArrayCubemap)
    return extent.width == extent.height && extent.depth && extent.depth % CUBE_FACES == 0 &&
           (layered || extent.depth == CUBE_FACES);
  return layered ? extent.depth : extent.height || !extent.depth;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
  ENTER();
  REQUIRE(array && format, cudaErrorInvalidValue);
  CHECK(check_format(format));
  if (flags & ~(unsigned)(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                          cudaArrayTextureGather))
    return raise_aloud(cudaErrorNotSupported,
                       "sparse arrays and those for graphics are not supported: use a plain array");
  REQUIRE(extent.width > 0 && extent.width <= MAX_ARRAY_WIDTH &&
              extent.height <= MAX_ARRAY_HEIGHT && extent.depth <= MAX_ARRAY_DEPTH &&
              is_shape_allowed(extent, flags),
          cudaErrorInvalidValue);

  struct cudaExtent size = {extent.width, extent.height ? extent.height : 1,
                            extent.depth ? extent.depth : 1};
  size_t row_bytes = size.width * texel_bytes(*format);
  size_t pitch = (row_bytes + WIDEST_ACCESS - 1) / WIDEST_ACCESS * WIDEST_ACCESS;
  struct cudaPitchedPtr rows = {NULL, pitch, row_bytes, size.height};
  CHECK(cudaMalloc(&rows.ptr, pitch * size.height * size.depth));
  *array = table_add_handle(&arrays, sizeof **array);
  if (!*array) (void)cudaFree(rows.ptr);
  REQUIRE(*array, cudaErrorMemoryAllocation);
  **array = (struct cudaArray){(*array)->entry, *format, extent, size, flags, rows};
  return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  ENTER();
  if (!array) return cudaSuccess;
  CHECK(check_array(array));
  CHECK(cudaFree(array->rows.ptr));
  table_remove(&arrays, array);
  return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array) {
  CHECK(check_array(array));
  if (format) *format = array->format;
  if (extent) *extent = array->declared;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array) {
  REQUIRE(format, cudaErrorInvalidValue);
  return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}

// ---- Copies ----

static bool fits(size_t start, size_t length, size_t whole) {
  return start <= whole && length <= whole - start;
}

cudaError_t rows_of(cudaArray_const_t array, struct cudaPos at, struct cudaExtent box,
                    struct cudaPitchedPtr *rows) {
  CHECK(check_array(array));
  REQUIRE(fits(at.x, box.width, array->rows.xsize) && fits(at.y, box.height, array->size.height) &&
              fits(at.z, box.depth, array->size.depth),
          cudaErrorInvalidValue);
  *rows = array->rows;
  return cudaSuccess;
}

cudaError_t count_in_bytes(struct cudaMemcpy3DParms *copy) {
  cudaArray_const_t either = copy->srcArray ? copy->srcArray : copy->dstArray;
  if (either) CHECK(check_array(either));
  size_t unit = either ? texel_bytes(either->format) : 1;
  REQUIRE(!__builtin_mul_overflow(copy->extent.width, unit, &copy->extent.width),
          cudaErrorInvalidValue);
  if (copy->srcArray) {
    copy->srcPos.x *= unit;
    CHECK(rows_of(copy->srcArray, copy->srcPos, copy->extent, &copy->srcPtr));
  }
  if (copy->dstArray) {
    copy->dstPos.x *= unit;
    CHECK(rows_of(copy->dstArray, copy->dstPos, copy->extent, &copy->dstPtr));
  }
  return cudaSuccess;
}

cudaError_t describe_copy_3d(struct work *work, const struct cudaMemcpy3DParms *given) {
  REQUIRE(given && !given->srcArray != !given->srcPtr.ptr && !given->dstArray != !given->dstPtr.ptr,
          cudaErrorInvalidValue);
  struct cudaMemcpy3DParms copy = *given;
  CHECK(count_in_bytes(&copy));
  return describe_copy(work, copy.dstPtr, copy.dstPos, copy.srcPtr, copy.srcPos, copy.extent,
                       copy.kind);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
  LOCK();
  CHECK(check_stream(stream));
  struct work work;
  CHECK(describe_copy_3d(&work, copy));
  return submit_transfer(stream, &work);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
  return cudaMemcpy3DAsync(copy, SYNCHRONOUS);
}

// The address of a rectangle in the array's first slice.
static cudaError_t find_rectangle(cudaArray_const_t array, size_t x, size_t y, size_t width,
                                  size_t height, char **start) {
  struct cudaPitchedPtr rows = {0};
  CHECK(rows_of(array, (struct cudaPos){x, y, 0}, (struct cudaExtent){width, height, 1}, &rows));
  *start = (char *)rows.ptr + y * rows.pitch + x;
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t from_pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream) {
  char *start;
  CHECK(find_rectangle(to, x, y, width, height, &start));
  return cudaMemcpy2DAsync(start, to->rows.pitch, from, from_pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t to_pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream) {
  char *start;
  CHECK(find_rectangle(from, x, y, width, height, &start));
  return cudaMemcpy2DAsync(to, to_pitch, start, from->rows.pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from,
                                size_t from_pitch, size_t width, size_t height,
                                enum cudaMemcpyKind kind) {
  return cudaMemcpy2DToArrayAsync(to, x, y, from, from_pitch, width, height, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t to_pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2DFromArrayAsync(to, to_pitch, from, x, y, width, height, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind) {
  char *start;
  CHECK(find_rectangle(from, from_x, from_y, width, height, &start));
  return cudaMemcpy2DToArray(to, to_x, to_y, start, from->rows.pitch, width, height, kind);
}

// Copies bytes that run on from one row to the next, as up to three rectangles: the rest of the
// first row, the whole rows, and the start of the last.
static cudaError_t copy_run(cudaArray_const_t array, size_t x, size_t y, char *other, size_t size,
                            bool into_array, enum cudaMemcpyKind kind, cudaStream_t stream) {
  char *start;
  CHECK(find_rectangle(array, x, y, 0, 0, &start));
  size_t row_bytes = array->rows.xsize;
  size_t pitch = array->rows.pitch;
  size_t at = y * row_bytes + x;
  REQUIRE(fits(at, size, row_bytes * array->size.height * array->size.depth),
          cudaErrorInvalidValue);
  do {
    size_t column = at % row_bytes;
    size_t width = size < row_bytes - column ? size : row_bytes - column;
    size_t height = width == row_bytes ? size / row_bytes : 1;
    start = (char *)array->rows.ptr + at / row_bytes * pitch + column;
    CHECK(into_array
              ? cudaMemcpy2DAsync(start, pitch, other, row_bytes, width, height, kind, stream)
              : cudaMemcpy2DAsync(other, row_bytes, start, pitch, width, height, kind, stream));
    at += width * height;
    other += width * height;
    size -= width * height;
  } while (size);
  return cudaSuccess;
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(to, x, y, (char *)from, size, true, kind, stream);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(from, x, y, to, size, false, kind, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind) {
  return cudaMemcpyToArrayAsync(to, x, y, from, size, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind) {
  return cudaMemcpyFromArrayAsync(to, from, x, y, size, kind, SYNCHRONOUS);
}
