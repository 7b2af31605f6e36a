// Finds a call by its plain name, and by the version of CUDA that the caller was written for.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "asm/base/array.h"
#include "harness/api/cuda/driver.h"

// Each form after a call's first, in order.
static const struct {
  const char *name;
  int form, since;
} forms[] = {
#define FORM(name, form, since) {#name, form, since},
#include "harness/api/cuda/forms.def"
};

static const struct {
  const char *name;
  int since;
} versions[] = {
#define __HEDDLE_SINCE(name, since) {#name, since},
#define __HEDDLE_PER_THREAD_SINCE(name, since)
#include "harness/cc/include/heddle/driver_versions.def"
};

// A call that has several forms may have had its first before any version that is listed.
static bool came_after(const char *name, int version) {
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    if (!strcmp(forms[i].name, name)) return false;
  for (size_t i = 0; i < COUNT_OF(versions); i++)
    if (!strcmp(versions[i].name, name)) return versions[i].since > version;
  return false;
}

static void *find_export(const char *name, const char *form, const char *ending) {
  static void *library;
  Dl_info self;
  if (!library && dladdr(forms, &self)) library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  char symbol[256];
  (void)snprintf(symbol, sizeof symbol, "%s%s%s", name, form, ending);
  return dlsym(library, symbol);
}

static void *find_call(const char *name, int version, bool is_per_thread) {
  if (strncmp(name, "cu", 2) != 0 || name[2] < 'A' || name[2] > 'Z' || strchr(name, '_'))
    return NULL;
  char form[16] = "";
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    if (forms[i].since <= version && !strcmp(forms[i].name, name))
      (void)snprintf(form, sizeof form, "_v%d", forms[i].form);
  void *call = is_per_thread ? find_export(name, form, "_ptsz") : NULL;
  if (is_per_thread && !call) call = find_export(name, form, "_ptds");
  return call ? call : find_export(name, form, "");
}

static cudaError_t look_up(const char *name, void **call, int version, uint64_t flags,
                           CUdriverProcAddressQueryResult *status) {
  REQUIRE(name && call && version <= CUDA_VERSION &&
              flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
          cudaErrorInvalidValue);
  const bool is_per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ||
                             (flags == CU_GET_PROC_ADDRESS_DEFAULT && null_stream_is_per_thread);
  const bool is_too_new = came_after(name, version);
  *call = is_too_new ? NULL : find_call(name, version, is_per_thread);
  if (status) *status = *call ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  if (status && is_too_new) *status = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  return cudaSuccess;
}

static cudaError_t look_up_or_fail(const char *name, void **call, int version, uint64_t flags) {
  CHECK(look_up(name, call, version, flags, NULL));
  return *call ? cudaSuccess : cudaErrorSymbolNotFound;
}

DRIVER_CALL(cuGetProcAddress, NEEDS_NOTHING,
            (const char *name, void **call, int version, cuuint64_t flags,
             CUdriverProcAddressQueryResult *status),
            look_up(name, call, version, flags, status))

#undef cuGetProcAddress // CUDA 11's form has the plain name
DRIVER_CALL(cuGetProcAddress, NEEDS_NOTHING,
            (const char *name, void **call, int version, cuuint64_t flags),
            look_up_or_fail(name, call, version, flags))

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **call, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status) {
  ENTER_QUERY();
  return look_up(name, call, (int)version, flags, (CUdriverProcAddressQueryResult *)status);
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **call, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *status) {
  return cudaGetDriverEntryPointByVersion(name, call, CUDART_VERSION, flags, status);
}
