#include "harness/devices/board/board_memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "asm/base/array.h"

enum { PIECE_BYTES = 256 }; // of a view, which is sent or skipped as one

struct view {
  uint32_t address;
  size_t size;
  uint8_t *host;
  uint8_t *on_board; // what the board holds, if is_known
  bool is_known;
};

// ---- Bytes, over a link that moves words ----

// A range's bytes before its first whole word, in whole words, and after them.
struct cut {
  size_t head, words, tail;
  uint32_t first_word; // the first whole one
};

static struct cut cut_of(uint32_t address, size_t size) {
  size_t head = MIN(size, (4 - address % 4) % 4);
  return (struct cut){head, (size - head) / 4, (size - head) % 4, (address + 3) / 4};
}

static bool write_within_word(struct link *link, uint32_t address, const void *bytes, size_t size,
                              struct diagnostic *why) {
  uint8_t word[4];
  if (size == 0) return true;
  if (!link_read(link, LINK_OPERATION_READ_MEMORY, address / 4, word, 1, why) ||
      !link_flush(link, why))
    return false;
  memcpy(word + (address % 4), bytes, size);
  return link_write(link, LINK_OPERATION_WRITE_MEMORY, address / 4, word, 1, why);
}

static bool send(struct link *link, uint32_t address, const uint8_t *bytes, size_t size,
                 struct diagnostic *why) {
  struct cut cut = cut_of(address, size);
  size_t last = size - cut.tail;
  return write_within_word(link, address, bytes, cut.head, why) &&
         write_within_word(link, address + (uint32_t)last, bytes + last, cut.tail, why) &&
         link_write(link, LINK_OPERATION_WRITE_MEMORY, cut.first_word, bytes + cut.head, cut.words,
                    why);
}

static bool fill(struct link *link, uint32_t address, uint8_t byte, size_t size,
                 struct diagnostic *why) {
  struct cut cut = cut_of(address, size);
  uint32_t word = byte * 0x01010101U;
  return write_within_word(link, address, &word, cut.head, why) &&
         write_within_word(link, address + (uint32_t)(size - cut.tail), &word, cut.tail, why) &&
         link_fill(link, cut.first_word, word, cut.words, why);
}

static bool fetch(struct link *link, uint32_t address, uint8_t *bytes, size_t size,
                  struct diagnostic *why) {
  const enum link_operation read = LINK_OPERATION_READ_MEMORY;
  struct cut cut = cut_of(address, size);
  uint8_t head[4] = {0};
  uint8_t tail[4] = {0};
  if (!link_read(link, read, address / 4, head, cut.head > 0, why) ||
      !link_read(link, read, cut.first_word, bytes + cut.head, cut.words, why) ||
      !link_read(link, read, cut.first_word + (uint32_t)cut.words, tail, cut.tail > 0, why) ||
      !link_flush(link, why))
    return false;
  memcpy(bytes, head + (address % 4), cut.head);
  memcpy(bytes + size - cut.tail, tail, cut.tail);
  return true;
}

// ---- Accesses, which go piece by piece to a view or to the board ----

// Cuts *size down to what lies in one place. Returns the host's bytes, or NULL for the board's.
static uint8_t *first_piece(const struct board_memory *self, uint32_t address, size_t *size) {
  for (size_t i = 0; i < self->view_count; i++) {
    const struct view *view = &self->views[i];
    if (view->address > address) {
      *size = MIN(*size, view->address - address);
    } else if (address - view->address < view->size) {
      *size = MIN(*size, view->size - (address - view->address));
      return view->host + (address - view->address);
    }
  }
  return NULL;
}

bool board_memory_write(struct board_memory *self, uint32_t address, const void *bytes, size_t size,
                        struct diagnostic *why) {
  for (size_t done = 0, piece; (piece = size - done) > 0; done += piece) {
    const uint8_t *from = (const uint8_t *)bytes + done;
    uint8_t *host = first_piece(self, address + (uint32_t)done, &piece);
    if (host) memmove(host, from, piece);
    if (!host && !send(self->link, address + (uint32_t)done, from, piece, why)) return false;
  }
  return true;
}

bool board_memory_read(struct board_memory *self, uint32_t address, void *bytes, size_t size,
                       struct diagnostic *why) {
  for (size_t done = 0, piece; (piece = size - done) > 0; done += piece) {
    uint8_t *to = (uint8_t *)bytes + done;
    const uint8_t *host = first_piece(self, address + (uint32_t)done, &piece);
    if (host) memmove(to, host, piece);
    if (!host && !fetch(self->link, address + (uint32_t)done, to, piece, why)) return false;
  }
  return true;
}

bool board_memory_fill(struct board_memory *self, uint32_t address, uint8_t byte, size_t size,
                       struct diagnostic *why) {
  for (size_t done = 0, piece; (piece = size - done) > 0; done += piece) {
    uint8_t *host = first_piece(self, address + (uint32_t)done, &piece);
    if (host) memset(host, byte, piece);
    if (!host && !fill(self->link, address + (uint32_t)done, byte, piece, why)) return false;
  }
  return true;
}

// ---- Views ----

bool board_memory_add_view(struct board_memory *self, uint32_t address, uint8_t *host, size_t size,
                           struct diagnostic *why) {
  struct view view = {.address = address, .size = size, .on_board = malloc(size)};
  view.host = host;
  if (view.on_board && ARRAY_APPEND(self->views, self->view_count, view)) return true;
  free(view.on_board);
  return diagnose(why, "the host is out of memory");
}

void board_memory_drop_views(struct board_memory *self, uint32_t address, size_t size) {
  size_t kept = 0;
  for (size_t i = 0; i < self->view_count; i++) {
    struct view view = self->views[i];
    if (view.address >= address && view.address - address < size)
      free(view.on_board);
    else
      self->views[kept++] = view;
  }
  self->view_count = kept;
  if (kept > 0) return;
  free(self->views);
  self->views = NULL;
}

// The line is slow. So what the board has already is skipped, and what is all one byte, as fresh
// memory is, goes as a fill.
static bool send_view(struct link *link, const struct view *view, struct diagnostic *why) {
  for (size_t done = 0; done < view->size; done += PIECE_BYTES) {
    size_t size = MIN(view->size - done, PIECE_BYTES);
    const uint8_t *bytes = view->host + done;
    uint32_t address = view->address + (uint32_t)done;
    if (view->is_known && !memcmp(bytes, view->on_board + done, size)) continue;
    bool is_uniform = !memcmp(bytes, bytes + 1, size - 1);
    if (!(is_uniform ? fill(link, address, bytes[0], size, why)
                     : send(link, address, bytes, size, why)))
      return false;
  }
  return true;
}

bool board_memory_send_views(struct board_memory *self, struct diagnostic *why) {
  for (size_t i = 0; i < self->view_count; i++)
    if (!send_view(self->link, &self->views[i], why)) return false;
  return true;
}

bool board_memory_fetch_views(struct board_memory *self, struct diagnostic *why) {
  for (size_t i = 0; i < self->view_count; i++) {
    struct view *view = &self->views[i];
    view->is_known = fetch(self->link, view->address, view->on_board, view->size, why);
    if (!view->is_known) return false;
    memcpy(view->host, view->on_board, view->size);
  }
  return true;
}
