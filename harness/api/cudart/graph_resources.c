// What graphs keep alive: their memory, and user objects.
#include "harness/api/cudart/graph.h"

// ---- Memory. All that is reserved is in use, since it goes with the last node that names it. ----

static cudaError_t find_count(int device, enum cudaGraphMemAttributeType attribute,
                              const void *value, uint64_t **count) {
  ENTER();
  CHECK(check_device(device));
  REQUIRE(value && attribute <= cudaGraphMemAttrReservedMemHigh, cudaErrorInvalidValue);
  struct graphs *graphs = &the_gpu->graphs;
  *count = &graphs->memory_bytes;
  if (attribute == cudaGraphMemAttrUsedMemHigh) *count = &graphs->most_used_bytes;
  if (attribute == cudaGraphMemAttrReservedMemHigh) *count = &graphs->most_reserved_bytes;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value) {
  LOCK();
  uint64_t *count;
  CHECK(find_count(device, attribute, value, &count));
  *(uint64_t *)value = *count;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value) {
  LOCK();
  uint64_t *count;
  CHECK(find_count(device, attribute, value, &count));
  REQUIRE(count != &the_gpu->graphs.memory_bytes && *(uint64_t *)value == 0, cudaErrorInvalidValue);
  *count = the_gpu->graphs.memory_bytes;
  return cudaSuccess;
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  ENTER();
  return check_device(device);
}

// ---- User objects ----

static bool is_count(unsigned count) { return count > 0 && count <= INT_MAX; }

static cudaError_t find_object(cudaUserObject_t handle, unsigned count,
                               struct user_object **object) {
  ENTER_QUERY();
  *object = handle_find(the_gpu, handle, HANDLE_USER_OBJECT);
  REQUIRE(*object && is_count(count), cudaErrorInvalidValue);
  return cudaSuccess;
}

static bool program_holds(const struct user_object *object, unsigned count) {
  return count <= object->references - object->graph_references;
}

// Unlike a stream's host function, it is called even after a fault.
static void run_destructor(const struct call *call, heddle_status status) {
  (void)status;
  ((cudaHostFn_t)call->function)(call->data);
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                 unsigned count, unsigned flags) {
  ENTER();
  REQUIRE(object && destroy && is_count(count) && flags == cudaUserObjectNoDestructorSync,
          cudaErrorInvalidValue);
  struct user_object *fresh = handle_new(the_gpu, sizeof *fresh, HANDLE_USER_OBJECT);
  REQUIRE(fresh, cudaErrorMemoryAllocation);
  context_expect_exit();
  fresh->references = count;
  fresh->destructor = describe_host_function(destroy, data);
  fresh->destructor.call.run = run_destructor;
  *object = (cudaUserObject_t)fresh;
  return cudaSuccess;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  LOCK();
  struct user_object *found;
  CHECK(find_object(object, count, &found));
  found->references += count;
  return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  LOCK();
  struct user_object *found;
  CHECK(find_object(object, count, &found));
  REQUIRE(program_holds(found, count), cudaErrorInvalidValue);
  user_object_release(the_gpu, found, count, NULL);
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  LOCK();
  struct graph *holder;
  struct user_object *found;
  CHECK(find_graph(graph, &holder));
  CHECK(find_object(object, count, &found));
  const bool moves = flags == cudaGraphUserObjectMove;
  REQUIRE(moves ? program_holds(found, count) : flags == 0, cudaErrorInvalidValue);
  CHECK(from_status(graph_retain(holder, found, count)));
  return moves ? cudaUserObjectRelease(object, count) : cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  LOCK();
  struct graph *holder;
  struct user_object *found;
  CHECK(find_graph(graph, &holder));
  CHECK(find_object(object, count, &found));
  return from_status(graph_release(holder, found, count));
}
