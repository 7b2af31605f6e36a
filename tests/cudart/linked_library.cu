// The half of a program that linked_main.cu reaches through -rdc.
__managed__ int calls = 1;
__device__ int bias = 100;
__device__ int triple(int x) { return 3 * x; }
__global__ void raise_bias() { bias += 10, calls++; }

static void mark() { calls += 1000; }

#ifdef __clang__
// Every file has registered before this runs. nvcc registers neither until both have started.
static int marked = (mark(), 1);
#else
static int marked = 0;
#endif

void call_library() {
  if (!marked) mark();
  raise_bias<<<1, 1>>>();
}
