#include "tests/lockstep/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "asm/disassembler.h"
#include "harness/devices/config.h"
#include "harness/devices/retirement.h"

enum {
  BRIEF_CYCLES = 1000,
  PATIENCE = 50000, // cycles with no issue and no access to DRAM
};

// The run that is under way.
static struct {
  const struct trial *trial;
  const struct isa_config *config;
  struct port_tap tap;
  uint64_t cycle, active_cycle;
  uint64_t issues;
  uint64_t executions[RANDOM_PROGRAM_LIMIT]; // of each instruction
} run;

static bool watch(void *context, const struct retirement *port, struct diagnostic *why) {
  (void)context;
  if (!port->launches->valid) return true;
  const uint64_t cycle = run.cycle = launch_cycle(port->launches);
  for (uint32_t i = 0; i < run.config->sms * run.config->schedulers; i++) {
    const struct isa_issue_record *issue = &port->issues[i];
    if (!issue->valid || !issue->first) continue;
    run.active_cycle = cycle;
    run.issues++;
    if (issue->executing && issue->pc < RANDOM_PROGRAM_LIMIT) run.executions[issue->pc]++;
  }
  for (uint32_t i = 0; i < run.config->dram_channels; i++)
    if (port->dram_commands[i].column_command) run.active_cycle = cycle;
  return cycle - run.active_cycle < PATIENCE ||
         diagnose(why, "the RTL hangs: it has done nothing since cycle %" PRIu64, run.active_cycle);
}

// Half the trials have DRAM's own timing, in which bursts come back to back.
static struct device *open_varied(const struct device_options *options, struct diagnostic *why) {
  uint32_t seed = 1 + (uint32_t)(run.trial->seed * 0x9e3779b1 % INT32_MAX);
  char text[16];
  snprintf(text, sizeof text, "%u", seed);
  setenv("RANDOM_STATE_SEED", text, 1);
  struct device_options varied = *options;
  varied.delay_seed = run.trial->seed % 2 ? seed : 0;
  varied.config.host_link_latency = 1U
                                    << seed % 10; // the link is C, so this needs no new simulator
  varied.config.host_link_bytes = 8U << seed % 3;
  run.tap = (struct port_tap){.observer = watch};
  varied.tap = &run.tap;
  run.config = &options->config;
  return run.trial->open(&varied, why);
}

void trial_draw(struct trial *trial, uint32_t cycles) {
  struct isa_config config;
  if (!config_resolve(trial->config, &config, &trial->failure)) abort();
  const uint32_t lengths[TRIAL_PROGRAMS] = {BRIEF_CYCLES, cycles};
  for (unsigned i = 0; i < TRIAL_PROGRAMS; i++) {
    struct random_program *program = &trial->programs[i];
    random_program_make(trial->seed * TRIAL_PROGRAMS + i, &config, lengths[i], program);
    // With many threads on a slow machine, even one round is long.
    if (!program->launch.max_cycles) program->launch.max_cycles = 4 * lengths[i];
  }
}

static void add_run(struct tally *tally, const struct random_program *program) {
  tally->warp_instructions += run.issues;
  tally->cycles += run.cycle;
  for (uint32_t pc = 0; pc < program->length; pc++) {
    struct isa_instruction in;
    if (!isa_decode(program->code[pc], &in)) tally->executed[in.op] += run.executions[pc];
  }
}

static bool program_passes(struct trial *trial, const struct random_program *program,
                           struct rig *rig, struct tally *tally) {
  run.cycle = run.active_cycle = run.issues = 0;
  for (uint32_t pc = 0; pc < program->length; pc++) run.executions[pc] = 0;
  random_program_load(program, rig);
  if (!rig_try(rig, program->launch)) return diagnose(&trial->failure, "%s", rig->diagnostic.text);
  add_run(tally, program);

  enum isa_fault fault = rig_read(rig, ISA_HOST_FAULT);
  tally->endings[fault]++;
  if (fault != ISA_FAULT_TIMEOUT && !(program->endings >> fault & 1)) {
    trial->ended_wrongly = true;
    diagnose(&trial->failure, "%s at instruction %u", isa_fault_names[fault],
             rig_read(rig, ISA_HOST_FAULT_PC));
  }
  return true;
}

bool trial_passes(struct trial *trial, struct tally *tally) {
  run.trial = trial;
  struct rig *rig = rig_open(open_varied, trial->config);
  bool passes = true;
  trial->ended_wrongly = false;
  for (unsigned i = 0; passes && i < TRIAL_PROGRAMS; i++) {
    if (!trial->programs[i].length) continue;
    passes = program_passes(trial, &trial->programs[i], rig, tally);
    trial->cycles[i] = (uint32_t)run.cycle;
  }
  rig_close(rig);
  return passes;
}

static void write_kernel(const struct random_program *program, unsigned number, FILE *file) {
  const struct rig_launch *launch = &program->launch;
  fprintf(file, "\n; grid %u,%u,%u, block %u,%u,%u, at most %u cycles, seed register 0x%x\n",
          launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0], launch->block[1],
          launch->block[2], launch->max_cycles, launch->seed);
  fprintf(file,
          ".kernel launch%u\n.param u32 *data, u32 *host\n.registers %u\n.shared_bytes "
          "%u\n.local_bytes %u\n",
          number, launch->registers < ISA_MAX_REGISTERS ? launch->registers : ISA_MAX_REGISTERS,
          launch->shared_bytes, launch->local_bytes);
  for (uint32_t pc = 0; pc < program->length; pc++) {
    char text[DISASSEMBLY_BYTES];
    disassemble_instruction(program->code[pc], NULL, text, sizeof text);
    fprintf(file, "        %-60s ; %u\n", text, pc);
  }
  fputs(".end\n", file);
}

void trial_write(const struct trial *trial, const char *path) {
  FILE *file = fopen(path, "we");
  if (!file) abort();
  fprintf(file, "/* %s, seed %" PRIu64 ":\n%s\n*/\n", trial->config, trial->seed,
          trial->failure.text);
  for (unsigned i = 0; i < TRIAL_PROGRAMS; i++)
    if (trial->programs[i].length) write_kernel(&trial->programs[i], i + 1, file);
  if (fclose(file)) abort();
}
