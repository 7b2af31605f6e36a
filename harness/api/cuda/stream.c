// Streams and events, which are the runtime's own, and a stream's waits and writes on memory.
#include "harness/api/cuda/driver.h"

static cudaError_t find_context(CUstream stream, CUcontext *context) {
  CHECK(check_stream(stream));
  return GIVE(context, need_of(stream) == NEEDS_CONTEXT ? current_context() : stream->context);
}

DRIVER_CALL(cuStreamCreate, NEEDS_CONTEXT, (CUstream * stream, unsigned flags),
            cudaStreamCreateWithFlags(stream, flags))
DRIVER_CALL(cuStreamCreateWithPriority, NEEDS_CONTEXT,
            (CUstream * stream, unsigned flags, int priority),
            cudaStreamCreateWithPriority(stream, flags, priority))
DRIVER_CALL(cuStreamDestroy, NEEDS_INIT, (CUstream stream), cudaStreamDestroy(stream))
DRIVER_CALL(cuStreamGetFlags, need_of(stream), (CUstream stream, unsigned *flags),
            cudaStreamGetFlags(stream, flags))
DRIVER_CALL(cuStreamGetPriority, need_of(stream), (CUstream stream, int *priority),
            cudaStreamGetPriority(stream, priority))
DRIVER_CALL(cuStreamGetId, need_of(stream), (CUstream stream, unsigned long long *id),
            cudaStreamGetId(stream, id))
DRIVER_CALL(cuStreamGetDevice, need_of(stream), (CUstream stream, CUdevice *device),
            cudaStreamGetDevice(stream, device))
DRIVER_CALL(cuStreamGetCtx, need_of(stream), (CUstream stream, CUcontext *context),
            find_context(stream, context))
DRIVER_CALL(cuStreamGetCtx_v2, need_of(stream),
            (CUstream stream, CUcontext *context, CUgreenCtx *green),
            ((void)GIVE(green, NULL), find_context(stream, context)))
DRIVER_CALL(cuStreamGetAttribute, need_of(stream),
            (CUstream stream, CUstreamAttrID id, CUstreamAttrValue *value),
            cudaStreamGetAttribute(stream, (cudaStreamAttrID)id, (cudaStreamAttrValue *)value))
DRIVER_CALL(cuStreamSetAttribute, need_of(stream),
            (CUstream stream, CUstreamAttrID id, const CUstreamAttrValue *value),
            cudaStreamSetAttribute(stream, (cudaStreamAttrID)id,
                                   (const cudaStreamAttrValue *)value))
DRIVER_CALL(cuStreamCopyAttributes, need_of(to), (CUstream to, CUstream from),
            cudaStreamCopyAttributes(to, from))
DRIVER_CALL(cuStreamQuery, need_of(stream), (CUstream stream), cudaStreamQuery(stream))
DRIVER_CALL(cuStreamSynchronize, need_of(stream), (CUstream stream), cudaStreamSynchronize(stream))
DRIVER_CALL(cuStreamWaitEvent, need_of(stream), (CUstream stream, CUevent event, unsigned flags),
            cudaStreamWaitEvent(stream, event, flags))
DRIVER_CALL(cuStreamAddCallback, need_of(stream),
            (CUstream stream, CUstreamCallback callback, void *data, unsigned flags),
            cudaStreamAddCallback(stream, (cudaStreamCallback_t)callback, data, flags))
DRIVER_CALL(cuStreamIsCapturing, need_of(stream), (CUstream stream, CUstreamCaptureStatus *status),
            cudaStreamIsCapturing(stream, (enum cudaStreamCaptureStatus *)status))

// ---- Events ----

DRIVER_CALL(cuEventCreate, NEEDS_CONTEXT, (CUevent * event, unsigned flags),
            cudaEventCreateWithFlags(event, flags))
DRIVER_CALL(cuEventDestroy, NEEDS_INIT, (CUevent event), cudaEventDestroy(event))
DRIVER_CALL(cuEventRecord, need_of(stream), (CUevent event, CUstream stream),
            cudaEventRecord(event, stream))
DRIVER_CALL(cuEventRecordWithFlags, need_of(stream),
            (CUevent event, CUstream stream, unsigned flags),
            cudaEventRecordWithFlags(event, stream, flags))
DRIVER_CALL(cuEventQuery, NEEDS_INIT, (CUevent event), cudaEventQuery(event))
DRIVER_CALL(cuEventSynchronize, NEEDS_INIT, (CUevent event), cudaEventSynchronize(event))
DRIVER_CALL(cuEventElapsedTime, NEEDS_INIT, (float *milliseconds, CUevent start, CUevent end),
            cudaEventElapsedTime(milliseconds, start, end))

// ---- Values in memory ----

static cudaError_t describe_wait(struct work *work, CUdeviceptr address, uint64_t value,
                                 uint32_t bytes, unsigned flags) {
  REQUIRE(flags <= CU_STREAM_WAIT_VALUE_NOR, cudaErrorInvalidValue);
  *work =
      (struct work){WORK_AWAIT, .await = {(void *)address, value, bytes, (enum comparison)flags}};
  return from_status(work_check(the_gpu, work));
}

static cudaError_t describe_write(struct work *work, CUdeviceptr address, uint64_t value,
                                  uint32_t bytes, unsigned flags) {
  REQUIRE(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER, cudaErrorInvalidValue);
  return describe_fill(work, (struct cudaPitchedPtr){.ptr = (void *)address},
                       (struct cudaExtent){bytes, 1, 1}, value, bytes);
}

static cudaError_t wait_value(CUstream stream, CUdeviceptr address, uint64_t value, uint32_t bytes,
                              unsigned flags) {
  struct work work;
  CHECK(describe_wait(&work, address, value, bytes, flags));
  return submit(stream, &work, NULL);
}

static cudaError_t write_value(CUstream stream, CUdeviceptr address, uint64_t value, uint32_t bytes,
                               unsigned flags) {
  struct work work;
  CHECK(describe_write(&work, address, value, bytes, flags));
  return submit(stream, &work, NULL);
}

// A wait and a write are laid out alike. A stream's work is in order anyway, so a barrier is
// nothing.
static cudaError_t describe_step(struct work *work, const CUstreamBatchMemOpParams *step) {
  const __typeof__(step->waitValue) *on = &step->waitValue;
  *work = (struct work){0};
  switch (step->operation) {
  case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    return describe_wait(work, on->address, on->value, 4, on->flags);
  case CU_STREAM_MEM_OP_WAIT_VALUE_64:
    return describe_wait(work, on->address, on->value64, 8, on->flags);
  case CU_STREAM_MEM_OP_WRITE_VALUE_32:
    return describe_write(work, on->address, on->value, 4, on->flags);
  case CU_STREAM_MEM_OP_WRITE_VALUE_64:
    return describe_write(work, on->address, on->value64, 8, on->flags);
  case CU_STREAM_MEM_OP_BARRIER: return cudaSuccess;
  default: return cudaErrorInvalidValue;
  }
}

// If any step is wrong, none is taken.
static cudaError_t take_steps(CUstream stream, unsigned count,
                              const CUstreamBatchMemOpParams *steps, unsigned flags) {
  REQUIRE(flags == 0 && (steps || !count), cudaErrorInvalidValue);
  CHECK(check_stream(stream));
  struct work work;
  for (unsigned i = 0; i < count; i++) CHECK(describe_step(&work, &steps[i]));
  for (unsigned i = 0; i < count; i++) {
    CHECK(describe_step(&work, &steps[i]));
    CHECK(submit(stream, &work, NULL));
  }
  return cudaSuccess;
}

DRIVER_CALL(cuStreamBatchMemOp, need_of(stream),
            (CUstream stream, unsigned count, CUstreamBatchMemOpParams *steps, unsigned flags),
            take_steps(stream, count, steps, flags))
DRIVER_CALL(cuStreamWaitValue32, need_of(stream),
            (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags),
            wait_value(stream, address, value, sizeof value, flags))
DRIVER_CALL(cuStreamWaitValue64, need_of(stream),
            (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags),
            wait_value(stream, address, value, sizeof value, flags))
DRIVER_CALL(cuStreamWriteValue32, need_of(stream),
            (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags),
            write_value(stream, address, value, sizeof value, flags))
DRIVER_CALL(cuStreamWriteValue64, need_of(stream),
            (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags),
            write_value(stream, address, value, sizeof value, flags))
