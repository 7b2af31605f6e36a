// Looks at the running launches now and then. It shows their progress on a terminal, and notices
// when they may be waiting for something that cannot come.
#include "harness/driver/gpu.h"

// Looks are a slice of simulated time apart, so these repeat.
enum { SPINNING_LOOKS = 4, STALLED_LOOKS = 100 };

// A kernel that only spins reads its few words from DRAM again whenever the host has had them.
enum { MOST_POLLED_BYTES = 512 };

// ---- Looking ----

static heddle_status look_at(heddle_gpu *gpu, struct run *run) {
  struct {
    uint32_t blocks_done, resident_blocks, waited_cycles, sms;
  } found;
  uint32_t cycles[2];
  uint32_t read_bytes;
  const uint32_t counters = ISA_HOST_CHIP_COUNTERS;
  TRY(chip_select(gpu, run));
  TRY(gpu_read_registers(gpu, ISA_HOST_BLOCKS_DONE, (uint32_t *)&found, sizeof found / 4));
  TRY(gpu_read_registers(gpu, counters + 2 * ISA_CHIP_COUNTER_CYCLES, cycles, 2));
  TRY(gpu_read_registers(gpu, counters + 2 * ISA_CHIP_COUNTER_DRAM_READ_BYTES, &read_bytes, 1));
  const bool is_quiet =
      found.blocks_done == run->blocks_done && read_bytes - run->read_bytes <= MOST_POLLED_BYTES;
  run->quiet_looks = is_quiet ? run->quiet_looks + 1 : 0;
  run->blocks_done = found.blocks_done;
  run->sms = found.sms;
  run->read_bytes = read_bytes;
  run->cycles = (uint64_t)cycles[1] << 32 | cycles[0];
  return HEDDLE_OK;
}

heddle_status stall_look(heddle_gpu *gpu) {
  struct chip *chip = &gpu->chip;
  const struct run *oldest = NULL;
  EACH_BIT(slot, chip->running) {
    struct run *run = &chip->runs[slot];
    TRY(look_at(gpu, run));
    if (!oldest || run->number < oldest->number) oldest = run;
  }
  if (!oldest || !progress_is_due(&chip->progress)) return HEDDLE_OK;
  const uint64_t blocks = block_count(oldest->launch.grid);
  progress_show(&chip->progress, (double)oldest->blocks_done / (double)blocks,
                "%.16s: %s/%s blocks, %s cycles", readable_name(oldest->launch.code->name).text,
                with_commas(oldest->blocks_done).text, with_commas(blocks).text,
                with_commas(oldest->cycles).text);
  return HEDDLE_OK;
}

void stall_forget(heddle_gpu *gpu) {
  EACH_BIT(slot, gpu->chip.running) gpu->chip.runs[slot].quiet_looks = 0;
}

static bool has_been_quiet(const heddle_gpu *gpu, uint32_t looks) {
  EACH_BIT(slot, gpu->chip.running) {
    const struct run *run = &gpu->chip.runs[slot];
    if (run->quiet_looks < looks || (run->sms && !run->launch.kernel->may_wait)) return false;
  }
  return gpu->chip.running != 0;
}

bool chip_is_spinning(const heddle_gpu *gpu) { return has_been_quiet(gpu, SPINNING_LOOKS); }
bool chip_has_stalled(const heddle_gpu *gpu) { return has_been_quiet(gpu, STALLED_LOOKS); }

// ---- Explaining ----

static bool has_blocks_left(const heddle_gpu *gpu, const struct run *run) {
  const uint64_t each_sm = launch_resident_blocks(gpu, &run->launch) / gpu->config.sms;
  return block_count(run->launch.grid) > run->blocks_done + run->sms * each_sm;
}

static void append_launch_kept_waiting(struct diagnostic *why, const heddle_gpu *gpu,
                                       const struct launch *launch) {
  append(why, "\n  if it waits for %s, ", readable_name(launch->code->name).text);
  if (gpu->measure.is_partial)
    append(why, "it will never end: under HEDDLE_MEASURE_*, launches take turns");
  else if (launch->code->needs_launch_buffer && gpu->config.sms > 1)
    append(why, "it will never end: of a module's kernels that launch others, one runs at a time");
  else
    append(why,
           "which waits for an SM, it will never end: launches overlap only on different SMs, so "
           "use a configuration with more than %u%s",
           gpu->config.sms, gpu->config.sms == 1 ? ", such as HEDDLE_CONFIG=quad" : "");
}

static void append_work_kept_waiting(struct diagnostic *why, const heddle_gpu *gpu,
                                     const struct run *run, const struct work *work) {
  EACH_BIT(slot, gpu->chip.running) {
    const struct run *other = &gpu->chip.runs[slot];
    if (other == run || !has_blocks_left(gpu, other)) continue;
    append_launch_kept_waiting(why, gpu, &other->launch);
    return;
  }
  if (work && work->kind == WORK_LAUNCH)
    append_launch_kept_waiting(why, gpu, &work->launch);
  else if (work)
    append(why, "\n  if it waits for another stream's work, it will never end: a board's memory is "
                "out of reach while a kernel runs");
}

// A loop that polls may yet end by itself, so the launch goes on.
static void explain(heddle_gpu *gpu, struct run *run, const struct work *kept_waiting) {
  const struct launch *launch = &run->launch;
  const uint64_t resident = launch_resident_blocks(gpu, launch);
  struct diagnostic why = {""};
  append_work_kept_waiting(&why, gpu, run, kept_waiting);
  if (block_count(launch->grid) > run->blocks_done + resident)
    append(&why,
           "\n  if it waits for all its %s blocks, it will never end: only %s fit the chip at "
           "once, so launch fewer, or add SMs",
           with_commas(block_count(launch->grid)).text, with_commas(resident).text);
  if (launch->code->needs_launch_buffer)
    append(&why,
           "\n  if it waits for a kernel that it launched, it will never end: a child starts once "
           "its parent has ended, so move what follows the wait into a tail launch");
  if (gpu->is_shared && gpu->memory.chunks && !gpu->kind->open)
    append(&why, "\n  if it waits for the host, it will never end: on a board, a launch holds the "
                 "host up while there is managed memory, so use pinned memory in its place");
  if (!why.text[0]) return;
  run->has_explained = true;
  progress_end(&gpu->chip.progress);
  (void)fprintf(stderr, "heddle: %s polls, and has long finished no block, in cycle %s%s\n",
                readable_name(launch->code->name).text, with_commas(run->cycles).text, why.text);
}

// The search in malloc looks like polling.
void stall_explain(heddle_gpu *gpu, const struct work *kept_waiting) {
  EACH_BIT(slot, gpu->chip.running) {
    struct run *run = &gpu->chip.runs[slot];
    if (run->sms && !run->has_explained && !run->launch.code->needs_heap)
      explain(gpu, run, kept_waiting);
  }
}
