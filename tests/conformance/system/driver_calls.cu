// The driver API's results, for right calls and wrong ones. Link with -lcuda.
#include "common.h"
#include <cstring>
#include <cuda.h>
#include <string>
#include <thread>

#define HEAD ".version 7.0\n.target sm_75\n.address_size 64\n"
#define BODY(line)                                                                                 \
  ".visible .entry add(.param .u32 by, .param .u64 x) { .reg .b32 %r<4>; .reg .b64 %d<2>;\n"       \
  "ld.param.u64 %d0, [x]; ld.param.u32 %r0, [by]; mov.u32 %r1, %tid.x;\n"                          \
  "mad.wide.u32 %d1, %r1, 4, %d0; ld.u32 %r2, [%d1];\n" line "st.u32 [%d1], %r2; ret; }\n"
const char adder[] = HEAD ".visible .global .u32 seven[3] = {7};\n" BODY("add.u32 %r2, %r2, %r0;");
const char caller[] = HEAD ".extern .func (.reg .b32 y) triple(.reg .b32 a);\n"
                           BODY("call (%r2), triple, (%r0);");
const char callee[] =
    HEAD ".visible .func (.reg .b32 y) triple(.reg .b32 a) { mul.lo.u32 y, a, 3; ret; }\n";

__global__ void negate(int *x) { x[threadIdx.x] *= -1; }

void say(const char *call, CUresult result) {
  const char *name, *text;
  cuGetErrorName(result, &name), cuGetErrorString(result, &text);
  printf("%s: %s, %s\n", call, name, text);
}
#define SAY(call) say(#call, call)
#define DO(call)                                                                                   \
  if (CUresult result = call) say(#call, result)
#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))

int at(CUdeviceptr x, int i = 0) {
  int value = -1;
  DO(cuMemcpyDtoH(&value, x + 4 * i, 4));
  return value;
}
CUresult add(CUfunction f, CUdeviceptr x, unsigned by, CUstream stream = 0) {
  void *arguments[] = {&by, &x};
  return cuLaunchKernel(f, 1, 1, 1, 8, 1, 1, 0, stream, arguments, 0);
}
CUcontext current() {
  CUcontext context = 0;
  DO(cuCtxGetCurrent(&context));
  return context;
}
int primary_is_active() {
  unsigned flags;
  int is_active = -1;
  DO(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
  return is_active;
}

void contexts() {
  CUcontext a, b, popped, primary;
  CUdeviceptr x, y;
  CUdevice device;
  SAY(cuInit(1));
  DO(cuInit(0));
  SAY(cuDeviceGet(&device, 99));
  SAY(cuCtxPopCurrent(&popped));
  SAY(cuCtxSynchronize());
  SAY(cuCtxPushCurrent(0));
  SAY(cuDevicePrimaryCtxRelease(0));
  DO(cuCtxCreate(&a, 0, 0, 0));
  DO(cuMemAlloc(&x, 64));
  DO(cuMemsetD32(x, 11, 16));
  DO(cuCtxCreate(&b, 0, CU_CTX_SCHED_YIELD, 0));
  DO(cuMemAlloc(&y, 64));
  SHOW(current() == b);
  std::thread([] { SHOW(current() == 0); }).join();
  DO(cuPointerGetAttribute(&popped, CU_POINTER_ATTRIBUTE_CONTEXT, x));
  SHOW(popped == a);
  DO(cuCtxDestroy(b));
  SHOW(current() == a);
  SAY(cuMemGetAddressRange(0, 0, y));
  SHOW(at(x, 15));
  SHOW(primary_is_active());
  std::thread([&] { cuCtxDestroy(a); }).join();
  SAY(cuMemAlloc(&x, 4));
  DO(cuCtxPopCurrent(&popped));
  cudaFree(0);
  SHOW(primary_is_active());
  DO(cuDevicePrimaryCtxRetain(&primary, 0));
  SHOW(current() == primary);
  SAY(cuCtxDestroy(primary));
  DO(cuDevicePrimaryCtxRelease(0));
  SHOW(primary_is_active());
}

void modules(CUdeviceptr x) {
  CUmodule module;
  CUfunction f;
  CUdeviceptr seven, start;
  size_t size, offset;
  int value;
  char log[500] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  SAY(cuModuleLoadDataEx(&module, HEAD ".entry k() { nonsense; }", 2, options, values));
  SHOW(strstr(log, "nonsense") != 0);
  SHOW((size_t)values[1] == strlen(log));
  SAY(cuModuleLoadData(&module, "neither one thing nor the other"));
  SAY(cuModuleLoadData(&module, 0));
  SAY(cuModuleLoadData(&module, caller));
  SAY(cuModuleLoad(&module, "absent.ptx"));
  DO(cuModuleLoadData(&module, adder));
  DO(cuModuleGetFunction(&f, module, "add"));
  SAY(cuModuleGetGlobal(&seven, &size, module, "eight"));
  DO(cuModuleGetGlobal(&seven, &size, module, "seven"));
  SHOW(at(seven) * 100 + size);
  DO(cuMemGetAddressRange(&start, &size, seven + 4));
  SHOW((start == seven) * 100 + size);
  DO(cuFuncGetParamInfo(f, 1, &offset, &size));
  SHOW(offset * 100 + size);
  SAY(cuFuncGetParamInfo(f, 2, &offset, &size));
  SAY(cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
  DO(cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1000));
  DO(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, f));
  SHOW(value);
  int grid, block;
  DO(cuOccupancyMaxPotentialBlockSize(&grid, &block, f, 0, 0, 256));
  SHOW(block);

  struct { unsigned by; CUdeviceptr x; } packed[2] = {{5, x}};
  void *arguments[] = {&packed->by, &packed->x};
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, 0};
  CUlaunchConfig config = {1, 1, 1, 8, 1, 1};
  DO(cuMemsetD32(x, 0, 8));
  size = 16;
  DO(cuLaunchKernelEx(&config, f, 0, extra));
  DO(cuLaunchCooperativeKernel(f, 1, 1, 1, 8, 1, 1, 0, 0, arguments));
  SHOW(at(x, 7));
  SAY(cuLaunchKernelEx(&config, f, arguments, extra));
  SAY(cuLaunchKernelEx(&config, f, 0, 0));
  SAY(cuLaunchKernel(f, 0, 1, 1, 8, 1, 1, 0, 0, arguments, 0));
  SAY(cuLaunchKernel(f, 1, 1, 1, 8, 1, 1, 2000, 0, arguments, 0));
  SAY(add(0, x, 1));
  size = 32;
  SAY(cuLaunchKernelEx(&config, f, 0, extra));
  SHOW(cudaGetLastError());
  DO(cuModuleUnload(module));

  CUlinkState link;
  void *image;
  DO(cuLinkCreate(0, 0, 0, &link));
  DO(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)caller, sizeof caller, "caller", 0, 0, 0));
  DO(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)callee, sizeof callee, "callee", 0, 0, 0));
  DO(cuLinkComplete(link, &image, &size));
  std::string kept((char *)image, size);
  DO(cuLinkDestroy(link));
  CUlibrary library;
  CUkernel kernel;
  DO(cuLibraryLoadData(&library, kept.data(), 0, 0, 0, 0, 0, 0));
  DO(cuLibraryGetKernel(&kernel, library, "add"));
  DO(add((CUfunction)kernel, x, 14));
  cudaGetFuncBySymbol(&f, (void *)negate);
  DO(cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, arguments + 1, 0));
  SHOW(at(x, 0));
  SHOW(at(x, 1));
  DO(cuLibraryUnload(library));
}

void memory(CUdeviceptr x) {
  CUdeviceptr rows, managed, none;
  size_t pitch;
  void *pinned;
  SAY(cuMemAlloc(&none, 0));
  SAY(cuMemAllocManaged(&none, 0, CU_MEM_ATTACH_GLOBAL));
  SAY(cuMemAllocPitch(&none, &pitch, 8, 8, 3));
  SAY(cuMemFree(0));
  SAY(cuMemsetD32(x + 2, 1, 1));
  SAY(cuMemsetD8(x, 1, 1 << 30));
  DO(cuMemAllocPitch(&rows, &pitch, 16, 4, 4));
  DO(cuMemsetD2D8(rows, pitch, 1, 16, 4));
  DO(cuMemsetD2D16(rows + pitch + 2, pitch, 0x0203, 2, 2));
  unsigned box[2][2];
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = rows, copy.srcPitch = pitch;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = box;
  copy.srcY = 2, copy.WidthInBytes = 8, copy.Height = 2, copy.dstPitch = 4;
  SAY(cuMemcpy2D(&copy));
  copy.dstPitch = 8;
  DO(cuMemcpy2D(&copy));
  printf("%08x %08x %08x %08x\n", box[0][0], box[0][1], box[1][0], box[1][1]);

  DO(cuMemAllocManaged(&managed, 40, CU_MEM_ATTACH_GLOBAL));
  DO(cuMemHostAlloc(&pinned, 24, CU_MEMHOSTALLOC_DEVICEMAP));
  for (CUdeviceptr p : {x, managed, (CUdeviceptr)pinned, (CUdeviceptr)box}) {
    for (int attribute : {2, 8, 9, 12, 13}) { // type, is managed, device, size, is mapped
      unsigned long long one = ~0ull, many = ~0ull;
      void *place = &many;
      CUpointer_attribute asked = (CUpointer_attribute)attribute;
      int error = cuPointerGetAttribute(&one, asked, p + 4);
      DO(cuPointerGetAttributes(1, &asked, &place, p + 4));
      printf("%d:%llx ", error, many);
    }
    void *host;
    printf("%d\n", cuPointerGetAttribute(&host, CU_POINTER_ATTRIBUTE_HOST_POINTER, p));
  }
  SAY(cuMemFreeHost((void *)x));
  DO(cuMemFreeHost(pinned));
  DO(cuMemFree(managed));
}

void virtual_memory(CUfunction f) {
  CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED};
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle a, b;
  CUdeviceptr p;
  size_t unit;
  DO(cuMemGetAllocationGranularity(&unit, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  SAY(cuMemCreate(&a, 4096, &kind, 0));
  DO(cuMemCreate(&a, unit, &kind, 0));
  DO(cuMemCreate(&b, unit, &kind, 0));
  DO(cuMemAddressReserve(&p, 2 * unit, 0, 0, 0));
  SAY(cuMemSetAccess(p, unit, &access, 1));
  SAY(cuMemMap(p, 2 * unit, 0, a, 0));
  for (int turn = 0; turn < 2; turn++) { // the second time, they have changed places
    DO(cuMemMap(p, unit, 0, turn ? b : a, 0));
    DO(cuMemMap(p + unit, unit, 0, turn ? a : b, 0));
    DO(cuMemSetAccess(p, 2 * unit, &access, 1));
    if (!turn) cuMemsetD32(p, 100, unit / 4), cuMemsetD32(p + unit, 200, unit / 4);
    DO(add(f, p + unit - 16, 1));
    printf("%d %d %d\n", at(p), at(p + unit, -1), at(p + unit));
    if (turn) SAY(cuMemAddressFree(p, 2 * unit));
    DO(cuMemUnmap(p, 2 * unit));
  }
  DO(cuMemRelease(a));
  DO(cuMemRelease(b));
  DO(cuMemAddressFree(p, 2 * unit));
}

void streams(CUfunction f, CUdeviceptr x) {
  CUstream held, other;
  CUevent event;
  volatile unsigned *flag;
  DO(cuMemAllocHost((void **)&flag, 8));
  DO(cuStreamCreate(&held, CU_STREAM_DEFAULT));
  DO(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
  DO(cuEventCreate(&event, 0));
  DO(cuMemsetD32(x, 0, 16));
  DO(add(f, x, 0));
  DO(cuCtxSynchronize());
  flag[0] = flag[1] = 0;
  DO(cuStreamWaitValue32(held, (CUdeviceptr)flag, 5, CU_STREAM_WAIT_VALUE_GEQ));
  DO(add(f, x, 9, held));
  DO(cuEventRecord(event, held));
  SAY(cuEventQuery(event));
  SAY(cuStreamQuery(0));

  // The thread's own stream does not wait for the one that is held, as the legacy stream does.
  CUresult (*query)(CUstream);
  DO(cuGetProcAddress("cuStreamQuery", (void **)&query, 12000,
                      CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, 0));
  SAY(query(0));
  DO(cuStreamWriteValue32(other, (CUdeviceptr)flag, 6, 0));
  DO(cuLaunchHostFunc(held, [](void *flag) { ((unsigned *)flag)[1] = 77; }, (void *)flag));
  DO(cuStreamWriteValue64(held, x + 32, 3ull << 32, 0));
  DO(cuStreamSynchronize(held));
  printf("%d %d %u\n", at(x), at(x, 9), flag[1]);
  SAY(cuStreamWaitValue32(held, x + 1, 0, 0));
  SAY(cuStreamWaitValue32(held, x, 0, 4));
  SAY(cuStreamCreate(&other, 2));
}

void entry_points() {
  void *found;
  CUdriverProcAddressQueryResult status;
  SAY(cuGetProcAddress("cuAbsent", &found, 12000, 0, &status));
  SHOW(status);
  SAY(cuGetProcAddress("cuMemAlloc_v2", &found, 12000, 0, &status));
  SHOW(status);
  SAY(cuGetProcAddress("cuInit", &found, 99000, 0, &status));
  CUresult (*create)(CUcontext *, unsigned, CUdevice);
  CUcontext context;
  cudaGetDriverEntryPointByVersion("cuCtxCreate", (void **)&create, 11000, 0);
  DO(create(&context, 0, 0));
  SHOW(current() == context);
  DO(cuCtxDestroy(context));
  const char *name = "";
  SAY(cuGetErrorName((CUresult)9, &name));
  SHOW(name == 0);
}

int main() {
  setvbuf(stdout, 0, _IOLBF, 0);
  contexts();
  CUdeviceptr x;
  CUlibrary library;
  CUkernel kernel;
  DO(cuMemAlloc(&x, 256));
  DO(cuLibraryLoadData(&library, adder, 0, 0, 0, 0, 0, 0));
  DO(cuLibraryGetKernel(&kernel, library, "add"));
  modules(x), memory(x), virtual_memory((CUfunction)kernel), streams((CUfunction)kernel, x);
  entry_points();

  DO(add((CUfunction)kernel, 16, 1));
  SAY(cuCtxSynchronize());
  SAY(cuMemAlloc(&x, 4));
  SHOW(cudaGetLastError());
}
