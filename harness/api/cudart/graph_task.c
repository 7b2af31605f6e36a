// Turns CUDA's description of a node into a task, and back.
#include <stdlib.h>

#include "harness/api/cudart/graph.h"

// ---- Kernels ----

static cudaError_t describe_kernel(struct task *task, const struct cudaKernelNodeParamsV2 *given) {
  REQUIRE(given->func, cudaErrorInvalidDeviceFunction);
  struct kernel_entry *entry;
  CHECK(registry_find_kernel(given->func, &entry));
  void **unpacked;
  CHECK(unpack_arguments(given->func, given->kernelParams, given->extra, &unpacked));
  const cudaLaunchConfig_t launch = {
      given->gridDim, given->blockDim, given->sharedMemBytes, NULL, NULL, 0};
  cudaError_t error =
      describe_launch(&task->work, entry, &launch, unpacked ? unpacked : given->kernelParams);
  free((void *)unpacked);
  return error;
}

// The note keeps the address of each argument, for as long as the node keeps the task.
static cudaError_t kernel_parameters(struct task *task, struct cudaKernelNodeParamsV2 *result) {
  const struct launch *launch = &task->work.launch;
  const struct kernel *code = launch->code;
  if (!task->note.bytes) task->note.bytes = calloc(code->parameter_count + 1, sizeof(void *));
  void **arguments = task->note.bytes;
  REQUIRE(arguments, cudaErrorMemoryAllocation);
  for (size_t i = 0; i < code->parameter_count; i++)
    arguments[i] = task->work.bytes + code->parameters[i].offset;
  *result = (struct cudaKernelNodeParamsV2){.func = registry_function_of(launch->kernel),
                                            .gridDim = to_cuda(launch->grid),
                                            .blockDim = to_cuda(launch->block),
                                            .sharedMemBytes = launch->dynamic_bytes,
                                            .kernelParams = arguments};
  return cudaSuccess;
}

// ---- Copies and fills ----

static cudaError_t describe_copy_node(struct task *task, const struct cudaMemcpy3DParms *given) {
  struct cudaMemcpy3DParms copy = *given;
  if (copy.extent.height == 1 && copy.extent.depth == 1) { // one row needs no pitch
    if (!copy.srcPtr.pitch) copy.srcPtr.pitch = copy.extent.width;
    if (!copy.dstPtr.pitch) copy.dstPtr.pitch = copy.extent.width;
  }
  CHECK(describe_copy_3d(&task->work, &copy));
  REQUIRE(task->work.kind == WORK_COPY, cudaErrorInvalidValue);
  return from_status(note_set(&task->note, given, sizeof *given));
}

static struct cudaPitchedPtr box_of(struct side side, const struct copy *copy) {
  return (struct cudaPitchedPtr){(void *)side.start, side.pitch, copy->width,
                                 side.slice_pitch ? side.slice_pitch / side.pitch : copy->rows};
}

// One that was captured has no note.
static struct cudaMemcpy3DParms copy_parameters(const struct task *task) {
  if (task->note.bytes) return *(const struct cudaMemcpy3DParms *)task->note.bytes;
  static const enum cudaMemcpyKind kinds[2][2] = {
      {cudaMemcpyHostToHost, cudaMemcpyHostToDevice},
      {cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice}};
  const struct copy *copy = &task->work.copy;
  return (struct cudaMemcpy3DParms){.srcPtr = box_of(copy->from, copy),
                                    .dstPtr = box_of(copy->to, copy),
                                    .extent = {copy->width, copy->rows, copy->slices},
                                    .kind = kinds[copy->from.on_device][copy->to.on_device]};
}

static cudaError_t describe_fill_node(struct task *task, const struct cudaMemsetParamsV2 *given) {
  const unsigned unit = given->elementSize;
  struct cudaExtent size = {0, given->height, 1};
  REQUIRE((unit == 1 || unit == 2 || unit == 4) &&
              !__builtin_mul_overflow(given->width, unit, &size.width),
          cudaErrorInvalidValue);
  const struct cudaPitchedPtr to = {.ptr = given->dst, .pitch = given->pitch};
  CHECK(describe_fill(&task->work, to, size, given->value, unit));
  REQUIRE(task->work.kind == WORK_FILL, cudaErrorInvalidValue);
  return cudaSuccess;
}

static cudaError_t fill_parameters(const struct copy *fill, struct cudaMemsetParamsV2 *result) {
  const bool is_flat = fill->slices == 1 || fill->to.slice_pitch == fill->rows * fill->to.pitch;
  if (!is_flat || fill->pattern_bytes > sizeof result->value)
    return raise_aloud(cudaErrorNotSupported,
                       "cudaMemsetParams cannot describe this captured fill");
  *result = (struct cudaMemsetParamsV2){.dst = (void *)fill->to.start,
                                        .pitch = fill->to.pitch,
                                        .value = (unsigned)fill->pattern,
                                        .elementSize = fill->pattern_bytes,
                                        .width = fill->width / fill->pattern_bytes,
                                        .height = fill->rows * fill->slices};
  return cudaSuccess;
}

// ---- The others ----

static cudaError_t describe_child(struct task *task, const struct cudaChildGraphNodeParams *given) {
  struct graph *child;
  CHECK(find_graph(given->graph, &child));
  if (given->ownership == cudaGraphChildGraphOwnershipClone)
    return cudaGraphClone((cudaGraph_t *)&task->child, given->graph);
  REQUIRE(given->ownership == cudaGraphChildGraphOwnershipMove && !child->parent &&
              !child->is_capturing,
          cudaErrorInvalidValue);
  task->child = child;
  return cudaSuccess;
}

static cudaError_t describe_event(struct task *task, cudaEvent_t event) {
  CHECK(check_event(event));
  task->event = event_hold(event->own);
  return cudaSuccess;
}

static cudaError_t describe_allocation(struct task *task, struct cudaMemAllocNodeParamsV2 *given) {
  const struct cudaMemPoolProps *pool = &given->poolProps;
  REQUIRE(given->bytesize && pool->allocType == cudaMemAllocationTypePinned &&
              pool->location.type == cudaMemLocationTypeDevice && pool->location.id == 0 &&
              pool->handleTypes == cudaMemHandleTypeNone,
          cudaErrorInvalidValue);
  CHECK(allocation_result(graph_memory_create(the_gpu, given->bytesize, &task->memory),
                          given->bytesize));
  given->dptr = host_pointer(task->memory->span.start);
  return cudaSuccess;
}

// ---- Any ----

cudaError_t describe_task(struct task *task, struct cudaGraphNodeParams *given) {
  *task = (struct task){0};
  ENTER();
  REQUIRE(given, cudaErrorInvalidValue);
  task->kind = (enum node_kind)given->type;
  switch (given->type) {
  case cudaGraphNodeTypeKernel: return describe_kernel(task, &given->kernel);
  case cudaGraphNodeTypeMemcpy: return describe_copy_node(task, &given->memcpy.copyParams);
  case cudaGraphNodeTypeMemset: return describe_fill_node(task, &given->memset);
  case cudaGraphNodeTypeGraph: return describe_child(task, &given->graph);
  case cudaGraphNodeTypeEmpty: return cudaSuccess;
  case cudaGraphNodeTypeWaitEvent: return describe_event(task, given->eventWait.event);
  case cudaGraphNodeTypeEventRecord: return describe_event(task, given->eventRecord.event);
  case cudaGraphNodeTypeMemAlloc: return describe_allocation(task, &given->alloc);
  case cudaGraphNodeTypeHost:
    REQUIRE(given->host.fn, cudaErrorInvalidValue);
    task->work = describe_host_function(given->host.fn, given->host.userData);
    return cudaSuccess;
  case cudaGraphNodeTypeMemFree:
    task->memory = graph_memory_hold(graph_memory_at(the_gpu, given->free.dptr));
    return raise_error(task->memory ? cudaSuccess : cudaErrorInvalidValue);
  case cudaGraphNodeTypeConditional:
    return raise_aloud(cudaErrorNotSupported,
                       "a conditional node cannot be given other parameters: add another node");
  case cudaGraphNodeTypeExtSemaphoreSignal:
  case cudaGraphNodeTypeExtSemaphoreWait:
    return raise_aloud(cudaErrorNotSupported,
                       "a graph's nodes for external semaphores are not supported");
  default: return raise_error(cudaErrorInvalidValue);
  }
}

cudaError_t node_parameters(cudaGraphNode_t handle, enum node_kind kind,
                            struct cudaGraphNodeParams *result) {
  LOCK();
  struct node *node;
  CHECK(find_node_of_kind(handle, kind, &node));
  struct task *task = &node->task;
  *result = (struct cudaGraphNodeParams){.type = (enum cudaGraphNodeType)kind};
  switch (kind) {
  case NODE_KERNEL: return kernel_parameters(task, &result->kernel);
  case NODE_FILL: return fill_parameters(&task->work.copy, &result->memset);
  case NODE_COPY: result->memcpy.copyParams = copy_parameters(task); break;
  case NODE_CHILD: result->graph.graph = (cudaGraph_t)task->child; break;
  case NODE_WAIT: result->eventWait.event = task->event->handle; break;
  case NODE_RECORD: result->eventRecord.event = task->event->handle; break;
  case NODE_FREE: result->free.dptr = host_pointer(task->memory->span.start); break;
  case NODE_ALLOCATE:
    *result = allocation_node(task->memory->span.size);
    result->alloc.dptr = host_pointer(task->memory->span.start);
    break;
  case NODE_HOST:
    result->host =
        (struct cudaHostNodeParamsV2){(cudaHostFn_t)task->work.call.function, task->work.call.data};
    break;
  default: break;
  }
  return cudaSuccess;
}

struct cudaGraphNodeParams allocation_node(size_t size) {
  const struct cudaMemPoolProps pool = {.allocType = cudaMemAllocationTypePinned,
                                        .location.type = cudaMemLocationTypeDevice};
  return (struct cudaGraphNodeParams){cudaGraphNodeTypeMemAlloc,
                                      .alloc = {.poolProps = pool, .bytesize = size}};
}
