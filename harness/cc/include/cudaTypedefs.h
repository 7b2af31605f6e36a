// The types of the pointers that cuGetProcAddress gives, as PFN_CALL_vVERSION. For C and C++.
#pragma once
#include "cuda.h"

#define __HEDDLE_SINCE(name, version) typedef __typeof__(name) *PFN_##name##_v##version;
#define __HEDDLE_PER_THREAD_SINCE(name, version) typedef __typeof__(name) *PFN_##name##_v##version;
#include "heddle/driver_versions.def"
#undef __HEDDLE_SINCE
#undef __HEDDLE_PER_THREAD_SINCE

// Forms for which a plain name does not stand.
typedef CUresult (*PFN_cuCtxCreate_v3020)(CUcontext *context, unsigned flags, CUdevice device);
typedef CUresult (*PFN_cuCtxCreate_v11040)(CUcontext *context, CUexecAffinityParam *affinities,
                                           int count, unsigned flags, CUdevice device);
typedef CUresult (*PFN_cuGetProcAddress_v11030)(const char *name, void **call, int version,
                                                cuuint64_t flags);
typedef __typeof__(cuCtxGetDevice_v2) *PFN_cuCtxGetDevice_v13000;
typedef __typeof__(cuCtxSynchronize_v2) *PFN_cuCtxSynchronize_v13000;
typedef __typeof__(cuStreamGetCtx_v2) *PFN_cuStreamGetCtx_v12050;
