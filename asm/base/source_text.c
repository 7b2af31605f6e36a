#include "asm/base/source_text.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

bool text_is_utf16(const void *bytes, size_t size) {
  return size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
}

// Returns the end of the UTF-8, or NULL.
static char *from_utf16(char *out, size_t room, const void *bytes, size_t size) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) return NULL;
  bool is_whole = iconv(converter, &(char *){(char *)bytes}, &size, &out, &room) != (size_t)-1;
  iconv_close(converter);
  return is_whole ? out : NULL;
}

static bool skip(const char **text, const char *prefix) {
  bool is_there = **text == *prefix && !strncmp(*text, prefix, strlen(prefix));
  if (is_there) *text += strlen(prefix);
  return is_there;
}

static void make_plain(char *text) {
  const char *in = text;
  skip(&in, BYTE_ORDER_MARK);
  while (*in) {
    if (skip(&in, "\r\n") || skip(&in, "\r"))
      *text++ = '\n';
    else if (skip(&in, NO_BREAK_SPACE))
      *text++ = ' ';
    else
      *text++ = *in++;
  }
  *text = '\0';
}

char *text_normalize(const char *path, const void *bytes, size_t size,
                     struct diagnostic *diagnostic) {
  bool is_utf16 = text_is_utf16(bytes, size);
  size_t room = is_utf16 ? size / 2 * 3 : size;
  char *text = malloc(room + 1);
  if (!text) {
    diagnose(diagnostic, "%s: out of memory", path);
    return NULL;
  }
  char *end =
      is_utf16 ? from_utf16(text, room, bytes, size) : mempcpy(text, size ? bytes : "", size);
  if (!end || memchr(text, '\0', (size_t)(end - text))) {
    diagnose(diagnostic, "%s: this is not text: %s", path,
             end ? "it holds a zero byte" : "its UTF-16 is damaged or cut short");
    free(text);
    return NULL;
  }
  *end = '\0';
  make_plain(text);
  return text;
}

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

bool text_error(struct diagnostic *diagnostic, const char *path, const char *text, const char *at,
                const char *message) {
  enum { CONTEXT = 80 }; // bytes shown on each side of the caret
  size_t line = 1;
  size_t column = 1;
  const char *start = text;
  for (const char *c = text; c < at; c++) {
    column += !continues_character(*c);
    if (*c != '\n') continue;
    line++;
    column = 1;
    start = c + 1;
  }
  if (at - start > CONTEXT) start = at - CONTEXT;
  char shown[2 * CONTEXT + 1] = "";
  char margin[CONTEXT + 1] = "";
  size_t width = 0;
  for (size_t i = 0; i + 1 < sizeof shown && start[i] && start[i] != '\n'; i++) {
    shown[i] = start[i];
    if ((unsigned char)start[i] < ' ' && start[i] != '\t') shown[i] = '?';
    if (start + i < at && !continues_character(start[i]))
      margin[width++] = start[i] == '\t' ? '\t' : ' ';
  }
  return diagnose(diagnostic, "%s:%zu:%zu: %s\n  %s\n  %s^", path, line, column, message, shown,
                  margin);
}
