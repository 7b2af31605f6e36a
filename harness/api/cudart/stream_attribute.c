// A stream's attributes. All but its priority are hints about caches and waiting, and only kept.
#include "harness/api/cudart/stream.h"

// The L2 has no lines set aside.
cudaError_t cudaCtxResetPersistingL2Cache(void) {
  ENTER();
  return cudaSuccess;
}

static bool is_window(const struct cudaAccessPolicyWindow *window) {
  return window->hitRatio >= 0 && window->hitRatio <= 1 &&
         window->hitProp <= cudaAccessPropertyPersisting &&
         window->missProp < cudaAccessPropertyPersisting;
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   const cudaStreamAttrValue *value) {
  LOCK();
  CHECK(find_stream(&stream));
  REQUIRE(value, cudaErrorInvalidValue);
  struct stream_hints *hints = &stream->hints;
  switch (id) {
  case cudaStreamAttributePriority: set_priority(stream, value->priority); break;
  case cudaStreamAttributeMemSyncDomainMap: hints->domains = value->memSyncDomainMap; break;
  case cudaStreamAttributeMemSyncDomain:
    REQUIRE(value->memSyncDomain <= cudaLaunchMemSyncDomainRemote, cudaErrorInvalidValue);
    hints->domain = value->memSyncDomain;
    break;
  case cudaStreamAttributeAccessPolicyWindow:
    REQUIRE(is_window(&value->accessPolicyWindow), cudaErrorInvalidValue);
    hints->window = value->accessPolicyWindow;
    break;
  case cudaStreamAttributeSynchronizationPolicy:
    REQUIRE(value->syncPolicy >= cudaSyncPolicyAuto &&
                value->syncPolicy <= cudaSyncPolicyBlockingSync,
            cudaErrorInvalidValue);
    hints->policy = value->syncPolicy;
    break;
  default: return raise_error(cudaErrorInvalidValue);
  }
  return cudaSuccess;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   cudaStreamAttrValue *value) {
  LOCK();
  CHECK(find_stream(&stream));
  REQUIRE(value, cudaErrorInvalidValue);
  const struct stream_hints *hints = &stream->hints;
  switch (id) {
  case cudaStreamAttributePriority: return cudaStreamGetPriority(stream, &value->priority);
  case cudaStreamAttributeMemSyncDomainMap: value->memSyncDomainMap = hints->domains; break;
  case cudaStreamAttributeMemSyncDomain: value->memSyncDomain = hints->domain; break;
  case cudaStreamAttributeAccessPolicyWindow: value->accessPolicyWindow = hints->window; break;
  case cudaStreamAttributeSynchronizationPolicy: // as on an H100, one that was never set is -1
    value->syncPolicy = hints->policy ? hints->policy : (enum cudaSynchronizationPolicy)(-1);
    break;
  default: return raise_error(cudaErrorInvalidValue);
  }
  return cudaSuccess;
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  LOCK();
  int priority;
  CHECK(find_stream(&to));
  CHECK(find_stream(&from));
  CHECK(cudaStreamGetPriority(from, &priority));
  set_priority(to, priority);
  to->hints = from->hints;
  return cudaSuccess;
}
