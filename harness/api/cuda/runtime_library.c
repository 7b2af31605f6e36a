// The runtime's calls for libraries and their kernels, which are the driver API's by other names.
#include "harness/api/cuda/driver.h"

// Starts the driver as the runtime does, makes the call, and keeps its error as the last one.
#define THROUGH_DRIVER(call)                                                                       \
  ENTER();                                                                                         \
  return raise_error((cudaError_t)(call))

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image,
                                enum cudaJitOption *options, void **values, unsigned count,
                                enum cudaLibraryOption *hints, void **hint_values,
                                unsigned hint_count) {
  THROUGH_DRIVER(cuLibraryLoadData(library, image, (CUjit_option *)options, values, count,
                                   (CUlibraryOption *)hints, hint_values, hint_count));
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                    enum cudaJitOption *options, void **values, unsigned count,
                                    enum cudaLibraryOption *hints, void **hint_values,
                                    unsigned hint_count) {
  THROUGH_DRIVER(cuLibraryLoadFromFile(library, path, (CUjit_option *)options, values, count,
                                       (CUlibraryOption *)hints, hint_values, hint_count));
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) { THROUGH_DRIVER(cuLibraryUnload(library)); }

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name) {
  THROUGH_DRIVER(cuLibraryGetKernel(kernel, library, name));
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library) {
  THROUGH_DRIVER(cuLibraryGetKernelCount(count, library));
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned room,
                                        cudaLibrary_t library) {
  THROUGH_DRIVER(cuLibraryEnumerateKernels(kernels, room, library));
}

cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *size, cudaLibrary_t library,
                                 const char *name) {
  THROUGH_DRIVER(cuLibraryGetGlobal((CUdeviceptr *)pointer, size, library, name));
}

cudaError_t cudaLibraryGetManaged(void **pointer, size_t *size, cudaLibrary_t library,
                                  const char *name) {
  THROUGH_DRIVER(cuLibraryGetManaged((CUdeviceptr *)pointer, size, library, name));
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
                                            int value, int device) {
  THROUGH_DRIVER(cuKernelSetAttribute((CUfunction_attribute)attribute, value, kernel, device));
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size) {
  THROUGH_DRIVER(cuFuncGetParamInfo((CUfunction)function, index, offset, size));
}
