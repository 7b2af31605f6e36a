#include "harness/inspect/report/document.h"

#include <stdlib.h>
#include <string.h>

#include "asm/base/output.h"
#include "asm/base/text.h"
#include "harness/heddle.h"
#include "harness/inspect/report/catalogue.h"

enum { FORMAT = 1, MAX_DOCUMENT_BYTES = 256 << 20, MAX_PARSING_BYTES = 640 << 20 };

// The files of page/, which report.mk joins into one.
__asm__(".pushsection .rodata\n"
        "report_page: .incbin \"" REPORT_PAGE_PATH "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char report_page[] __attribute__((visibility("hidden")));

static const char data_tag[] = "<script type=\"application/json\" id=\"data\">";

// With no '<' in it, nothing that a user wrote can end the element. JSON has one only in strings.
static int put_escaped(const char *text, size_t size, void *stream) {
  for (const char *end = text + size; text < end;) {
    const char *bracket = memchr(text, '<', (size_t)(end - text));
    (void)fwrite(text, 1, (size_t)((bracket ? bracket : end) - text), stream);
    if (!bracket) break;
    (void)fputs("\\u003c", stream);
    text = bracket + 1;
  }
  return 0;
}

bool document_write(const char *path, json_t *runs, struct diagnostic *why) {
  json_t *document =
      json_pack("{si ss sO}", "heddle_report", FORMAT, "version", HEDDLE_VERSION, "runs", runs);
  if (!document) return diagnose(why, "the host is out of memory");
  const char *ending = strrchr(path, '.');
  bool is_page = !ending || strcasecmp(ending, ".json") != 0;
  const char *rest = strstr(report_page, data_tag) + strlen(data_tag);
  struct output output;
  bool written = output_open(&output, path, why);
  if (written) {
    if (is_page) (void)fwrite(report_page, 1, (size_t)(rest - report_page), output.stream);
    json_dump_callback(document, put_escaped, output.stream, JSON_COMPACT | JSON_REAL_PRECISION(5));
    (void)fputs(is_page ? rest : "\n", output.stream);
    written = output_finish(&output, why);
  }
  json_decref(document);
  return written;
}

static bool has_kernels(const json_t *run) {
  const json_t *kernels = json_object_get(run, "kernels");
  json_t *kernel;
  size_t index;
  json_array_foreach(kernels, index, kernel) {
    if (!json_is_string(json_object_get(kernel, "name")) ||
        !json_array_size(json_object_get(kernel, "profiles")))
      return false;
  }
  return json_is_array(kernels) && json_array_size(kernels) <= MAX_KERNELS;
}

// At least what jansson allocates to parse the text. It has no limit of its own, and a few
// characters can make it allocate a hundred times their size.
static size_t parsing_bytes(const char *text) {
  enum { OBJECT = 256, ARRAY = 160, MEMBER = 64, VALUE = 56, STRING = 48, COPIES = 3 };
  static const uint16_t extra[UINT8_MAX + 1] = {
      ['{'] = OBJECT, ['['] = ARRAY, [':'] = MEMBER, [','] = VALUE, ['"'] = STRING / 2};
  size_t bytes = 0;
  for (; *text && bytes <= MAX_PARSING_BYTES; text++) bytes += COPIES + extra[(uint8_t)*text];
  return bytes;
}

json_t *document_read(const char *path, struct diagnostic *why) {
  size_t size = 0;
  char *text = load_file(path, MAX_DOCUMENT_BYTES, &size, why);
  if (!text) return NULL;
  const char *tag = strstr(text, data_tag);
  const char *start = tag ? tag + strlen(data_tag) : text + byte_order_mark_length(text, size);
  if (parsing_bytes(start) > MAX_PARSING_BYTES) {
    free(text);
    diagnose(why, "cannot read %s: its JSON would take more than %d MiB of memory", path,
             MAX_PARSING_BYTES >> 20);
    return NULL;
  }
  json_t *document = json_loads(start, JSON_DISABLE_EOF_CHECK, NULL);
  free(text);
  const json_t *format = json_object_get(document, "heddle_report");
  json_t *runs = json_object_get(document, "runs");
  bool is_sound = json_integer_value(format) == FORMAT && has_kernels(json_array_get(runs, 0));
  if (format && json_integer_value(format) != FORMAT)
    diagnose(why, "%s is from another version of Heddle: make it again", path);
  else if (!is_sound)
    diagnose(why, "%s is not a whole report: make one with --report", path);
  runs = is_sound ? json_incref(runs) : NULL;
  json_decref(document);
  return runs;
}

static const json_t *all_launches(const json_t *kernel) {
  return json_array_get(json_object_get(kernel, "profiles"), 0);
}

json_int_t document_cycles(const json_t *kernel) {
  const json_t *counters = json_object_get(all_launches(kernel), "counters");
  return json_integer_value(json_object_get(counters, "cycles"));
}

struct diagnostic document_verdict(const json_t *kernel) {
  const json_t *finding = json_array_get(json_object_get(all_launches(kernel), "findings"), 0);
  const char *title = json_string_value(json_object_get(finding, "title"));
  const char *file = json_string_value(json_object_get(finding, "file"));
  struct diagnostic verdict = {0};
  if (title)
    append(&verdict, "limited by %s", title);
  else
    append(&verdict, "no instruction ran");
  if (file)
    append(&verdict, ", at %s:%lld", basename(file),
           (long long)json_integer_value(json_object_get(finding, "line")));
  return verdict;
}
