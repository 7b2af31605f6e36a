// Writes FST, GTKWave's compressed format: a header, the signals' names and widths, and then blocks
// of changes, in which each signal has a chain of its own.
//
// GTKWave's own writer does not serve: no distribution packages it as a library, it overlooks a
// full disk, and its file lacks the names until it is closed. This one's is whole after each block.
#include <endian.h>
#include <errno.h>
#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/inspect/waves/signals.h"

enum { BLOCK_HEADER = 0, BLOCK_CHANGES = 1, BLOCK_WIDTHS = 3, BLOCK_NAMES_IN_LZ4 = 6 };
enum { NAME_OF_WIRE = 16, NAME_OF_TEXT = 21, SCOPE_BEGINS = 254, SCOPE_ENDS = 255 };
enum { DATE_BYTES = 119, BYTES_A_BLOCK = 4 << 20 };

struct chain {
  struct bytes changes;
  uint32_t time_index; // of its last change in this block
  size_t frame_offset;
};

struct fst {
  struct sink sink;
  const struct signals *signals;
  struct recording *file;
  char note[NOTE_BYTES];
  uint64_t first_time, last_time, scope_count, block_count;
  struct bytes names, scratch;

  // The block that is being gathered.
  struct chain *chains;
  size_t gathered;
  struct bytes frame; // every signal's bits as the block begins, a character each
  struct bytes times; // each less the one before
  uint32_t time_count;
  uint64_t block_time;
};

// ---- Numbers and blocks ----

static void add_byte(struct bytes *bytes, unsigned byte) {
  bytes_add(bytes, &(uint8_t){(uint8_t)byte}, 1);
}

static void add_fixed(struct bytes *bytes, uint64_t number) {
  bytes_add(bytes, &(uint64_t){htobe64(number)}, sizeof number);
}

// Seven bits a byte, the lowest first. The top bit says that more follow.
static void add_varying(struct bytes *bytes, uint64_t number) {
  uint8_t digits[10];
  size_t count = 0;
  for (; number >= 0x80; number >>= 7) digits[count++] = (uint8_t)(number | 0x80);
  digits[count++] = (uint8_t)number;
  bytes_add(bytes, digits, count);
}

static size_t begin_block(struct bytes *bytes, unsigned kind) {
  add_byte(bytes, kind);
  add_fixed(bytes, 0);
  return bytes->size - sizeof(uint64_t);
}

static void end_block(struct bytes *bytes, size_t start) {
  uint64_t length = htobe64(bytes->size - start);
  if (!bytes->ran_out) memcpy(bytes->at + start, &length, sizeof length);
}

static void add_compressed(struct bytes *bytes, const struct bytes *plain) {
  int most = LZ4_compressBound((int)plain->size);
  char *packed = malloc((size_t)most);
  int size = packed ? LZ4_compress_default((char *)plain->at, packed, (int)plain->size, most) : 0;
  bytes_add(bytes, packed, (size_t)size);
  bytes->ran_out |= size == 0 || plain->ran_out;
  free(packed);
}

// ---- The head of the file ----

static void add_header(const struct fst *self, struct bytes *bytes) {
  static const double shows_byte_order = 2.7182818284590452354;
  static const char no_date[DATE_BYTES];
  size_t start = begin_block(bytes, BLOCK_HEADER);
  add_fixed(bytes, self->first_time);
  add_fixed(bytes, self->last_time);
  bytes_add(bytes, &shows_byte_order, sizeof shows_byte_order);
  add_fixed(bytes, BYTES_A_BLOCK);
  add_fixed(bytes, self->scope_count);
  add_fixed(bytes, self->signals->name_count);
  add_fixed(bytes, self->signals->count);
  add_fixed(bytes, self->block_count);
  add_byte(bytes, (uint8_t)-9); // time is in nanoseconds
  bytes_add(bytes, self->note, sizeof self->note);
  bytes_add(bytes, no_date, sizeof no_date);
  add_byte(bytes, 0);  // the design is Verilog
  add_fixed(bytes, 0); // time has no offset
  end_block(bytes, start);
}

static void enter(void *context, const char *scope, size_t length) {
  struct fst *self = context;
  bytes_add(&self->names, (uint8_t[]){SCOPE_BEGINS, 0}, 2); // a module
  bytes_add(&self->names, scope, length);
  bytes_add(&self->names, (uint8_t[]){0, 0}, 2); // ends its name, and an empty name for its type
  self->scope_count++;
}

static void leave(void *context) { add_byte(&((struct fst *)context)->names, SCOPE_ENDS); }

static void declare(void *context, const char *name, signal_id id, bool is_alias) {
  struct fst *self = context;
  uint32_t width = self->signals->all[id].width;
  bytes_add(&self->names, (uint8_t[]){width ? NAME_OF_WIRE : NAME_OF_TEXT, 0}, 2); // no port
  bytes_add(&self->names, name, strlen(name) + 1);
  add_varying(&self->names, width);
  add_varying(&self->names, is_alias ? id + 1 : 0);
}

static void add_head(struct fst *self, struct bytes *bytes) {
  signals_visit(self->signals, &(struct scope_visitor){enter, leave, declare}, self);
  add_header(self, bytes);
  size_t start = begin_block(bytes, BLOCK_NAMES_IN_LZ4);
  add_fixed(bytes, self->names.size);
  add_compressed(bytes, &self->names);
  end_block(bytes, start);
  bytes_clear(&self->names);

  self->scratch.size = 0;
  for (size_t i = 0; i < self->signals->count; i++) {
    uint32_t width = self->signals->all[i].width;
    add_varying(&self->scratch, width ? width : UINT32_MAX);
  }
  start = begin_block(bytes, BLOCK_WIDTHS);
  add_fixed(bytes, self->scratch.size);
  add_fixed(bytes, self->signals->count);
  bytes_add(bytes, self->scratch.at, self->scratch.size);
  end_block(bytes, start);
}

// ---- A block of changes ----

// The value of one bit is in the first byte of its change's number. Bytes that go on have 0x80 set.
static uint8_t last_bit_of(const struct bytes *changes) {
  size_t first = changes->size - 1;
  while (first > 0 && changes->at[first - 1] & 0x80) first--;
  return changes->at[first] & 2 ? '1' : '0';
}

// Brings a signal of bits up to its last change, which lies at the end of its chain.
static void advance_frame(struct fst *self, const struct chain *chain, uint32_t width) {
  const uint8_t *value = chain->changes.at + chain->changes.size - (width + 7) / 8;
  uint8_t *digits = self->frame.at + chain->frame_offset;
  if (width == 1)
    *digits = last_bit_of(&chain->changes);
  else
    for (uint32_t bit = 0; bit < width; bit++) digits[bit] = (uint8_t)bit_of(value, bit);
}

// The index after the chains says how far each starts from the last, and how many signals between
// them have none.
static void add_chains(struct fst *self, struct bytes *bytes) {
  struct bytes *index = &self->scratch;
  index->size = 0;
  add_varying(bytes, self->signals->count);
  size_t last_start = bytes->size;
  add_byte(bytes, '4'); // LZ4
  uint64_t skipped = 0;
  for (size_t i = 0; i < self->signals->count; i++) {
    struct chain *chain = &self->chains[i];
    bytes->ran_out |= chain->changes.ran_out;
    if (chain->changes.size == 0 || bytes->ran_out) {
      skipped++;
      continue;
    }
    if (skipped) add_varying(index, skipped << 1);
    add_varying(index, (bytes->size - last_start) << 1 | 1);
    skipped = 0;
    last_start = bytes->size;
    add_varying(bytes, chain->changes.size);
    add_compressed(bytes, &chain->changes);
    uint32_t width = self->signals->all[i].width;
    if (width != TEXT_WIDTH) advance_frame(self, chain, width);
    chain->changes.size = chain->time_index = 0;
  }
  if (skipped) add_varying(index, skipped << 1);
  bytes_add(bytes, index->at, index->size);
  add_fixed(bytes, index->size);
}

static void add_changes(struct fst *self, struct bytes *bytes) {
  size_t start = begin_block(bytes, BLOCK_CHANGES);
  add_fixed(bytes, self->block_time);
  add_fixed(bytes, self->last_time);
  add_fixed(bytes, self->gathered);
  add_varying(bytes, self->frame.size); // twice the same length means that it is not compressed
  add_varying(bytes, self->frame.size);
  add_varying(bytes, self->signals->count);
  bytes_add(bytes, self->frame.at, self->frame.size);
  add_chains(self, bytes);
  bytes_add(bytes, self->times.at, self->times.size);
  add_fixed(bytes, self->times.size);
  add_fixed(bytes, self->times.size);
  add_fixed(bytes, self->time_count);
  end_block(bytes, start);
  self->gathered = self->times.size = self->time_count = 0;
}

static void write_block(struct fst *self) {
  struct recording *file = self->file;
  if (self->time_count) {
    if (self->block_count++ == 0) add_head(self, &file->pending);
    add_changes(self, &file->pending);
    file->pending.ran_out |= self->scratch.ran_out || self->times.ran_out;
    recording_flush(file);
    if (!file->can_seek && self->block_count > 1) recording_fail(file, ESPIPE);
  }
  self->scratch.size = 0;
  add_header(self, &self->scratch);
  recording_patch(file, 0, self->scratch.at, self->scratch.size);
}

// ---- The sink ----

static void add_time(struct fst *self, uint64_t time) {
  if (self->gathered >= BYTES_A_BLOCK) write_block(self);
  if (self->time_count == 0) self->block_time = time;
  if (self->time_count == 0 && self->block_count == 0) self->first_time = time;
  add_varying(&self->times, self->time_count++ ? time - self->last_time : time);
  self->last_time = time;
}

static void change(struct sink *sink, uint64_t time, signal_id id, const uint8_t *value,
                   size_t size) {
  struct fst *self = (struct fst *)sink;
  if (self->file->has_failed) return;
  if (self->time_count == 0 || time != self->last_time) add_time(self, time);
  struct chain *chain = &self->chains[id];
  uint64_t times_since = self->time_count - 1 - chain->time_index;
  chain->time_index = self->time_count - 1;
  size_t old_size = chain->changes.size;
  uint32_t width = self->signals->all[id].width;
  if (width == 1) {
    add_varying(&chain->changes, times_since << 2 | (value[0] ? 2 : 0));
  } else {
    add_varying(&chain->changes, times_since << 1);
    if (width == TEXT_WIDTH) add_varying(&chain->changes, size);
    bytes_add(&chain->changes, value, size);
  }
  self->gathered += chain->changes.size - old_size;
}

static void flush(struct sink *sink, const char *note) {
  struct fst *self = (struct fst *)sink;
  (void)snprintf(self->note, sizeof self->note, "%s", note);
  write_block(self);
}

static void close_fst(struct sink *sink) {
  struct fst *self = (struct fst *)sink;
  for (size_t i = 0; self->chains && i < self->signals->count; i++)
    bytes_clear(&self->chains[i].changes);
  free(self->chains);
  bytes_clear(&self->frame);
  bytes_clear(&self->times);
  bytes_clear(&self->scratch);
  free(self);
}

struct sink *fst_open(const struct signals *signals, struct recording *file, const char *note) {
  struct fst *self = malloc(sizeof *self);
  if (!self) return NULL;
  *self = (struct fst){.sink = {change, flush, close_fst},
                       .signals = signals,
                       .file = file,
                       .chains = calloc(signals->count, sizeof *self->chains)};
  (void)snprintf(self->note, sizeof self->note, "%s", note);
  for (size_t i = 0; self->chains && i < signals->count; i++) {
    self->chains[i].frame_offset = self->frame.size;
    for (uint32_t bit = 0; bit < signals->all[i].width; bit++) add_byte(&self->frame, 'x');
  }
  if (self->chains && !self->frame.ran_out) return &self->sink;
  close_fst(&self->sink);
  return NULL;
}
