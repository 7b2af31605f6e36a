// Runs a launch to its end. Meanwhile it shows progress on a terminal, and answers Ctrl-C.
#include <signal.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/ending.h"
#include "asm/base/progress.h"
#include "harness/driver/gpu.h"

// ---- Progress ----

// Each read takes the RTL a few cycles. Those that fall after the launch's end move DRAM's refresh
// within the next launch, and so change its count of cycles. To keep that from depending on the
// host's speed or on its terminal, the RTL is read after every run, whether a line is due or not.
static heddle_status follow_progress(heddle_gpu *gpu, struct progress *progress) {
  bool is_due = progress_is_due(progress);
  if (!is_due && !gpu->kind->has_rtl) return HEDDLE_OK;
  uint32_t done;
  uint32_t cycles[2];
  TRY(gpu_read_registers(gpu, ISA_HOST_BLOCKS_DONE, &done, 1));
  TRY(gpu_read_registers(gpu, ISA_HOST_CHIP_COUNTERS + 2 * ISA_CHIP_COUNTER_CYCLES, cycles, 2));
  if (!is_due) return HEDDLE_OK;
  uint64_t blocks = block_count(gpu->launch.grid);
  progress_show(progress, (double)done / (double)blocks, "%.16s: %s/%s blocks, %s cycles",
                readable_name(gpu->launch.code->name).text, with_commas(done).text,
                with_commas(blocks).text, with_commas((uint64_t)cycles[1] << 32 | cycles[0]).text);
  return HEDDLE_OK;
}

// ---- Ctrl-C, and the signal that `kill` and `timeout` send ----

static const int interrupts[] = {SIGINT, SIGTERM};
static volatile sig_atomic_t interrupted; // the signal, or 0

static void note_interrupt(int signal) { interrupted = signal; }

// A program that handles or ignores a signal keeps its own ways. A second Ctrl-C ends it at once;
// `timeout` sends its signal twice, so that one does not. Returns a bit for each that is caught.
static unsigned catch_interrupts(struct sigaction old[]) {
  unsigned caught = 0;
  for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
    struct sigaction ours = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    if (interrupts[i] == SIGINT) ours.sa_flags |= (int)SA_RESETHAND;
    if (sigaction(interrupts[i], NULL, &old[i]) == 0 && signal_ends_program(&old[i]) &&
        sigaction(interrupts[i], &ours, NULL) == 0)
      caught |= 1U << i;
  }
  return caught;
}

// The signal was only put off: it ends the program once the report is out and recordings are whole.
static void release_interrupts(heddle_gpu *gpu, unsigned caught, const struct sigaction old[],
                               heddle_status status) {
  int arrived = interrupted;
  if (arrived) {
    if (status != HEDDLE_OK) (void)fprintf(stderr, "\nheddle: %s\n", heddle_error());
    gpu->inspection.gpu.is_interrupted = true;
    inspection_close(&gpu->inspection);
    gpu->device->close(gpu->device);
    gpu->device = NULL;
  }
  for (size_t i = 0; i < COUNT_OF(interrupts); i++)
    if (caught >> i & 1) sigaction(interrupts[i], &old[i], NULL);
  arrived = interrupted;
  interrupted = 0;
  if (arrived) (void)kill(getpid(), arrived);
}

// ---- Waiting ----

static heddle_status run_device(heddle_gpu *gpu, struct progress *progress, bool may_stop) {
  for (;;) {
    bool busy;
    if (!gpu->device->run(gpu->device, &busy, error_text())) return HEDDLE_DEVICE_ERROR;
    if (!busy) return HEDDLE_OK;
    if (may_stop && interrupted)
      TRY(gpu_write_registers(gpu, ISA_HOST_COMMAND, &(uint32_t){ISA_COMMAND_STOP}, 1));
    TRY(follow_progress(gpu, progress));
  }
}

static heddle_status finish(heddle_gpu *gpu, bool may_stop, struct observed_ending *observed) {
  struct launch *launch = &gpu->launch;
  struct progress progress = progress_begin();
  double started = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
  heddle_status status = run_device(gpu, &progress, may_stop);
  launch->host_seconds = seconds_of(CLOCK_PROCESS_CPUTIME_ID) - started;
  progress_end(&progress);
  TRY(status);

  uint32_t ending;
  TRY(gpu_read_registers(gpu, ISA_HOST_FAULT, &ending, 1));
  if (ending >= ISA_FAULT_COUNT)
    return fail(HEDDLE_DEVICE_ERROR, "the device reports fault %u, which is unknown", ending);
  TRY(statistics_record(gpu, ending));
  gpu->now += launch->cycles;
  *observed = (struct observed_ending){
      .fault = ending, .cycles = launch->cycles, .statistics = gpu->statistics};
  if (launch->code->needs_print_buffer) TRY(print_buffer_drain(gpu));
  return ending == ISA_FAULT_NONE ? HEDDLE_OK : report_fault(gpu);
}

heddle_status heddle_wait(heddle_gpu *gpu) {
  if (!gpu) return fail_null(__func__);
  if (gpu->launch.running) {
    gpu->launch.running = false;
    struct sigaction old[COUNT_OF(interrupts)];
    unsigned caught = catch_interrupts(old);
    struct observed_ending ending = {.fault = ISA_FAULT_STOPPED};
    heddle_status status = finish(gpu, caught != 0, &ending);
    if (status == HEDDLE_DEVICE_ERROR)
      fail(status, "in %s: %s", readable_name(gpu->launch.code->name).text, heddle_error());
    if (status != HEDDLE_OK) {
      gpu_break(gpu, status);
      ending.message = gpu->failure_text.text;
      ending.fault_sm = gpu->fault_warp / ISA_SM_STRIDE;
      ending.fault_slot = gpu->fault_warp % ISA_SM_STRIDE;
    }
    inspection_launch_ends(&gpu->inspection, &ending);
    if (caught) release_interrupts(gpu, caught, old, status);
  }
  if (gpu->failure != HEDDLE_OK) *error_text() = gpu->failure_text;
  return gpu->failure;
}

const heddle_fault *heddle_last_fault(const heddle_gpu *gpu) {
  return gpu && gpu->failure == HEDDLE_FAULT ? &gpu->fault : NULL;
}
