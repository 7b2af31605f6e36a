// Modules and libraries. Each is registered with the runtime as a program's own file is, so a
// CUfunction or CUkernel serves wherever the address of a __global__ function does.
#include <stdlib.h>
#include <string.h>

#include "harness/api/cuda/driver.h"
#include "harness/api/cudart/binary.h"
#include "harness/api/cudart/compiler_interface.h"
#include "harness/driver/gpu.h"

struct CUfunc_st {
  char *name;
};

// A library is a module that no context owns. After a reset it loads again when it is next used.
struct CUmod_st {
  struct table_entry entry;
  CUcontext owner;
  struct binary *binary;
  struct CUfunc_st *functions;
  unsigned function_count;
};

static struct table modules;

static cudaError_t check_module(CUmodule module) {
  return table_find(&modules, module) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

// ---- Loading ----

static cudaError_t unload(CUmodule module) {
  CHECK(check_module(module));
  const struct CUmod_st was = *module;
  table_remove(&modules, module); // first, since unloading may wait
  __cudaUnregisterFatBinary((void **)was.binary);
  for (unsigned i = 0; i < was.function_count; i++) free(was.functions[i].name);
  free(was.functions);
  return cudaSuccess;
}

void modules_unload(CUcontext owner) {
  for (CUmodule module = (CUmodule)modules.first; module;) {
    const bool is_owned = module->owner == owner;
    if (is_owned) (void)unload(module);
    module = (CUmodule)(is_owned ? modules.first : module->entry.next);
  }
}

// A load must find bad PTX, so it translates every kernel. One that needs a unit which this
// configuration lacks is refused when it is used.
static cudaError_t translate(CUmodule module, const struct jit *jit) {
  heddle_status status = binary_link_own(module->binary);
  if (status != HEDDLE_OK) return jit_fail(jit, error_of(status), heddle_error());
  heddle_module *loaded = module->binary->module;
  module->functions = calloc(loaded->contents->kernel_count + 1, sizeof *module->functions);
  REQUIRE(module->functions, cudaErrorMemoryAllocation);
  for (heddle_kernel *kernel; (kernel = heddle_kernel_at(loaded, module->function_count));) {
    if (heddle_prepare(kernel) == HEDDLE_BAD_MODULE)
      return jit_fail(jit, cudaErrorInvalidPtx, heddle_error());
    CUfunction function = &module->functions[module->function_count++];
    function->name = strdup(heddle_kernel_name(kernel));
    REQUIRE(function->name, cudaErrorMemoryAllocation);
    __cudaRegisterFunction((void **)module->binary, function, NULL, function->name);
  }
  return cudaSuccess;
}

static cudaError_t fill(CUmodule module, const char *path, const void *image,
                        const struct jit *jit) {
  module->binary = binary_add(NULL);
  REQUIRE(module->binary, cudaErrorMemoryAllocation);
  struct ptx_texts *ptx = &module->binary->own;
  CHECK(path ? image_read_file(path, jit, ptx) : image_read(image, IMAGE_OF_ANY_SIZE, jit, ptx));
  return translate(module, jit);
}

// The source is a file if it has a path.
static cudaError_t load(CUmodule *result, CUcontext owner, const char *path, const void *image,
                        const struct jit *jit) {
  ENTER();
  REQUIRE(result, cudaErrorInvalidValue);
  CUmodule module = table_add_handle(&modules, sizeof *module);
  REQUIRE(module, cudaErrorMemoryAllocation);
  module->owner = owner;
  cudaError_t error = fill(module, path, image, jit);
  if (error == cudaSuccess)
    *result = module;
  else
    (void)unload(module);
  return error;
}

cudaError_t module_try(const void *image, const struct jit *jit) {
  CUmodule module = NULL;
  CHECK(load(&module, NULL, NULL, image, jit));
  return unload(module);
}

static cudaError_t load_with(CUmodule *module, CUcontext owner, const char *path, const void *image,
                             unsigned count, const CUjit_option *options, void **values) {
  struct jit jit;
  CHECK(jit_read(&jit, count, options, values));
  return load(module, owner, path, image, &jit);
}

// ---- What is in one ----

static cudaError_t find_function(CUfunction *function, CUmodule module, const char *name) {
  REQUIRE(function && name, cudaErrorInvalidValue);
  CHECK(check_module(module));
  for (unsigned i = 0; i < module->function_count; i++)
    if (!strcmp(module->functions[i].name, name)) return GIVE(function, &module->functions[i]);
  return cudaErrorSymbolNotFound;
}

static cudaError_t count_functions(unsigned *count, CUmodule module) {
  CHECK(check_module(module));
  return GIVE(count, module->function_count);
}

static cudaError_t list_functions(CUfunction *functions, unsigned room, CUmodule module) {
  CHECK(check_module(module));
  REQUIRE(functions, cudaErrorInvalidValue);
  for (unsigned i = 0; i < room && i < module->function_count; i++)
    functions[i] = &module->functions[i];
  return cudaSuccess;
}

static cudaError_t find_variable(CUdeviceptr *pointer, size_t *size, CUmodule module,
                                 const char *name) {
  ENTER();
  REQUIRE(name && (pointer || size), cudaErrorInvalidValue);
  CHECK(check_module(module));
  CHECK(binary_load(module->binary));
  void *address;
  heddle_status status = heddle_find_variable(module->binary->module, name, &address, size);
  REQUIRE(status != HEDDLE_WRONG_CALL, cudaErrorSymbolNotFound);
  CHECK(from_status(status));
  if (pointer) *pointer = (uintptr_t)address;
  return cudaSuccess;
}

static cudaError_t find_managed(CUdeviceptr *pointer, size_t *size, CUmodule module,
                                const char *name) {
  CHECK(find_variable(pointer, size, module, name));
  const struct module *contents = module->binary->module->contents;
  for (size_t i = 0; i < contents->variable_count; i++)
    if (contents->variables[i].managed && !strcmp(contents->variables[i].name, name))
      return cudaSuccess;
  return cudaErrorSymbolNotFound;
}

static cudaError_t find_home(CUmodule *result, CUfunction function) {
  for (CUmodule module = (CUmodule)modules.first; module; module = (CUmodule)module->entry.next)
    if ((uintptr_t)function - (uintptr_t)module->functions <
        module->function_count * sizeof *function)
      return GIVE(result, module);
  struct kernel_entry *entry;
  CHECK(registry_find_kernel(function, &entry));
  return raise_aloud(cudaErrorNotSupported, "a kernel that is linked into the program has no "
                                            "CUmodule: use the runtime's calls for its symbols");
}

static cudaError_t module_of_library(CUmodule *module, CUlibrary library) {
  CHECK(check_module((CUmodule)library));
  return GIVE(module, (CUmodule)library);
}

static cudaError_t unload_module(CUmodule module) {
  CHECK(check_module(module));
  return module->owner ? unload(module) : cudaErrorNotPermitted;
}

// ---- Modules ----

DRIVER_CALL(cuModuleLoad, NEEDS_CONTEXT, (CUmodule * module, const char *path),
            load_with(module, current_context(), path, NULL, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadData, NEEDS_CONTEXT, (CUmodule * module, const void *image),
            load_with(module, current_context(), NULL, image, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadFatBinary, NEEDS_CONTEXT, (CUmodule * module, const void *image),
            load_with(module, current_context(), NULL, image, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadDataEx, NEEDS_CONTEXT,
            (CUmodule * module, const void *image, unsigned count, CUjit_option *options,
             void **values),
            load_with(module, current_context(), NULL, image, count, options, values))
DRIVER_CALL(cuModuleUnload, NEEDS_INIT, (CUmodule module), unload_module(module))
DRIVER_CALL(cuModuleGetFunction, NEEDS_INIT,
            (CUfunction * function, CUmodule module, const char *name),
            find_function(function, module, name))
DRIVER_CALL(cuModuleGetFunctionCount, NEEDS_INIT, (unsigned *count, CUmodule module),
            count_functions(count, module))
DRIVER_CALL(cuModuleEnumerateFunctions, NEEDS_INIT,
            (CUfunction * functions, unsigned room, CUmodule module),
            list_functions(functions, room, module))
DRIVER_CALL(cuModuleGetGlobal, NEEDS_INIT,
            (CUdeviceptr * pointer, size_t *size, CUmodule module, const char *name),
            find_variable(pointer, size, module, name))
DRIVER_CALL(cuModuleGetLoadingMode, NEEDS_INIT, (CUmoduleLoadingMode * mode),
            GIVE(mode, CU_MODULE_EAGER_LOADING))
DRIVER_CALL(cuFuncGetModule, NEEDS_INIT, (CUmodule * module, CUfunction function),
            find_home(module, function))

// ---- Libraries, whose own options are only hints ----

DRIVER_CALL(cuLibraryLoadData, NEEDS_INIT,
            (CUlibrary * library, const void *image, CUjit_option *options, void **values,
             unsigned count, CUlibraryOption *hints, void **hint_values, unsigned hint_count),
            hint_count && !(hints && hint_values)
                ? cudaErrorInvalidValue
                : load_with((CUmodule *)library, NULL, NULL, image, count, options, values))
DRIVER_CALL(cuLibraryLoadFromFile, NEEDS_INIT,
            (CUlibrary * library, const char *path, CUjit_option *options, void **values,
             unsigned count, CUlibraryOption *hints, void **hint_values, unsigned hint_count),
            hint_count && !(hints && hint_values)
                ? cudaErrorInvalidValue
                : load_with((CUmodule *)library, NULL, path, NULL, count, options, values))
DRIVER_CALL(cuLibraryUnload, NEEDS_INIT, (CUlibrary library), unload((CUmodule)library))
DRIVER_CALL(cuLibraryGetKernel, NEEDS_INIT,
            (CUkernel * kernel, CUlibrary library, const char *name),
            find_function((CUfunction *)kernel, (CUmodule)library, name))
DRIVER_CALL(cuLibraryGetKernelCount, NEEDS_INIT, (unsigned *count, CUlibrary library),
            count_functions(count, (CUmodule)library))
DRIVER_CALL(cuLibraryEnumerateKernels, NEEDS_INIT,
            (CUkernel * kernels, unsigned room, CUlibrary library),
            list_functions((CUfunction *)kernels, room, (CUmodule)library))
DRIVER_CALL(cuLibraryGetModule, NEEDS_CONTEXT, (CUmodule * module, CUlibrary library),
            module_of_library(module, library))
DRIVER_CALL(cuLibraryGetGlobal, NEEDS_CONTEXT,
            (CUdeviceptr * pointer, size_t *size, CUlibrary library, const char *name),
            find_variable(pointer, size, (CUmodule)library, name))
DRIVER_CALL(cuLibraryGetManaged, NEEDS_INIT,
            (CUdeviceptr * pointer, size_t *size, CUlibrary library, const char *name),
            find_managed(pointer, size, (CUmodule)library, name))
DRIVER_CALL(cuKernelGetLibrary, NEEDS_INIT, (CUlibrary * library, CUkernel kernel),
            find_home((CUmodule *)library, (CUfunction)kernel))
