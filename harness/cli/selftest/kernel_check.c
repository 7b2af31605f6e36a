// Runs a kernel as any program would. It is also the first to use memory at full speed.
#include <string.h>

#include "asm/base/text.h"
#include "harness/cli/selftest/selftest.h"
#include "harness/heddle.h"

enum { BLOCKS = 2, THREADS = 64, COUNT = BLOCKS * THREADS };

// Each block reverses its numbers through shared memory. Odd threads then square theirs, and even
// ones add a half.
static const char source[] = ".kernel selftest\n"
                             ".param f32 *x\n"
                             ".shared f32 staged[64]\n"
                             ".reg i, thread, other, value\n"
                             "      s2r       i, %ctaid.x\n"
                             "      s2r       thread, %tid.x\n"
                             "      imad      i, i, %ntid.x, thread\n"
                             "      ld.global value, [x + i*4]\n"
                             "      st.shared [staged + thread*4], value\n"
                             "      bar       0\n"
                             "      xor       other, thread, 63\n"
                             "      ld.shared value, [staged + other*4]\n"
                             "      and       other, thread, 1\n"
                             "      isetp.eq  p0, other, 0\n"
                             "@p0   bra       even\n"
                             "      fmul      value, value, value\n"
                             "      bra       join\n"
                             "even: fadd      value, value, 0.5\n"
                             "join: st.global [x + i*4], value\n"
                             "      exit\n"
                             ".end\n";

static float input(int i) { return (float)(i - 50) / 3; }

static float wanted(int i) {
  float value = input(i ^ (THREADS - 1));
  return i % 2 ? value * value : value + 0.5F;
}

static heddle_status run_kernel(heddle_gpu *gpu, float *numbers, double *cycles) {
  heddle_module *module = NULL;
  void *x = NULL;
  size_t size = COUNT * sizeof *numbers;
  heddle_status status = heddle_load_bytes(gpu, "selftest.s", source, strlen(source), &module);
  if (!status) status = heddle_allocate(gpu, &x, size);
  if (!status) status = heddle_copy_to_device(gpu, x, numbers, size);
  if (!status)
    status = heddle_launch(heddle_kernel_at(module, 0), (heddle_dim3){BLOCKS, 1, 1},
                           (heddle_dim3){THREADS, 1, 1}, 0, (void *[]){(void *)&x}, 1);
  if (!status) status = heddle_copy_to_host(gpu, numbers, x, size);
  return status ? status : heddle_statistic(gpu, "cycles", cycles);
}

bool check_kernel(const char *device, struct diagnostic *finding) {
  static const char advice[] = "Build with a lower CLOCK_MHZ; if that mends it, try another "
                               "SDRAM_PHASE at full speed.";
  float numbers[COUNT];
  for (int i = 0; i < COUNT; i++) numbers[i] = input(i);
  double cycles = 0;
  heddle_gpu *gpu = NULL;
  heddle_status status =
      heddle_open(&gpu, (const char *[]){"device", device, "max_cycles", "1000000", NULL});
  if (!status) status = run_kernel(gpu, numbers, &cycles);
  if (status) diagnose(finding, "%s", heddle_error());
  heddle_close(gpu);
  if (status == HEDDLE_FAULT || status == HEDDLE_TIMEOUT) append(finding, "\n%s", advice);
  if (status) return false;

  for (int i = 0; i < COUNT; i++)
    if (numbers[i] != wanted(i))
      return diagnose(finding, "thread %d gave %.9g, not %.9g. %s", i, numbers[i], wanted(i),
                      advice);
  diagnose(finding, "FP32, shared memory and divergence, in %s cycles",
           with_commas((uint64_t)cycles).text);
  return true;
}
