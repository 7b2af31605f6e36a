// A kernel node's attributes. They are checked as a launch's are, and then only kept.
#include "harness/api/cudart/graph.h"

enum { ATTRIBUTE_COUNT = 17 }; // CUDA 13's highest is 16

struct attributes {
  cudaLaunchAttributeValue of[ATTRIBUTE_COUNT];
};

static struct attributes attributes_in(struct memo note) {
  return note.bytes ? *(const struct attributes *)note.bytes : (struct attributes){0};
}

cudaError_t check_node_attributes(const struct task *task, struct memo attributes) {
  if (!attributes.bytes) return cudaSuccess;
  const struct attributes *all = attributes.bytes;
  const struct launch *launch = &task->work.launch;
  const struct kernel_entry entry = {.kernel = (heddle_kernel *)launch->kernel};
  const cudaLaunchConfig_t shape = {.gridDim = to_cuda(launch->grid),
                                    .blockDim = to_cuda(launch->block),
                                    .dynamicSmemBytes = launch->dynamic_bytes};
  for (unsigned id = 0; id < ATTRIBUTE_COUNT; id++)
    CHECK(check_attribute(&entry, &shape,
                          &(cudaLaunchAttribute){(cudaLaunchAttributeID)id, all->of[id]}));
  return cudaSuccess;
}

static cudaError_t keep(struct node *node, struct attributes all) {
  CHECK(check_node_attributes(&node->task, (struct memo){&all, sizeof all}));
  return from_status(note_set(&node->attributes, &all, sizeof all));
}

cudaError_t keep_captured_attributes(cudaStream_t found, const cudaLaunchConfig_t *launch) {
  struct attributes all = {0};
  cudaLaunchAttributeValue *priority = &all.of[cudaLaunchAttributePriority];
  CHECK(cudaStreamGetPriority(found, &priority->priority));
  const struct nodes *tails = &queue_of(found)->tails;
  if (tails->count != 1 ||
      !(launch->numAttrs || priority->priority || found->hints.window.num_bytes))
    return cudaSuccess;
  all.of[cudaLaunchAttributeAccessPolicyWindow].accessPolicyWindow = found->hints.window;
  for (unsigned i = 0; i < launch->numAttrs; i++)
    if ((unsigned)launch->attrs[i].id < ATTRIBUTE_COUNT)
      all.of[launch->attrs[i].id] = launch->attrs[i].val;
  return keep(tails->items[0], all);
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            cudaLaunchAttributeValue *value) {
  LOCK();
  struct node *found;
  CHECK(find_node_of_kind(node, NODE_KERNEL, &found));
  REQUIRE(value && (unsigned)id < ATTRIBUTE_COUNT, cudaErrorInvalidValue);
  *value = attributes_in(found->attributes).of[id];
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            const cudaLaunchAttributeValue *value) {
  LOCK();
  struct node *found;
  CHECK(find_node_of_kind(node, NODE_KERNEL, &found));
  REQUIRE(value && (unsigned)id < ATTRIBUTE_COUNT, cudaErrorInvalidValue);
  struct attributes all = attributes_in(found->attributes);
  all.of[id] = *value;
  return keep(found, all);
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  LOCK();
  struct node *target, *source;
  CHECK(find_node_of_kind(to, NODE_KERNEL, &target));
  CHECK(find_node_of_kind(from, NODE_KERNEL, &source));
  return keep(target, attributes_in(source->attributes));
}
