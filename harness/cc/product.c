#include "harness/cc/product.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "asm/base/command/system.h"
#include "asm/base/output.h"

const char *draft_of(const char *output) { return scratch_file(basename(output)); }

static bool copy(FILE *draft, const char *path) {
  struct output output;
  struct diagnostic why;
  if (!output_open(&output, path, &why)) return complain("%s", why.text);
  struct stat status;
  if (!is_stream(path) && fstat(fileno(draft), &status) == 0)
    fchmod(fileno(output.stream), status.st_mode); // a program must be executable
  char bytes[1 << 16];
  for (size_t count; (count = fread(bytes, 1, sizeof bytes, draft));)
    fwrite(bytes, 1, count, output.stream);
  return output_finish(&output, &why) || complain("%s", why.text);
}

bool publish(const char *draft, const char *output) {
  FILE *file = fopen(draft, "r");
  if (!file) return complain("cannot read %s: %s", draft, strerror(errno));
  bool copied = copy(file, output);
  fclose(file);
  return copied;
}

bool produce(struct words *command, const char *output, const struct options *options) {
  // These write files beside the output, and name them in it.
  static const char *const in_place[] = {"--coverage", "-ftest-coverage", "-gsplit-dwarf", NULL};
  const char *draft = draft_of(output);
  for (const char *const *option = in_place; *option; option++)
    if (words_contain(&options->host, *option)) draft = output;
  WORDS_ADD(command, "-o", draft);
  if (!run_command(command, options->verbose)) return false;
  // With -M and -MF, a compiler writes nothing else.
  return draft == output || !file_exists(draft) || publish(draft, output);
}
