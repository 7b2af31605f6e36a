// Contexts, and the way into and out of every call. All contexts share the one GPU: each only owns
// the work, memory and modules that were made in it, and the GPU is reset when the last one ends.
#include "asm/base/array.h"
#include "harness/api/cuda/driver.h"
#include "harness/driver/gpu.h"

struct CUctx_st {
  struct table_entry entry;
  unsigned long long id;
  unsigned flags;
  bool is_active;
  bool is_destroyed; // the record stays, since any thread's stack may hold it

  // Its last piece of work, and a mark that follows all that other streams were given before.
  struct command *latest, *earlier;
  uint32_t latest_stream;
};

static bool is_initialized;
static struct table created;
static struct CUctx_st primary = {.id = 1};
static unsigned primary_retains;
static bool runtime_retains_primary;

static _Thread_local CUcontext stack[64];
static _Thread_local size_t depth;
static _Thread_local unsigned calls_in_progress;

CUcontext current_context(void) { return depth ? stack[depth - 1] : NULL; }
CUcontext primary_context(void) { return &primary; }

static void make_current(CUcontext context) {
  if (depth == 0) depth = 1;
  stack[depth - 1] = context;
}

// ---- Every call ----

cudaError_t driver_enter(enum need need) {
  lock_take();
  calls_in_progress++;
  if (need == NEEDS_NOTHING) return cudaSuccess;
  REQUIRE(is_initialized, cudaErrorInitializationError);
  CHECK(context_opened());
  if (need == NEEDS_INIT) return cudaSuccess;
  REQUIRE(current_context(), cudaErrorDeviceUninitialized);
  return current_context()->is_active ? cudaSuccess : cudaErrorContextIsDestroyed;
}

// The two APIs number their errors alike, but the driver's has fewer.
CUresult driver_leave(cudaError_t error) {
  calls_in_progress--;
  lock_give();
  switch (error) {
  case cudaErrorInvalidConfiguration:
  case cudaErrorInvalidPitchValue:
  case cudaErrorInvalidDevicePointer:
  case cudaErrorInvalidMemcpyDirection: return CUDA_ERROR_INVALID_VALUE;
  case cudaErrorInvalidSymbol: return CUDA_ERROR_NOT_FOUND;
  case cudaErrorInvalidDeviceFunction: return CUDA_ERROR_INVALID_HANDLE;
  default: return (CUresult)error;
  }
}

static cudaError_t initialize(unsigned flags) {
  REQUIRE(flags == 0, cudaErrorInvalidValue);
  CHECK(context_opened());
  is_initialized = true;
  return cudaSuccess;
}

DRIVER_CALL(cuInit, NEEDS_NOTHING, (unsigned flags), initialize(flags))

// ---- What the runtime does to contexts ----

bool driver_is_calling(void) { return calls_in_progress > 0; }

void driver_follow_runtime(enum runtime_use use) {
  if (driver_is_calling()) return;
  is_initialized = true;
  if (use == RUNTIME_ASKS) return;
  if (use == RUNTIME_CHOOSES_DEVICE || !current_context()) make_current(&primary);
  if (current_context() == &primary) primary.is_active = runtime_retains_primary = true;
}

static bool is_only_context(CUcontext context) {
  for (struct table_entry *entry = created.first; entry; entry = entry->next)
    if ((CUcontext)entry != context && ((CUcontext)entry)->is_active) return false;
  return context == &primary || !primary.is_active;
}

void driver_note_work(cudaStream_t found) {
  CUcontext context = found->context ? found->context : current_context();
  if (!context) return;
  const struct stream *stream = queue_of(found);
  if (context->latest && context->latest_stream != stream->number)
    (void)command_extend(the_gpu, &context->earlier, &(struct work){0}, context->latest);
  command_replace(&context->latest, stream->last);
  context->latest_stream = stream->number;
}

static heddle_status wait_for(CUcontext context) {
  if (!context || is_only_context(context)) return heddle_wait(the_gpu);
  (void)queue_wait(the_gpu, context->latest);
  (void)queue_wait(the_gpu, context->earlier);
  queue_settle(the_gpu, SETTLE_BUT_FOR_SPINNING); // for the events that follow its work
  return gpu_failure(the_gpu);
}

heddle_status driver_wait(void) { return wait_for(current_context()); }

static void empty(CUcontext context) {
  context->is_active = false;
  command_replace(&context->latest, NULL);
  command_replace(&context->earlier, NULL);
  modules_unload(context);
  allocations_free(context);
}

void driver_reset(void) {
  empty(&primary);
  for (struct table_entry *entry = created.first; entry; entry = entry->next)
    empty((CUcontext)entry);
  virtual_memory_reset();
  runtime_retains_primary = false;
}

// ---- Making and ending ----

static cudaError_t check_context(CUcontext context) {
  REQUIRE(context == &primary || (context && table_find(&created, context) == context),
          cudaErrorDeviceUninitialized);
  return context->is_destroyed ? cudaErrorContextIsDestroyed : cudaSuccess;
}

// Only the last context may give up on work that cannot be done: none of that is another's.
static cudaError_t end(CUcontext context) {
  if (!context->is_active) return cudaSuccess;
  if (is_only_context(context))
    context_finish();
  else
    (void)after_waiting(wait_for(context));
  empty(context);
  return is_only_context(context) && !virtual_memory_is_in_use() ? cudaDeviceReset() : cudaSuccess;
}

static cudaError_t push(CUcontext context) {
  REQUIRE(context, cudaErrorInvalidValue);
  CHECK(check_context(context));
  if (depth == COUNT_OF(stack))
    return raise_aloud(cudaErrorMemoryAllocation,
                       "a thread's stack holds at most %zu contexts: pop each one that is pushed",
                       COUNT_OF(stack));
  stack[depth++] = context;
  return cudaSuccess;
}

static cudaError_t pop(CUcontext *context) {
  REQUIRE(depth > 0, cudaErrorDeviceUninitialized);
  if (context) *context = current_context();
  depth--;
  return cudaSuccess;
}

static cudaError_t set_current(CUcontext context) {
  if (!context) return depth ? pop(NULL) : cudaSuccess;
  CHECK(check_context(context));
  make_current(context);
  return cudaSuccess;
}

static cudaError_t create(CUcontext *context, bool is_special, unsigned flags, CUdevice device) {
  static unsigned long long last_id = 1;
  REQUIRE(context && flags <= CU_CTX_FLAGS_MASK, cudaErrorInvalidValue);
  CHECK(check_device(device));
  if (is_special)
    return raise_aloud(cudaErrorNotSupported,
                       "cuCtxCreate supports neither affinity nor graphics: give no parameters");
  CUcontext fresh = table_add_handle(&created, sizeof *fresh);
  REQUIRE(fresh, cudaErrorMemoryAllocation);
  CHECK(push(fresh));
  *fresh = (struct CUctx_st){fresh->entry, ++last_id, flags, .is_active = true};
  *context = fresh;
  return cudaSuccess;
}

static cudaError_t destroy(CUcontext context) {
  REQUIRE(context, cudaErrorInvalidValue);
  REQUIRE(context != &primary, cudaErrorDeviceUninitialized);
  CHECK(check_context(context));
  if (context == current_context()) depth--;
  context->is_destroyed = true;
  return end(context);
}

DRIVER_CALL(cuCtxCreate, NEEDS_INIT,
            (CUcontext * context, CUctxCreateParams *special, unsigned flags, CUdevice device),
            create(context, special && (special->numExecAffinityParams || special->cigParams),
                   flags, device))
DRIVER_CALL(cuCtxCreate_v3, NEEDS_INIT,
            (CUcontext * context, CUexecAffinityParam *affinities, int count, unsigned flags,
             CUdevice device),
            create(context, affinities &&count, flags, device))
DRIVER_CALL(cuCtxCreate_v2, NEEDS_INIT, (CUcontext * context, unsigned flags, CUdevice device),
            create(context, false, flags, device))
DRIVER_CALL(cuCtxDestroy, NEEDS_INIT, (CUcontext context), destroy(context))
DRIVER_CALL(cuCtxPushCurrent, NEEDS_INIT, (CUcontext context), push(context))
DRIVER_CALL(cuCtxPopCurrent, NEEDS_INIT, (CUcontext * context), pop(context))
DRIVER_CALL(cuCtxSetCurrent, NEEDS_INIT, (CUcontext context), set_current(context))
DRIVER_CALL(cuCtxGetCurrent, NEEDS_INIT, (CUcontext * context), GIVE(context, current_context()))

// ---- The primary context ----

static cudaError_t retain_primary(CUcontext *context, CUdevice device) {
  CHECK(check_device(device));
  CHECK(GIVE(context, &primary));
  primary_retains++;
  primary.is_active = true;
  return cudaSuccess;
}

static cudaError_t release_primary(CUdevice device) {
  CHECK(check_device(device));
  REQUIRE(primary_retains > 0, cudaErrorDeviceUninitialized);
  return --primary_retains || runtime_retains_primary ? cudaSuccess : end(&primary);
}

static cudaError_t reset_primary(CUdevice device) {
  CHECK(check_device(device));
  return end(&primary);
}

static cudaError_t set_flags(CUcontext context, CUdevice device, unsigned flags) {
  CHECK(check_device(device));
  REQUIRE(flags <= CU_CTX_FLAGS_MASK, cudaErrorInvalidValue);
  context->flags = flags;
  return cudaSuccess;
}

static cudaError_t describe_primary(CUdevice device, unsigned *flags, int *is_active) {
  CHECK(check_device(device));
  CHECK(GIVE(flags, primary.flags));
  return GIVE(is_active, primary.is_active);
}

DRIVER_CALL(cuDevicePrimaryCtxRetain, NEEDS_INIT, (CUcontext * context, CUdevice device),
            retain_primary(context, device))
DRIVER_CALL(cuDevicePrimaryCtxRelease, NEEDS_INIT, (CUdevice device), release_primary(device))
DRIVER_CALL(cuDevicePrimaryCtxReset, NEEDS_INIT, (CUdevice device), reset_primary(device))
DRIVER_CALL(cuDevicePrimaryCtxSetFlags, NEEDS_INIT, (CUdevice device, unsigned flags),
            set_flags(&primary, device, flags))
DRIVER_CALL(cuDevicePrimaryCtxGetState, NEEDS_INIT,
            (CUdevice device, unsigned *flags, int *is_active),
            describe_primary(device, flags, is_active))

// ---- Using a context ----

// A deed for a context that the program names, where null stands for the current one.
#define IN(context, deed) (choose(&(context)) != cudaSuccess ? choose(&(context)) : (deed))

static cudaError_t choose(CUcontext *context) {
  if (!*context) *context = current_context();
  return check_context(*context);
}

static cudaError_t synchronize(CUcontext context) {
  CHECK(push(context));
  const cudaError_t error = cudaDeviceSynchronize();
  depth--;
  return error;
}

// As on an H100, contexts of one device are not peers.
static cudaError_t enable_peer(CUcontext peer, unsigned flags) {
  CHECK(check_context(peer));
  return flags ? cudaErrorInvalidValue : cudaErrorPeerAccessUnsupported;
}

enum { CONTEXT_API_VERSION = 3020 };

DRIVER_CALL(cuCtxGetDevice, NEEDS_CONTEXT, (CUdevice * device), cudaGetDevice(device))
DRIVER_CALL(cuCtxGetDevice_v2, NEEDS_INIT, (CUdevice * device, CUcontext context),
            IN(context, cudaGetDevice(device)))
DRIVER_CALL(cuCtxSynchronize, NEEDS_CONTEXT, (void), cudaDeviceSynchronize())
DRIVER_CALL(cuCtxSynchronize_v2, NEEDS_INIT, (CUcontext context), IN(context, synchronize(context)))
DRIVER_CALL(cuCtxGetId, NEEDS_INIT, (CUcontext context, unsigned long long *id),
            IN(context, GIVE(id, context->id)))
DRIVER_CALL(cuCtxGetApiVersion, NEEDS_INIT, (CUcontext context, unsigned *version),
            IN(context, GIVE(version, CONTEXT_API_VERSION)))
DRIVER_CALL(cuCtxGetFlags, NEEDS_CONTEXT, (unsigned *flags), GIVE(flags, current_context()->flags))
DRIVER_CALL(cuCtxSetFlags, NEEDS_CONTEXT, (unsigned flags), set_flags(current_context(), 0, flags))
DRIVER_CALL(cuCtxGetLimit, NEEDS_CONTEXT, (size_t *value, CUlimit limit),
            cudaDeviceGetLimit(value, (enum cudaLimit)limit))
DRIVER_CALL(cuCtxSetLimit, NEEDS_CONTEXT, (CUlimit limit, size_t value),
            cudaDeviceSetLimit((enum cudaLimit)limit, value))
DRIVER_CALL(cuCtxGetCacheConfig, NEEDS_CONTEXT, (CUfunc_cache * preference),
            cudaDeviceGetCacheConfig((enum cudaFuncCache *)preference))
DRIVER_CALL(cuCtxSetCacheConfig, NEEDS_CONTEXT, (CUfunc_cache preference),
            cudaDeviceSetCacheConfig((enum cudaFuncCache)preference))
DRIVER_CALL(cuCtxGetStreamPriorityRange, NEEDS_CONTEXT, (int *least, int *greatest),
            cudaDeviceGetStreamPriorityRange(least, greatest))
DRIVER_CALL(cuCtxGetSharedMemConfig, NEEDS_CONTEXT, (CUsharedconfig * banks),
            cudaDeviceGetSharedMemConfig((enum cudaSharedMemConfig *)banks))
DRIVER_CALL(cuCtxSetSharedMemConfig, NEEDS_CONTEXT, (CUsharedconfig banks),
            cudaDeviceSetSharedMemConfig((enum cudaSharedMemConfig)banks))
DRIVER_CALL(cuCtxResetPersistingL2Cache, NEEDS_CONTEXT, (void), cudaCtxResetPersistingL2Cache())
DRIVER_CALL(cuCtxEnablePeerAccess, NEEDS_CONTEXT, (CUcontext peer, unsigned flags),
            enable_peer(peer, flags))
DRIVER_CALL(cuCtxDisablePeerAccess, NEEDS_CONTEXT, (CUcontext peer),
            IN(peer, cudaErrorPeerAccessNotEnabled))
