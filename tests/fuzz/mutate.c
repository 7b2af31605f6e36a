// Changing single bytes seldom gets a text past its lexer. This moves the text's own words and
// lines about, and tries the numbers at which sizes and indexes go wrong.
#include <ctype.h>
#include <string.h>

#include "asm/base/array.h"
#include "tests/fuzz/targets.h"

enum { LONGEST_PIECE = 256 };

struct input {
  char *bytes;
  size_t size, capacity;
  uint64_t random;
};

struct span {
  size_t start, length;
};

static size_t draw(struct input *input, size_t choices) {
  input->random = input->random * 6364136223846793005 + 1442695040888963407;
  return (input->random >> 33) % choices;
}

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c == '%'; }
static bool is_in_line(char c) { return c != '\n'; }
static bool is_digit(char c) { return isdigit((unsigned char)c); }

// A run of such bytes, which is empty if none was found.
static struct span draw_run(struct input *input, bool (*belongs)(char)) {
  size_t start = draw(input, input->size);
  while (start < input->size && !belongs(input->bytes[start])) start++;
  size_t end = start;
  while (start > 0 && belongs(input->bytes[start - 1])) start--;
  while (end < input->size && belongs(input->bytes[end])) end++;
  return (struct span){start, end - start};
}

static void replace(struct input *input, struct span old, const char *bytes, size_t length) {
  char piece[LONGEST_PIECE]; // the bytes may be about to move
  if (length > sizeof piece || input->size - old.length + length > input->capacity) return;
  memcpy(piece, bytes, length);
  char *place = input->bytes + old.start;
  memmove(place + length, place + old.length, input->size - old.start - old.length);
  memcpy(place, piece, length);
  input->size += length - old.length;
}

// The same letter first makes it likely to be of the same kind: a register, a type, a label.
static void swap_word(struct input *input) {
  struct span old = draw_run(input, is_in_word);
  struct span other = draw_run(input, is_in_word);
  for (size_t tries = draw(input, 40);
       tries && old.length && other.length && input->bytes[old.start] != input->bytes[other.start];
       tries--)
    other = draw_run(input, is_in_word);
  replace(input, old, input->bytes + other.start, other.length);
}

static void copy_line(struct input *input) {
  struct span line = draw_run(input, is_in_line);
  size_t place = draw_run(input, is_in_line).start;
  replace(input, (struct span){place, 0}, input->bytes + line.start,
          line.length + (line.start + line.length < input->size));
}

static void set_number(struct input *input) {
  static const char *const numbers[] = {
      "0",          "1",          "2",          "3",
      "8",          "16",         "32",         "64",
      "255",        "256",        "4096",       "65536",
      "2147483647", "4294967295", "4294967296", "18446744073709551615",
      "-1",         "1e39"};
  const char *number = numbers[draw(input, COUNT_OF(numbers))];
  replace(input, draw_run(input, is_digit), number, strlen(number));
}

static void set_binary_word(struct input *input) {
  static const uint32_t words[] = {0,       1,       255,       256,      4096,
                                   1 << 19, 1 << 24, INT32_MAX, 1U << 31, UINT32_MAX};
  size_t start = draw(input, input->size) / 4 * 4;
  if (start + 4 <= input->size)
    memcpy(input->bytes + start, &words[draw(input, COUNT_OF(words))], 4);
}

static void flip_bit(struct input *input) {
  uint8_t *byte = (uint8_t *)input->bytes + draw(input, input->size);
  *byte ^= (uint8_t)(1U << draw(input, 8));
}

static void drop_line(struct input *input) { replace(input, draw_run(input, is_in_line), "", 0); }

static void cut_short(struct input *input) { input->size = draw(input, input->size); }

size_t mutate(char *bytes, size_t size, size_t capacity, uint32_t seed) {
  static void (*const of_text[])(struct input *) = {swap_word,  swap_word, swap_word, swap_word,
                                                    copy_line,  copy_line, drop_line, set_number,
                                                    set_number, flip_bit};
  static void (*const of_binary[])(struct input *) = {flip_bit,   flip_bit,        flip_bit,
                                                      flip_bit,   set_binary_word, set_binary_word,
                                                      set_number, cut_short};
  struct input input = {.size = size, .capacity = capacity, .random = seed};
  input.bytes = bytes;
  if (!size) return 0;
  draw(&input, 1); // neighbouring seeds part only after a step
  if (memchr(bytes, '\0', size))
    of_binary[draw(&input, COUNT_OF(of_binary))](&input);
  else
    of_text[draw(&input, COUNT_OF(of_text))](&input);
  return input.size;
}
