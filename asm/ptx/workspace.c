// A workspace hands out its chunks' bytes in order, and frees nothing until it is emptied.
#include "asm/ptx/workspace.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// The address sanitizer is told where allocations lie, and gets a gap after each.
#ifdef WITH_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, size) (void)0
enum { GAP_BYTES = 0 };
#endif

// Chunks double in size up to the usual one.
enum { FIRST_CHUNK_BYTES = 1 << 16, HUGE_PAGE_BYTES = 1 << 21, USUAL_CHUNK_BYTES = 1 << 26 };
enum { ALIGNMENT = 8, PAGE_BYTES = 4096, LONGEST_QUOTE = 200 };

struct chunk {
  struct chunk *next; // of its workspace, or of the spare ones
  struct chunk *next_mapped;
  size_t size; // with this header
  size_t used; // the most that has been, which the host keeps
  char bytes[];
};

struct trial {
  jmp_buf escape;
  struct place place; // that the refusal names
};

static struct workspace *whole_of(struct workspace *workspace) {
  return workspace->whole ? workspace->whole : workspace;
}

static struct chunk *take_spare_chunk(struct workspace *whole, size_t size) {
  struct chunk **link = &whole->spare;
  while (*link && (*link)->size < size) link = &(*link)->next;
  struct chunk *chunk = *link;
  if (chunk) *link = chunk->next;
  return chunk;
}

// Every pass walks all of a large kernel, which huge pages make much cheaper.
static struct chunk *map_chunk(struct workspace *whole, size_t size) {
  struct chunk *chunk =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (chunk == MAP_FAILED) refuse_for_memory(whole);
  if (size > HUGE_PAGE_BYTES) madvise(chunk, size, MADV_HUGEPAGE);
  *chunk = (struct chunk){.next_mapped = whole->mapped, .size = size};
  ASAN_POISON_MEMORY_REGION(chunk->bytes, size - sizeof *chunk);
  return whole->mapped = chunk;
}

static void check_room(struct workspace *whole, size_t more) {
  if (more > MAX_PTX_WORKSPACE_BYTES - whole->used_bytes)
    refuse(whole, whole->subject,
           "translating this takes more than %d MiB; split it into smaller kernels or files",
           MAX_PTX_WORKSPACE_BYTES >> 20);
}

static void add_chunk(struct workspace *workspace, size_t room) {
  size_t needed = room + sizeof(struct chunk);
  struct chunk *chunk = take_spare_chunk(whole_of(workspace), needed);
  if (!chunk) {
    check_room(whole_of(workspace), needed);
    size_t size = workspace->chunks ? 2 * workspace->chunks->size : FIRST_CHUNK_BYTES;
    if (size > USUAL_CHUNK_BYTES) size = USUAL_CHUNK_BYTES;
    while (size < needed) size *= 2;
    chunk = map_chunk(whole_of(workspace), size);
  }
  chunk->next = workspace->chunks;
  workspace->chunks = chunk;
  workspace->free_bytes = chunk->bytes;
  workspace->free_count = chunk->size - sizeof *chunk;
}

static void count_new_pages(struct workspace *workspace) {
  struct chunk *chunk = workspace->chunks;
  size_t used = chunk->size - workspace->free_count;
  if (used <= chunk->used) return;
  size_t more = (used - chunk->used + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
  check_room(whole_of(workspace), more);
  whole_of(workspace)->used_bytes += more;
  chunk->used += more;
}

static void *reserve(struct workspace *workspace, size_t size) {
  size_t room = (size + GAP_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (room >= workspace->free_count) add_chunk(workspace, room);
  char *start = workspace->free_bytes;
  workspace->free_bytes += room;
  workspace->free_count -= room;
  count_new_pages(workspace);
  ASAN_UNPOISON_MEMORY_REGION(start, size);
  return start;
}

void *workspace_allocate(struct workspace *workspace, size_t size) {
  return memset(reserve(workspace, size), 0, size);
}

void workspace_release(struct workspace *workspace) {
  while (workspace->mapped) {
    struct chunk *chunk = workspace->mapped;
    workspace->mapped = chunk->next_mapped;
    ASAN_UNPOISON_MEMORY_REGION(chunk, chunk->size);
    munmap(chunk, chunk->size);
  }
  workspace->chunks = workspace->spare = NULL;
  workspace->free_count = 0;
}

struct workspace *workspace_new_part(struct workspace *whole) {
  struct workspace *part = NEW(whole, struct workspace, 1);
  part->whole = whole;
  return part;
}

void workspace_empty(struct workspace *part) {
  while (part->chunks) {
    struct chunk *chunk = part->chunks;
    part->chunks = chunk->next;
    chunk->next = part->whole->spare;
    part->whole->spare = chunk;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->used - sizeof *chunk);
  }
  part->free_bytes = NULL;
  part->free_count = 0;
}

void *workspace_grow(struct workspace *workspace, void *items, uint32_t count, uint32_t *capacity,
                     size_t item_size) {
  if (count < *capacity) return items;
  if (count && (char *)items + count * item_size == workspace->free_bytes &&
      item_size % ALIGNMENT == 0 && item_size < workspace->free_count) {
    ++*capacity; // the latest allocation grows in place
    reserve(workspace, item_size);
    return items;
  }
  *capacity = larger(1, 2 * count);
  void *grown = reserve(workspace, *capacity * item_size);
  return count ? memcpy(grown, items, count * item_size) : grown;
}

void *workspace_export(struct workspace *workspace, const void *bytes, size_t size) {
  if (!size) return NULL;
  check_room(whole_of(workspace), size);
  whole_of(workspace)->used_bytes += size;
  void *copy = malloc(size);
  if (!copy) refuse_for_memory(workspace);
  return memcpy(copy, bytes, size);
}

char *workspace_export_string(struct workspace *workspace, const char *string) {
  return workspace_export(workspace, string, strlen(string) + 1);
}

// Adds the place before the message, and the text of its line after it.
static void cite(struct diagnostic *diagnostic, struct place place) {
  const char *start = place.source->text;
  const char *end = start + place.source->length;
  for (uint32_t line = 1; line < place.line && start < end; start++) line += *start == '\n';
  while (start < end && (*start == ' ' || *start == '\t')) start++;
  char quote[LONGEST_QUOTE + 1] = "";
  for (size_t i = 0; i < LONGEST_QUOTE && start + i < end; i++) {
    unsigned char byte = (unsigned char)start[i];
    if (byte == '\n' || byte == '\r') break;
    quote[i] = (char)(byte < ' ' || byte > '~' ? ' ' : byte);
  }
  diagnose(diagnostic, "%s:%u: %s%s%s", place.source->name, place.line, diagnostic->text,
           quote[0] ? "\n  " : "", quote);
}

void refuse(struct workspace *workspace, struct place place, const char *format, ...) {
  workspace = whole_of(workspace);
  struct diagnostic *diagnostic = workspace->diagnostic;
  struct diagnostic fresh; // the old text may be one of the arguments
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
  va_end(arguments);
  *diagnostic = fresh;
  if (workspace->trial) {
    workspace->trial->place = place;
    longjmp(workspace->trial->escape, 1);
  }
  if (place.source) cite(diagnostic, place);
  longjmp(workspace->escape, 1);
}

void refuse_for_memory(struct workspace *workspace) {
  refuse(workspace, NOWHERE, "out of memory while translating PTX");
}

static bool succeeds(struct trial *trial, void (*step)(void *context), void *context) {
  if (setjmp(trial->escape)) return false;
  step(context);
  return true;
}

const struct refusal *workspace_try(struct workspace *workspace, void (*step)(void *context),
                                    void *context) {
  struct workspace *whole = whole_of(workspace);
  struct trial trial;
  struct trial *outer = whole->trial;
  whole->trial = &trial;
  bool succeeded = succeeds(&trial, step, context);
  whole->trial = outer;
  if (succeeded) return NULL;
  const char *text = whole->diagnostic->text;
  size_t size = strlen(text) + 1;
  struct refusal *refusal = NEW(workspace, struct refusal, 1);
  *refusal = (struct refusal){trial.place, memcpy(NEW(workspace, char, size), text, size)};
  return refusal;
}
