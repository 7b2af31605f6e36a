#include "harness/cc/wide_copies.h"

#include <stdlib.h>
#include <string.h>

#include "harness/cli/system.h"

enum { PIECE_BYTES = 16, MAX_BYTES = 128 };

// Both llvm.memcpy and llvm.memset take these.
enum { TO, FROM, SIZE, VOLATILE, ARGUMENT_COUNT };

// Cuts the text after a call's opening bracket. Gives what follows the call, or NULL.
static const char *split_arguments(const char *text, const char *arguments[ARGUMENT_COUNT]) {
  for (int i = 0; i < ARGUMENT_COUNT; i++) {
    const char *start = text + strspn(text, " ");
    for (int depth = 0; *text && (depth || (*text != ',' && *text != ')')); text++)
      depth += (*text == '(') - (*text == ')');
    if (!*text) return NULL;
    arguments[i] = formatted("%.*s", (int)(text++ - start), start);
  }
  return text;
}

// "ptr noundef align 16 %x" gives "ptr %x". NULL if it is aligned less.
static const char *aligned_pointer(const char *argument) {
  const char *alignment = strstr(argument, " align ");
  if (!alignment || strtol(alignment + strlen(" align "), NULL, 10) < PIECE_BYTES) return NULL;
  const char *value = alignment + strlen(" align ");
  do value += strcspn(value, " ") + (strchr(value, ' ') != NULL);
  while (starts_with(value, "dereferenceable"));
  size_t type_length = starts_with(argument, "ptr addrspace(") ? strcspn(argument, ")") + 1 : 3;
  return formatted("%.*s %s", (int)type_length, argument, value);
}

// Names the address of a piece, and gives it with its type.
static const char *put_address(FILE *file, const char *pointer, long offset, const char *name) {
  int type_length = starts_with(pointer, "ptr addrspace(") ? (int)strcspn(pointer, ")") + 1 : 3;
  fprintf(file, "  %s = getelementptr inbounds i8, %s, i64 %ld\n", name, pointer, offset);
  return formatted("%.*s %s", type_length, pointer, name);
}

// Writes loads and stores in place of the line, if it is a call that can have them.
static bool put_wide_copy(FILE *file, const char *line, size_t line_number) {
  const char *copy = strstr(line, "call void @llvm.memcpy.");
  const char *call = copy ? copy : strstr(line, "call void @llvm.memset.");
  if (!call || strchr(line, '"') || !strchr(call, '(')) return false;
  const char *arguments[ARGUMENT_COUNT];
  const char *rest = split_arguments(strchr(call, '(') + 1, arguments);
  if (!rest || strcmp(arguments[VOLATILE], "i1 false") != 0) return false;
  long size = strtol(arguments[SIZE] + strcspn(arguments[SIZE], " "), NULL, 10);
  const char *to = aligned_pointer(arguments[TO]);
  const char *from = copy ? aligned_pointer(arguments[FROM]) : NULL;
  if (size <= 0 || size > MAX_BYTES || size % PIECE_BYTES || !to ||
      (copy ? !from : strcmp(arguments[FROM], "i8 0") != 0))
    return false;

  const char *place = strstr(rest, ", !dbg ");
  place = place ? formatted("%.*s", (int)strcspn(place + 1, ",") + 1, place) : "";
  for (long offset = 0; from && offset < size; offset += PIECE_BYTES) {
    const char *piece = formatted("%%wide.%zu.%ld", line_number, offset);
    const char *address = put_address(file, from, offset, formatted("%s.from", piece));
    fprintf(file, "  %s = load <4 x i32>, %s, align 16%s\n", piece, address, place);
  }
  for (long offset = 0; offset < size; offset += PIECE_BYTES) {
    const char *piece = formatted("%%wide.%zu.%ld", line_number, offset);
    const char *address = put_address(file, to, offset, formatted("%s.to", piece));
    fprintf(file, "  store <4 x i32> %s, %s, align 16%s\n", from ? piece : "zeroinitializer",
            address, place);
  }
  return true;
}

bool widen_copies(const char *input, const char *output) {
  char *text = read_whole_file(input);
  FILE *file = text ? start_file(output) : NULL;
  if (!file) return false;
  size_t line_number = 0;
  for (const char *line; (line = strsep(&text, "\n"));)
    if (!put_wide_copy(file, line, ++line_number)) fprintf(file, "%s\n", line);
  return finish_file(file, output);
}
