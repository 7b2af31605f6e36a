#include "harness/cc/device_code.h"

#include <string.h>

#include "harness/cli/system.h"
#include "harness/common/output.h"
#include "harness/common/ptx_linkage.h"

// The alignment by which host_defines.h marks a managed variable.
static const char managed_mark[] = ".global .align 1024 ";

static void note_linkage(struct device_code *code, const char *line) {
  struct shared_name shared = shared_name_of(line);
  if (shared.linkage == LINKAGE_NONE || strstr(line, " .entry ")) return;
  struct words *list = shared.linkage == LINKAGE_NEEDED ? &code->needed
                       : shared.linkage == LINKAGE_WEAK ? &code->weak
                                                        : &code->defined;
  const char *name = formatted("%.*s", (int)shared.length, shared.text);
  if (!words_contain(list, name)) words_add(list, name);
}

bool device_code_finish(struct device_code *code, const char *from_clang,
                        const struct options *options) {
  char *text = read_whole_file(from_clang);
  if (!text) return false;
  struct output output;
  struct diagnostic why;
  if (!output_open(&output, code->path, &why)) return complain("%s", why.text);
  FILE *file = output.stream;
  if (options->max_registers) fprintf(file, "// heddle-maxrregcount %s\n", options->max_registers);
  for (const char *line; (line = strsep(&text, "\n"));) {
    if (strstr(line, " __clang_gpu_used_external[")) continue; // it serves NVIDIA's device linker
    note_linkage(code, line);
    const char *managed = line[0] == '.' ? strstr(line, managed_mark) : NULL;
    if (managed) {
      code->has_managed = true;
      fprintf(file, "%.*s.global .attribute(.managed) %s\n", (int)(managed - line), line,
              managed + strlen(".global "));
    } else if (starts_with(line, ".target ")) {
      fprintf(file, ".target sm_75%s\n", options->debug_device ? ", debug" : "");
    } else {
      fprintf(file, "%s\n", line);
    }
  }
  // clang embeds just these bytes, and the runtime finds their end by a NUL.
  if (options->goal != GOAL_PTX) fputc('\0', file);
  return output_finish(&output, &why) || complain("%s", why.text);
}
