// Under --default-stream per-thread, each call that uses a null stream links to another name.
#pragma once

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(__CUDA_ARCH__)
#define __HEDDLE_PRAGMA(text) _Pragma(#text)
#define __HEDDLE_PER_THREAD(name, ending) __HEDDLE_PRAGMA(redefine_extname name name##ending)
#include "per_thread.def"
#undef __HEDDLE_PER_THREAD
#endif
