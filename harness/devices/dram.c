#include "harness/devices/dram.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_BANKS = 32,
  MAX_VARIATION = 256,
  MAX_READS = 2048, // a power of two, above the longest that a read can take
};

struct bank {
  bool open;
  uint32_t row;
  uint64_t ready; // the first cycle in which it takes another command
};

struct read {
  uint64_t due;
  uint8_t bytes[ISA_SECTOR_BYTES];
};

struct channel {
  struct bank banks[MAX_BANKS];
  uint32_t direction;      // the last column command
  uint64_t may_turn;       // the first cycle in which the bus may go the other way
  uint64_t refresh_by;     // a refresh may be up to one period late
  uint32_t oldest, newest; // of the reads, counting without end
  struct read reads[MAX_READS];
};

struct dram {
  uint8_t *bytes;
  const struct dram_mirror *mirror;
  struct isa_config config;
  uint32_t rows; // in a bank
  uint64_t cycle;
  uint32_t random;
  char error[160];
  struct channel channels[];
};

struct dram *dram_open(uint8_t *bytes, const struct isa_config *config) {
  struct dram *dram = calloc(1, sizeof *dram + (config->dram_channels * sizeof(struct channel)));
  if (!dram) return NULL;
  dram->bytes = bytes;
  dram->config = *config;
  dram->rows = (uint32_t)(isa_dram_bytes(config) / ISA_DRAM_ROW_BYTES / config->dram_banks /
                          config->dram_channels);
  for (uint32_t i = 0; i < config->dram_channels; i++)
    dram->channels[i].refresh_by = 2 * (uint64_t)config->dram_refresh_period;
  return dram;
}

void dram_close(struct dram *dram) { free(dram); }

void dram_vary(struct dram *dram, uint32_t seed) { dram->random = seed; }

void dram_use_mirror(struct dram *dram, const struct dram_mirror *mirror) { dram->mirror = mirror; }

const char *dram_error(const struct dram *dram) { return dram->error; }

// These two undo the address map of rtl/memory_pkg.sv.
static uint32_t mixed(uint32_t bits) {
  return bits ^ (bits >> 4) ^ (bits >> 8) ^ (bits >> 12) ^ (bits >> 16);
}

static uint8_t *sector_at(const struct dram *dram, uint32_t channel, uint32_t bank, uint32_t row,
                          uint32_t column) {
  uint32_t banks = dram->config.dram_banks;
  uint32_t channels = dram->config.dram_channels;
  size_t page = ((size_t)row * banks) + ((bank ^ mixed(row)) & (banks - 1));
  size_t offset = (page * ISA_DRAM_ROW_BYTES) + ((size_t)column * ISA_SECTOR_BYTES);
  uint32_t upper = (uint32_t)(offset / ISA_INTERLEAVE_BYTES);
  size_t stripe = ((size_t)upper * channels) + ((channel ^ mixed(upper)) & (channels - 1));
  return dram->bytes + (stripe * ISA_INTERLEAVE_BYTES) + (offset % ISA_INTERLEAVE_BYTES);
}

// Mostly nothing, and now and then a long wait, which the reads behind it share.
static uint32_t variation(struct dram *dram) {
  dram->random ^= dram->random << 13;
  dram->random ^= dram->random >> 17;
  dram->random ^= dram->random << 5;
  return (dram->random >> 16) % 8 ? 0 : dram->random % MAX_VARIATION;
}

static void write_sector(const struct dram *dram, uint8_t *sector, const void *data) {
  const struct dram_mirror *mirror = dram->mirror;
  const uint64_t address = (uint64_t)(sector - dram->bytes);
  memcpy(sector, data, ISA_SECTOR_BYTES);
  if (mirror && mirror->bytes && span_holds(mirror->span, address))
    memcpy(mirror->bytes + (address - mirror->span.start), data, ISA_SECTOR_BYTES);
}

// The commands return NULL, or what is wrong.

static const char *all_banks_command(struct dram *dram, struct channel *channel, bool refresh) {
  for (uint32_t i = 0; i < dram->config.dram_banks; i++) {
    struct bank *bank = &channel->banks[i];
    if (dram->cycle < bank->ready) return "a bank is still busy";
    if (refresh && bank->open) return "a bank is open";
    bank->open = false;
    bank->ready = dram->cycle + (refresh ? dram->config.dram_refresh : dram->config.dram_precharge);
  }
  if (refresh) channel->refresh_by += dram->config.dram_refresh_period;
  return NULL;
}

static const char *row_command(struct dram *dram, struct channel *channel,
                               const struct isa_dram_out_record *command) {
  if (command->row_command >= ISA_ROW_COMMAND_COUNT) return "there is no such command";
  if (command->row_command >= ISA_ROW_COMMAND_PRECHARGE_ALL)
    return all_banks_command(dram, channel, command->row_command == ISA_ROW_COMMAND_REFRESH);

  bool opens = command->row_command == ISA_ROW_COMMAND_ACTIVATE;
  if (command->row_bank >= dram->config.dram_banks || (opens && command->row >= dram->rows))
    return "there is no such bank or row";
  struct bank *bank = &channel->banks[command->row_bank];
  if (dram->cycle < bank->ready) return "the bank is still busy";
  if (bank->open == opens) return opens ? "the bank is open" : "the bank is closed";
  bank->open = opens;
  bank->row = command->row;
  bank->ready = dram->cycle + (opens ? dram->config.dram_activate : dram->config.dram_precharge);
  return NULL;
}

static const char *column_command(struct dram *dram, uint32_t index,
                                  const struct isa_dram_out_record *command) {
  struct channel *channel = &dram->channels[index];
  if (command->column_command >= ISA_COLUMN_COMMAND_COUNT) return "there is no such command";
  if (command->column_bank >= dram->config.dram_banks ||
      command->column >= ISA_DRAM_ROW_BYTES / ISA_SECTOR_BYTES)
    return "there is no such bank or column";
  const struct bank *bank = &channel->banks[command->column_bank];
  if (!bank->open) return "the bank is closed";
  if (dram->cycle < bank->ready) return "the bank is still busy";
  if (command->column_command != channel->direction && dram->cycle < channel->may_turn)
    return "the bus has not turned round";
  channel->direction = command->column_command;
  channel->may_turn = dram->cycle + 1 + dram->config.dram_turnaround;

  uint8_t *sector = sector_at(dram, index, command->column_bank, bank->row, command->column);
  if (command->column_command == ISA_COLUMN_COMMAND_WRITE) {
    write_sector(dram, sector, command->data);
  } else {
    struct read *read = &channel->reads[channel->newest++ % MAX_READS];
    read->due =
        dram->cycle + dram->config.dram_read + dram->config.dram_wire_latency + variation(dram);
    memcpy(read->bytes, sector, ISA_SECTOR_BYTES);
  }
  return NULL;
}

static bool refuse(struct dram *dram, uint32_t channel, const char *what, const char *why) {
  (void)snprintf(dram->error, sizeof dram->error,
                 "DRAM channel %" PRIu32 " refused %s in its cycle %" PRIu64 ": %s", channel, what,
                 dram->cycle, why);
  return false;
}

bool dram_tick(struct dram *dram, const struct isa_dram_out_record *commands,
               struct isa_dram_in_record *answers) {
  for (uint32_t i = 0; i < dram->config.dram_channels; i++) {
    struct channel *channel = &dram->channels[i];
    // Rows go first, so that closing a bank and using it in one cycle is caught.
    const char *why = commands[i].row_command ? row_command(dram, channel, &commands[i]) : NULL;
    if (why) return refuse(dram, i, "a row command", why);
    why = commands[i].column_command ? column_command(dram, i, &commands[i]) : NULL;
    if (why) return refuse(dram, i, "a column command", why);
    if (dram->cycle > channel->refresh_by)
      return refuse(dram, i, "to go on", "a refresh is overdue");

    const struct read *read = &channel->reads[channel->oldest % MAX_READS];
    answers[i].valid = channel->oldest != channel->newest && read->due <= dram->cycle;
    if (answers[i].valid) {
      memcpy(answers[i].data, read->bytes, ISA_SECTOR_BYTES);
      channel->oldest++;
    }
  }
  dram->cycle++;
  return true;
}
