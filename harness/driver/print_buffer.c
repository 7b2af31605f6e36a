// Prints what a launch left in the print buffer, whose layout is in asm/ptx/device_library.h.
// A stray store can reach the buffer, so nothing in it is trusted.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "asm/ptx/device_library.h"
#include "harness/driver/gpu.h"

// The items of a record that are still to be read. Past their end come zeros and empty strings.
struct items {
  const char *next;
  size_t left;
};

static void skip(struct items *items, size_t size) {
  size = round_up(size, 8) < items->left ? round_up(size, 8) : items->left;
  items->next += size;
  items->left -= size;
}

static void take_bytes(struct items *items, void *value, size_t size) {
  memset(value, 0, size);
  if (items->left >= size) memcpy(value, items->next, size);
  skip(items, size);
}

static uint64_t take_number(struct items *items) {
  uint64_t number;
  take_bytes(items, &number, sizeof number);
  return number;
}

static const char *take_string(struct items *items) {
  const char *text = memchr(items->next, '\0', items->left) ? items->next : "";
  skip(items, strlen(text) + 1);
  return text;
}

// ---- printf ----

// A few bytes of format can ask for much padding, and the host may have to hold all of it.
enum { MOST_IN_A_FIELD = 16 << 20, EXTRA_BYTES = 128 << 20 };

// One conversion, such as %-8.3lf. A negative precision is none, as in C.
struct conversion {
  char flags[8];
  int width, precision;
  int bits; // of an integer
  char letter;
};

static int take_amount(const char **format, struct items *items) {
  enum { MOST = INT_MAX };
  long amount = 0;
  if (**format == '*') {
    ++*format;
    amount = (int32_t)take_number(items);
  }
  for (; **format >= '0' && **format <= '9'; ++*format)
    if (amount < MOST) amount = 10 * amount + (**format - '0');
  if (amount < -MOST) return -MOST;
  return amount > MOST ? MOST : (int)amount;
}

// Starts after the percent sign, and stops at the letter.
static struct conversion parse_conversion(const char **format, struct items *items) {
  struct conversion conversion = {.precision = -1, .bits = 32};
  for (size_t count = 0; **format && strchr("-+ #0", **format); ++*format)
    if (!strchr(conversion.flags, **format)) conversion.flags[count++] = **format;
  conversion.width = take_amount(format, items);
  if (**format == '.') {
    ++*format;
    conversion.precision = take_amount(format, items);
  }
  for (; **format && strchr("hljztL", **format); ++*format)
    conversion.bits = **format != 'h' ? 64 : conversion.bits == 32 ? 16 : 8;
  conversion.letter = **format;
  return conversion;
}

// The host's printf does the formatting, from a format that this rebuilds out of checked parts.
static int print_conversion(FILE *out, struct conversion c, struct items *items) {
  char format[24];
  bool is_integer = strchr("diouxX", c.letter);
  (void)snprintf(format, sizeof format, "%%%s*.*%s%c", c.flags, is_integer ? "ll" : "", c.letter);
  if (is_integer) {
    int unused = 64 - c.bits;
    unsigned long long high = take_number(items) << unused;
    if (c.letter == 'd' || c.letter == 'i')
      return fprintf(out, format, c.width, c.precision, (long long)high >> unused);
    return fprintf(out, format, c.width, c.precision, high >> unused);
  }
  if (c.letter == 's') return fprintf(out, format, c.width, c.precision, take_string(items));
  if (c.letter == 'c') return fprintf(out, format, c.width, -1, (int)take_number(items));
  if (c.letter == 'p') {
    void *pointer;
    take_bytes(items, (void *)&pointer, sizeof pointer);
    return fprintf(out, format, c.width, c.precision, pointer);
  }
  double real;
  take_bytes(items, &real, sizeof real);
  return fprintf(out, format, c.width, c.precision, real);
}

static bool is_too_wide(struct conversion c) {
  return abs(c.width) > MOST_IN_A_FIELD || (c.letter != 's' && c.precision > MOST_IN_A_FIELD);
}

// It stops once conversions have used up `room`.
static void print_format(FILE *out, struct items *items, int64_t *room) {
  const char *format = take_string(items);
  while (*format && *room >= 0) {
    const char *start = format++;
    if (*start != '%') {
      fputc(*start, out);
      continue;
    }
    struct conversion conversion = parse_conversion(&format, items);
    if (*format) format++;
    if (conversion.letter == '%') {
      fputc('%', out);
    } else if (conversion.letter && strchr("diouxXscpaAeEfFgG", conversion.letter)) {
      *room = is_too_wide(conversion) ? -1 : *room - print_conversion(out, conversion, items);
    } else {
      skip(items, 8);
      (void)fwrite(start, 1, (size_t)(format - start), out);
    }
  }
}

// In CUDA's form, which scripts and editors know.
static void print_assertion(struct items *items) {
  const char *condition = take_string(items);
  const char *file = take_string(items);
  const char *function = take_string(items);
  struct {
    uint32_t line;
    heddle_dim3 block, thread;
  } at;
  take_bytes(items, &at, sizeof at);
  (void)fflush(stdout);
  (void)fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                file, at.line, function, at.block.x, at.block.y, at.block.z, at.thread.x,
                at.thread.y, at.thread.z, condition);
}

// ---- The buffer ----

static void print_records(FILE *out, struct items records) {
  int64_t room = (int64_t)records.left + EXTRA_BYTES;
  while (records.left >= sizeof(struct print_record)) {
    struct print_record record;
    memcpy(&record, records.next, sizeof record);
    if (record.size < sizeof record || record.size > records.left) return;
    struct items items = {records.next + sizeof record, record.size - sizeof record};
    if (record.kind == PRINT_FORMAT) print_format(out, &items, &room);
    if (record.kind == PRINT_ASSERTION) print_assertion(&items);
    skip(&records, record.size);
    if (room >= 0) continue;
    (void)fprintf(stderr,
                  "heddle: printf's numbers and padding came to over %d MiB in one launch, or "
                  "%d MiB in one field; the rest is dropped\n",
                  EXTRA_BYTES >> 20, MOST_IN_A_FIELD >> 20);
    return;
  }
}

void heddle_set_printer(heddle_gpu *gpu, heddle_printer *printer, void *context) {
  if (!gpu) return;
  gpu->printer = printer;
  gpu->printer_context = context;
}

static heddle_status deliver(const heddle_gpu *gpu, struct items records) {
  if (!gpu->printer) {
    print_records(stdout, records);
    (void)fflush(stdout);
    return HEDDLE_OK;
  }
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (out) print_records(out, records);
  bool whole = out && fclose(out) == 0;
  if (whole) gpu->printer(gpu->printer_context, text, size);
  free(text);
  return whole ? HEDDLE_OK : fail_host_memory();
}

// Each slot has a part of the allocation, which opens with a header.
static uint64_t part_bytes(const heddle_gpu *gpu) {
  return gpu->print_bytes + sizeof(struct print_header);
}

static uint32_t capacity(const heddle_gpu *gpu) { return (uint32_t)gpu->print_bytes; }

uint64_t print_buffer_of(const heddle_gpu *gpu, const struct run *run) {
  return gpu->print_buffer ? gpu->print_buffer->start + run->slot * part_bytes(gpu) : 0;
}

heddle_status print_buffer_provide(heddle_gpu *gpu) {
  if (!gpu->print_buffer) TRY(gpu_ready(gpu));
  if (gpu->print_buffer) return HEDDLE_OK;
  TRY(memory_take(gpu, chip_slots(gpu) * part_bytes(gpu), ALLOCATION_RUNTIME, false,
                  "a print buffer", &gpu->print_buffer));
  return memory_fill(gpu, gpu->print_buffer->start, 0, gpu->print_buffer->size);
}

heddle_status print_buffer_empty(heddle_gpu *gpu, const struct run *run) {
  if (!gpu->print_buffer)
    return fail(HEDDLE_OUT_OF_MEMORY, "the print buffer's size was set while it was queued");
  struct print_header header = {.capacity = capacity(gpu)};
  return memory_write(gpu, print_buffer_of(gpu, run), &header, sizeof header);
}

heddle_status print_buffer_drain(heddle_gpu *gpu, const struct run *run) {
  struct print_header header;
  TRY(memory_read(gpu, print_buffer_of(gpu, run), &header, sizeof header));
  uint64_t first = print_buffer_of(gpu, run) + sizeof header;
  uint32_t used = header.used < capacity(gpu) ? header.used : capacity(gpu);
  if (used == 0) return HEDDLE_OK;

  char *bytes = malloc(used);
  if (!bytes) return fail_host_memory();
  heddle_status status = memory_read(gpu, first, bytes, used);
  if (status == HEDDLE_OK) status = deliver(gpu, (struct items){bytes, used});
  free(bytes);
  TRY(status);
  if (header.dropped)
    (void)fprintf(stderr,
                  "heddle: %s filled the print buffer's %s bytes, and lost %s printf calls: raise "
                  "cudaLimitPrintfFifoSize\n",
                  readable_name(run->launch.code->name).text, with_commas(capacity(gpu)).text,
                  with_commas(header.dropped).text);
  return memory_fill(gpu, first, 0, used);
}
