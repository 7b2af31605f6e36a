// Runs a launch on, a slice at a time, and ends it. Meanwhile it shows progress on a terminal,
// answers Ctrl-C, and notices a launch that may be waiting for something.
#include "harness/driver/gpu.h"
#include "harness/driver/interrupts.h"
#include "harness/driver/lock.h"

// Slices in which a kernel that polls has finished no block. They are simulated time, so they
// repeat.
enum { SPINNING_SLICES = 4, STALLED_SLICES = 100 };

// ---- Progress ----

// Each read takes the RTL a few cycles. Those that fall after the launch's end move DRAM's refresh
// within the next launch, and so change its count of cycles. To keep that from depending on the
// host's speed or on its terminal, the device is read after every slice, whether a line is due or
// not.
static heddle_status follow_progress(heddle_gpu *gpu) {
  struct run *run = &gpu->run;
  uint32_t done;
  uint32_t cycles[2];
  TRY(gpu_read_registers(gpu, ISA_HOST_BLOCKS_DONE, &done, 1));
  TRY(gpu_read_registers(gpu, ISA_HOST_CHIP_COUNTERS + 2 * ISA_CHIP_COUNTER_CYCLES, cycles, 2));
  run->cycles = (uint64_t)cycles[1] << 32 | cycles[0];
  uint32_t read_bytes = 0; // a kernel that only spins finds its few words in the caches
  if (run->polls)
    TRY(gpu_read_registers(gpu, ISA_HOST_CHIP_COUNTERS + 2 * ISA_CHIP_COUNTER_DRAM_READ_BYTES,
                           &read_bytes, 1));
  bool is_quiet = done == run->blocks_done && read_bytes == run->read_bytes;
  run->quiet_slices = is_quiet ? run->quiet_slices + 1 : 0;
  run->read_bytes = read_bytes;
  run->blocks_done = done;
  if (run->quiet_slices == SPINNING_SLICES) run->polls = kernel_may_wait(gpu->launch.code);
  if (!progress_is_due(&run->progress)) return HEDDLE_OK;
  uint64_t blocks = block_count(gpu->launch.grid);
  progress_show(&run->progress, (double)done / (double)blocks, "%.16s: %s/%s blocks, %s cycles",
                readable_name(gpu->launch.code->name).text, with_commas(done).text,
                with_commas(blocks).text, with_commas(run->cycles).text);
  return HEDDLE_OK;
}

bool run_is_spinning(const heddle_gpu *gpu) {
  return gpu->queue.running && gpu->run.polls && gpu->run.quiet_slices >= SPINNING_SLICES;
}

bool run_has_stalled(const heddle_gpu *gpu) {
  return run_is_spinning(gpu) && gpu->run.quiet_slices >= STALLED_SLICES;
}

// A loop that polls may yet end by itself, so the launch goes on.
void run_explain_stall(heddle_gpu *gpu, const struct work *next) {
  struct run *run = &gpu->run;
  const struct launch *launch = &gpu->launch;
  if (run->has_explained || launch->code->needs_heap) return; // malloc's search looks like polling
  const uint64_t resident = launch_resident_blocks(gpu, launch);
  struct diagnostic why = {""};
  if (next)
    append(&why,
           "\n  if it waits for %s, which is next in line, it will never end: Heddle does nothing "
           "else in device memory while a kernel runs",
           next->kind == WORK_LAUNCH ? readable_name(next->launch.code->name).text
                                     : "another stream's work");
  if (block_count(launch->grid) > run->blocks_done + resident)
    append(&why,
           "\n  if it waits for all its %s blocks, it will never end: only %s fit the chip at "
           "once, so launch fewer, or add SMs",
           with_commas(block_count(launch->grid)).text, with_commas(resident).text);
  if (launch->code->needs_launch_buffer)
    append(&why,
           "\n  if it waits for a kernel that it launched, it will never end: a child starts once "
           "its parent has ended, so move what follows the wait into a tail launch");
  if (gpu->is_shared && gpu->memory.chunks && gpu->kind->has_rtl)
    append(&why, "\n  if it waits for the host, it will never end: while there is managed memory, "
                 "a launch holds the host up, so use pinned memory in its place");
  if (!why.text[0]) return;
  run->has_explained = true;
  progress_end(&run->progress);
  (void)fprintf(stderr, "heddle: %s polls, and has long finished no block, in cycle %s%s\n",
                readable_name(launch->code->name).text, with_commas(run->cycles).text, why.text);
}

// ---- Ending ----

static heddle_status read_ending(heddle_gpu *gpu, struct observed_ending *observed) {
  uint32_t ending;
  TRY(gpu_read_registers(gpu, ISA_HOST_FAULT, &ending, 1));
  if (ending >= ISA_FAULT_COUNT)
    return fail(HEDDLE_DEVICE_ERROR, "the device reports fault %u, which is unknown", ending);
  TRY(statistics_record(gpu, ending));
  gpu->now += gpu->run.cycles;
  *observed = (struct observed_ending){
      .fault = ending, .cycles = gpu->run.cycles, .statistics = gpu->statistics};
  if (gpu->launch.code->needs_print_buffer) TRY(print_buffer_drain(gpu));
  return ending == ISA_FAULT_NONE ? HEDDLE_OK : report_fault(gpu);
}

// The signal was only put off: it ends the program once the report is out and recordings are whole.
static void close_for_signal(heddle_gpu *gpu) {
  if (gpu->before_interrupt) gpu->before_interrupt();
  if (gpu->failure != HEDDLE_OK) (void)fprintf(stderr, "\nheddle: %s\n", gpu->failure_text.text);
  gpu->inspection.gpu.is_interrupted = true;
  inspection_close(&gpu->inspection);
  gpu->device->close(gpu->device);
  gpu->device = NULL;
  gpu_break(gpu, fail(HEDDLE_DEVICE_ERROR, "the program was interrupted"));
}

static void end(heddle_gpu *gpu, heddle_status status) {
  progress_end(&gpu->run.progress);
  struct observed_ending ending = {.fault = ISA_FAULT_STOPPED};
  if (status == HEDDLE_OK) status = read_ending(gpu, &ending);
  if (status == HEDDLE_DEVICE_ERROR)
    fail(status, "in %s: %s", readable_name(gpu->launch.code->name).text, heddle_error());
  if (status != HEDDLE_OK) {
    gpu_break(gpu, status);
    ending.message = gpu->failure_text.text;
    ending.fault_sm = gpu->fault_warp / ISA_SM_STRIDE;
    ending.fault_slot = gpu->fault_warp % ISA_SM_STRIDE;
  }
  inspection_launch_ends(&gpu->inspection, &ending);
  if (interrupt_arrived()) close_for_signal(gpu);
  interrupts_release();
}

// ---- Running ----

heddle_status run_begin(heddle_gpu *gpu) {
  TRY(gpu_write_registers(gpu, ISA_HOST_COMMAND, &(uint32_t){ISA_COMMAND_START}, 1));
  gpu->run.progress = progress_begin();
  interrupts_catch();
  return HEDDLE_OK;
}

void run_stop(heddle_gpu *gpu) { gpu->run.must_stop = true; }

// Other threads may queue more work meanwhile.
static bool run_device(heddle_gpu *gpu, bool *busy) {
  const clockid_t clock = gpu->threads > 1 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID;
  const double started = seconds_of(clock);
  const unsigned depth = lock_leave();
  const bool is_sound = gpu->device->run(gpu->device, busy, error_text());
  lock_return(depth);
  gpu->run.has_run = true;
  gpu->run.host_seconds += seconds_of(clock) - started;
  return is_sound;
}

bool run_on(heddle_gpu *gpu) {
  bool busy = false;
  heddle_status status = run_device(gpu, &busy) ? HEDDLE_OK : HEDDLE_DEVICE_ERROR;
  if (status == HEDDLE_OK && busy && (gpu->run.must_stop || interrupt_arrived()))
    status = gpu_write_registers(gpu, ISA_HOST_COMMAND, &(uint32_t){ISA_COMMAND_STOP}, 1);
  if (status == HEDDLE_OK && busy) status = follow_progress(gpu);
  if (status == HEDDLE_OK && busy) return true;
  end(gpu, status);
  return false;
}

const heddle_fault *heddle_last_fault(const heddle_gpu *gpu) {
  return gpu && gpu->failure == HEDDLE_FAULT ? &gpu->fault : NULL;
}
