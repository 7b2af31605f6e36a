// CUDA's handles for the driver's streams, and the one way by which work gets into them.
#pragma once
#include "harness/api/cudart/cudart.h"
#include "harness/api/cudart/table.h"
#include "harness/driver/capture.h"

struct stream_hints {
  struct cudaAccessPolicyWindow window;
  enum cudaSynchronizationPolicy policy;
  cudaLaunchMemSyncDomain domain;
  cudaLaunchMemSyncDomainMap domains;
};

struct CUstream_st {
  struct table_entry entry;
  struct CUctx_st *context; // in which it was made; NULL for a default stream
  struct stream own;        // the legacy stream's is the GPU's
  struct stream_hints hints;
};

struct CUevent_st {
  struct table_entry entry;
  unsigned flags;
  struct event *own;
};

// The default stream, for the form of a copy or fill that has no stream and may wait.
extern struct CUstream_st *const SYNCHRONOUS;

// Replaces a handle by its stream, which is never null or another special value.
cudaError_t find_stream(cudaStream_t *stream);
struct stream *queue_of(cudaStream_t found);
int nearest_priority(int priority);
void set_priority(cudaStream_t found, int priority); // or the nearest that there is
cudaError_t check_event(cudaEvent_t event);

// The same as find_stream, for a call that a capture takes, and for one that it forbids.
cudaError_t find_stream_for_work(cudaStream_t *stream);
cudaError_t find_uncaptured_stream(cudaStream_t *stream);
cudaError_t from_capture(enum capture_status status);
cudaError_t spoil_capture(cudaStream_t stream, cudaError_t error); // which has lost some work

// Takes the work over, even if that fails. It also follows `other`, which may be NULL.
cudaError_t submit(cudaStream_t stream, struct work *work, struct command *other);

// The same for a copy or a fill, but it waits where CUDA does.
cudaError_t submit_transfer(cudaStream_t stream, struct work *work);

// The end of each call that waits, with the status that the wait gave.
cudaError_t after_waiting(heddle_status status);

// For a call that asks: cudaErrorNotReady is no error of the thread's.
cudaError_t not_ready(void);

// ---- Work in CUDA's terms. These check their arguments, and submit nothing. ----

// A box of rows. Widths and x are in bytes.
cudaError_t describe_copy(struct work *work, struct cudaPitchedPtr to, struct cudaPos to_at,
                          struct cudaPitchedPtr from, struct cudaPos from_at,
                          struct cudaExtent size, enum cudaMemcpyKind kind);
cudaError_t describe_copy_3d(struct work *work, const struct cudaMemcpy3DParms *given);

// The pattern has 1, 2, 4 or 8 bytes. The width is in bytes.
cudaError_t describe_fill(struct work *work, struct cudaPitchedPtr to, struct cudaExtent size,
                          uint64_t pattern, uint32_t pattern_bytes);

// The address of each argument, if `extra` has them packed in a buffer; otherwise NULL. The caller
// frees `*unpacked`.
cudaError_t unpack_arguments(const void *function, void **arguments, void **extra,
                             void ***unpacked);

cudaError_t describe_launch(struct work *work, const struct kernel_entry *entry,
                            const cudaLaunchConfig_t *launch, void **arguments);
cudaError_t check_attribute(const struct kernel_entry *entry, const cudaLaunchConfig_t *launch,
                            const cudaLaunchAttribute *attribute);
cudaError_t find_symbol_to_write(const void *symbol, size_t offset, size_t size,
                                 enum cudaMemcpyKind kind, void **to);
cudaError_t find_symbol_to_read(const void *symbol, size_t offset, size_t size,
                                enum cudaMemcpyKind kind, void **from);
struct work describe_host_function(cudaHostFn_t function, void *data);

// Gives the node that a launch has just become its attributes, and those of its stream.
cudaError_t keep_captured_attributes(cudaStream_t found, const cudaLaunchConfig_t *launch);
