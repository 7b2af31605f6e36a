// The kernels and variables that a program registers, found by their host addresses.
#include "harness/api/cudart/binary.h"
#include "harness/api/cudart/compiler_interface.h"
#include "harness/api/cudart/table.h"

struct symbol {
  struct table_entry entry;
  struct binary *binary;
  const char *name;
  heddle_module *module; // where the members below were found; NULL before that
  struct kernel_entry kernel;
  void *address;
  size_t size;
  void **managed; // the host's pointer to a managed variable
};

static struct table functions, variables;

static struct symbol *first(const struct table *table) { return (struct symbol *)table->first; }
static struct symbol *after(const struct symbol *symbol) {
  return (struct symbol *)symbol->entry.next;
}

// ---- Finding ----

static cudaError_t resolve_variable(struct symbol *symbol) {
  CHECK(binary_load(symbol->binary));
  heddle_module *module = symbol->binary->module;
  if (symbol->module == module) return cudaSuccess;
  heddle_status status =
      heddle_find_variable(module, symbol->name, &symbol->address, &symbol->size);
  REQUIRE(status != HEDDLE_WRONG_CALL, cudaErrorInvalidSymbol);
  CHECK(from_status(status));
  symbol->module = module;
  if (symbol->managed) *symbol->managed = symbol->address;
  return cudaSuccess;
}

// On the host, a managed variable's address is its device address.
static struct symbol *managed_at(const void *address) {
  for (struct symbol *symbol = first(&variables); symbol; symbol = after(symbol)) {
    if (symbol->managed && symbol->module &&
        (uintptr_t)address - (uintptr_t)symbol->address < symbol->size)
      return symbol;
  }
  return NULL;
}

bool registry_is_managed(const void *address) { return managed_at(address) != NULL; }

cudaError_t registry_find_variable(const void *host_symbol, void **address, size_t *size) {
  struct symbol *symbol = table_find(&variables, host_symbol);
  if (!symbol) symbol = managed_at(host_symbol);
  REQUIRE(symbol, cudaErrorInvalidSymbol);
  CHECK(resolve_variable(symbol));
  *address = symbol->address;
  *size = symbol->size;
  return cudaSuccess;
}

cudaError_t registry_find_kernel(const void *function, struct kernel_entry **entry) {
  struct symbol *symbol = table_find(&functions, function);
  if (!symbol)
    return raise_aloud(cudaErrorInvalidResourceHandle,
                       "the program used a kernel that is not registered. Either the address is no "
                       "kernel's, or nvcc built it, and a static constructor or destructor used it "
                       "before its file had started or after that had ended");
  CHECK(binary_load(symbol->binary));
  heddle_module *module = symbol->binary->module;
  if (symbol->module != module) {
    heddle_kernel *kernel;
    if (heddle_find_kernel(module, symbol->name, &kernel) != HEDDLE_OK)
      return raise_aloud(cudaErrorInvalidDeviceFunction, "%s", heddle_error());
    symbol->kernel = (struct kernel_entry){kernel, symbol->binary->architecture, -1, -1};
    symbol->module = module;
  }
  *entry = &symbol->kernel;
  return cudaSuccess;
}

void *registry_function_of(const heddle_kernel *kernel) {
  for (struct symbol *symbol = first(&functions); symbol; symbol = after(symbol))
    if (symbol->module && symbol->kernel.kernel == kernel) return (void *)symbol->entry.start;
  return NULL;
}

static bool bind_managed_variables(void) {
  bool all = true;
  for (struct symbol *symbol = first(&variables); symbol; symbol = after(symbol)) {
    if (symbol->managed) all &= resolve_variable(symbol) == cudaSuccess;
  }
  return all;
}

void registry_reset(void) {
  binaries_reset();
  for (struct symbol *symbol = first(&functions); symbol; symbol = after(symbol))
    symbol->module = NULL;
  for (struct symbol *symbol = first(&variables); symbol; symbol = after(symbol))
    symbol->module = NULL;
  (void)bind_managed_variables();
}

// ---- Registering ----

void **__cudaRegisterFatBinary(void *wrapper) {
  LOCK();
  return (void **)binary_add(wrapper);
}

void __cudaRegisterFatBinaryEnd(void **handle) { (void)handle; }

// A template used in two files is registered by both, and either copy serves.
static struct symbol *add_symbol(struct table *table, void **handle, const void *host,
                                 const char *name) {
  if (!handle || table_find(table, host)) return NULL;
  struct symbol *symbol = table_add(table, sizeof *symbol, host, 1);
  if (!symbol) return NULL;
  symbol->binary = (struct binary *)handle;
  symbol->name = name;
  return symbol;
}

void __cudaRegisterFunction(void **handle, const void *function, const char *unused,
                            const char *name) {
  (void)unused;
  LOCK();
  add_symbol(&functions, handle, function, name);
}

void __cudaRegisterVar(void **handle, const void *symbol, const char *unused, const char *name) {
  (void)unused;
  LOCK();
  add_symbol(&variables, handle, symbol, name);
}

void __cudaRegisterManagedVar(void **handle, void **pointer, const char *unused, const char *name) {
  (void)unused;
  LOCK();
  struct symbol *symbol = add_symbol(&variables, handle, (const void *)pointer, name);
  if (symbol) symbol->managed = pointer;
}

char __cudaInitModule(void **handle) {
  (void)handle;
  LOCK();
  return (char)(the_gpu && bind_managed_variables());
}

static void remove_symbols(struct table *table, const struct binary *binary) {
  for (struct symbol *symbol = first(table), *next; symbol; symbol = next) {
    next = after(symbol);
    if (symbol->binary == binary) table_remove(table, symbol);
  }
}

void __cudaUnregisterFatBinary(void **handle) {
  LOCK();
  if (!handle) return;
  remove_symbols(&functions, (struct binary *)handle);
  remove_symbols(&variables, (struct binary *)handle);
  binary_remove((struct binary *)handle);
}
