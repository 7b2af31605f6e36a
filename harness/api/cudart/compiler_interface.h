// The calls that compilers put in a program, besides those in cuda_runtime_api.h. At start-up each
// file registers its device code, and then the host address that stands for each kernel and
// variable.
#pragma once
#include "harness/cc/include/cuda_runtime_api.h"

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);

// Compilers pass more arguments to these three, all of which the PTX also gives.
void __cudaRegisterFunction(void **handle, const void *function, const char *unused,
                            const char *name);
void __cudaRegisterVar(void **handle, const void *symbol, const char *unused, const char *name);
void __cudaRegisterManagedVar(void **handle, void **pointer, const char *unused, const char *name);

// Comes before the host's first use of a managed variable. Returns whether their pointers are set.
char __cudaInitModule(void **handle);

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *function);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream);
