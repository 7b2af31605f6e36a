// A managed variable lives in device memory, at an address known only when the program runs. Its
// name on the host becomes that of a pointer, which libcudart sets, and which each function that
// uses the variable loads on entry.
//
// Device code is linked when it is launched. So that the host's linker takes the right members of
// an archive, and reports what is missing, each shared device name also gets a host symbol.
#include "harness/cc/host_code.h"

#include <stdlib.h>
#include <string.h>

#include "asm/array.h"
#include "harness/cli/system.h"

struct rewrite {
  struct words managed;  // their names, with the @
  struct words globals;  // the lines that define other variables
  struct words output;   // lines
  struct words prologue; // instructions for the top of the current function
  size_t entry;          // where in `output` they go
};

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$";

static const char *name_at(const char *at) {
  return formatted("%.*s", (int)strspn(at + 1, name_characters) + 1, at);
}

static const char *find_managed(const struct rewrite *rewrite, const char *text) {
  for (const char *at = strchr(text, '@'); at && rewrite->managed.count; at = strchr(at + 1, '@'))
    if (words_contain(&rewrite->managed, name_at(at))) return at;
  return NULL;
}

// Replaces the text from `start` to `end` by a value that the prologue computes.
static const char *hoist(struct rewrite *rewrite, const char **line, const char *start,
                         const char *end, const char *instruction) {
  const char *value = formatted("%%managed.%zu", rewrite->prologue.count), *old = *line;
  words_add(&rewrite->prologue, formatted("  %s = %s", value, instruction));
  *line = formatted("%.*s%s%s", (int)(start - old), old, value, end);
  return *line + (start - old);
}

// The next parenthesis, forward or back, that has no partner on the way; NULL if there is none.
static const char *unmatched(const char *line, const char *at, int step) {
  for (int depth = 0; at >= line && *at; at += step) {
    depth += *at == '(' ? step : *at == ')' ? -step : 0;
    if (depth < 0) return at;
  }
  return NULL;
}

// Where the constant expression with this opening parenthesis starts; NULL if it opens a call.
static const char *expression_start(const char *line, const char *parenthesis) {
  static const char *const operations[] = {"getelementptr", "ptrtoint", "inttoptr", "add",    "sub",
                                           "mul",           "xor",      "trunc",    "bitcast"};
  if (parenthesis[-1] != ' ') return NULL;
  for (const char *word = parenthesis - 1; word > line; word--)
    for (size_t i = 0; word[-1] == ' ' && i < COUNT_OF(operations); i++)
      if (starts_with(word, operations[i]) && word[strlen(operations[i])] == ' ') return word;
  return NULL;
}

// A constant expression cannot hold a loaded value, so each around one becomes an instruction too.
static const char *load_managed(struct rewrite *rewrite, const char *line) {
  for (const char *at; (at = find_managed(rewrite, line));) {
    const char *name = name_at(at), *open, *start;
    at = hoist(rewrite, &line, at, at + strlen(name), formatted("load ptr, ptr %s.managed", name));
    while ((open = unmatched(line, at, -1)) && (start = expression_start(line, open))) {
      const char *close = unmatched(line, at, 1);
      const char *operands = formatted("%.*s", (int)(close - open - 1), open + 1),
                 *second = strstr(operands, ", i");
      if (find_managed(rewrite, operands)) break;
      // As an instruction, a binary operation names its type only once.
      bool is_binary = second && !starts_with(start, "getelementptr");
      if (is_binary)
        operands =
            formatted("%.*s,%s", (int)(second - operands), operands, strchr(second + 2, ' '));
      at = hoist(rewrite, &line, start, close + 1,
                 formatted("%.*s%s", (int)(open - start), start, operands));
    }
  }
  return line;
}

static const char *declare_pointer(struct rewrite *rewrite, const char *line) {
  const char *name = name_at(line), *linkage = line + strlen(name) + strlen(" = ");
  words_add(&rewrite->managed, name);
  if (starts_with(linkage, "external ")) return formatted("%s.managed = external global ptr", name);
  return formatted("%s.managed = %s global ptr null", name,
                   starts_with(linkage, "internal ") ? "internal" : "weak");
}

// `@__cudaRegisterVar(ptr %0, ptr @name, ...)` gets the pointer's address, as nvcc would give it.
static const char *register_managed(const char *line, const char *variable) {
  const char *call = strstr(line, "@__cudaRegisterVar("), *arguments = strchr(call, '('),
             *name = name_at(variable);
  return formatted("%.*s@__cudaRegisterManagedVar%.*s%s.managed%s", (int)(call - line), line,
                   (int)(variable - arguments), arguments, name, variable + strlen(name));
}

static const char *rewrite_instruction(struct rewrite *rewrite, const char *line) {
  const char *variable = find_managed(rewrite, line);
  if (!variable) return line;
  return strstr(line, "@__cudaRegisterVar(") ? register_managed(line, variable)
                                             : load_managed(rewrite, line);
}

// With -rdc, clang's constructor calls a function that NVIDIA's device linker would have written.
static const char *define_registration(const char *declaration) {
  return formatted(
      "@__cuda_gpubin_handle = internal global ptr null\n"
      "define internal void %s(ptr %%register, ptr %%binary, ptr %%name, ptr %%callback) {\n"
      "  %%module = call ptr @__cudaRegisterFatBinary(ptr %%binary)\n"
      "  store ptr %%module, ptr @__cuda_gpubin_handle\n"
      "  call void %%register(ptr %%module)\n"
      "  call void @__cudaRegisterFatBinaryEnd(ptr %%module)\n"
      "  ret void\n"
      "}\n"
      "declare void @__cudaRegisterFatBinaryEnd(ptr)",
      name_at(strchr(declaration, '@')));
}

// Every file registers its device code first. Then the managed variables get their addresses, and
// only then do the program's own constructors run.
static const char *order_constructors(const struct rewrite *rewrite, const char *line) {
  static const char usual[] = "{ i32 65535, ptr @__cuda_module_ctor,";
  const char *entry = strstr(line, usual), *count = strchr(line, '[') + 1;
  if (!entry) return line;
  if (!rewrite->managed.count)
    return formatted("%.*s{ i32 101, ptr @__cuda_module_ctor,%s", (int)(entry - line), line,
                     entry + strlen(usual));
  char *rest;
  long constructors = strtol(count, &rest, 10);
  return formatted("%.*s%ld%.*s{ i32 102, ptr @managed.place, ptr null }, "
                   "{ i32, ptr, ptr } { i32 101, ptr @__cuda_module_ctor,%s\n"
                   "define internal void @managed.place() {\n"
                   "  %%module = load ptr, ptr @__cuda_gpubin_handle\n"
                   "  %%placed = call i8 @__cudaInitModule(ptr %%module)\n"
                   "  %%failed = icmp eq i8 %%placed, 0\n"
                   "  br i1 %%failed, label %%stop, label %%go\n"
                   "stop:\n"
                   "  call void @_Exit(i32 1)\n" // libcudart has said why
                   "  unreachable\n"
                   "go:\n"
                   "  ret void\n"
                   "}\n"
                   "declare i8 @__cudaInitModule(ptr)",
                   (int)(count - line), line, constructors + 1, (int)(entry - rest), rest,
                   entry + strlen(usual));
}

static void end_function(struct rewrite *rewrite) {
  const char **top = &rewrite->output.at[rewrite->entry];
  for (size_t i = 0; i < rewrite->prologue.count; i++)
    *top = formatted("%s\n%s", *top, rewrite->prologue.at[i]);
  rewrite->prologue = (struct words){0};
}

static void add_device_symbols(struct words *output, const struct device_code *device) {
  for (size_t i = 0; i < device->defined.count; i++)
    words_add(output, formatted("@\"%s.device\" = constant i8 0", device->defined.at[i]));
  for (size_t i = 0; i < device->weak.count; i++)
    words_add(output, formatted("@\"%s.device\" = weak constant i8 0", device->weak.at[i]));
  for (size_t i = 0; i < device->needed.count; i++) {
    const char *name = device->needed.at[i];
    words_add(output, formatted("@\"%s.device\" = external constant i8", name));
    words_add(output,
              formatted("@\"%s.needed\" = weak hidden constant ptr @\"%s.device\"", name, name));
  }
}

static const char *rewrite_global(struct rewrite *rewrite, const char *line) {
  if (strstr(line, " c\"")) return line; // text
  if (strstr(line, ", section \"heddle_managed\"")) return declare_pointer(rewrite, line);
  if (starts_with(line, "@llvm.global_ctors ")) return order_constructors(rewrite, line);
  // These two serve NVIDIA's device linker.
  if (starts_with(line, "@__fatbinwrap_")) return "";
  if (starts_with(line, "@__clang_gpu_used_external "))
    return "@__clang_gpu_used_external = internal global i8 0";
  words_add(&rewrite->globals, line);
  return line;
}

static const char *rewrite_line(struct rewrite *rewrite, const char *line) {
  if (line[0] == '@') return rewrite_global(rewrite, line);
  if (line[0] == ' ') return rewrite_instruction(rewrite, line);
  if (starts_with(line, "declare void @__cudaRegisterLinkedBinary"))
    return define_registration(line);
  if (starts_with(line, "declare void @__cudaRegisterManagedVar("))
    return "declare void @__cudaRegisterManagedVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)";
  if (starts_with(line, "declare void @_Exit(")) return ""; // it is declared last
  bool labels_entry = rewrite->output.count == rewrite->entry + 1;
  if (starts_with(line, "define ") || labels_entry) rewrite->entry = rewrite->output.count;
  if (line[0] == '}') end_function(rewrite);
  return line;
}

bool host_code_rewrite(const char *from, const char *to, const char *source,
                       const struct device_code *device, bool relocatable) {
  char *text = read_whole_file(from);
  if (!text) return false;
  struct rewrite rewrite = {0};
  for (const char *line; (line = strsep(&text, "\n"));)
    words_add(&rewrite.output, rewrite_line(&rewrite, line));
  for (size_t i = 0; i < rewrite.globals.count; i++) {
    const char *variable = find_managed(&rewrite, rewrite.globals.at[i]);
    if (variable)
      return complain("%s: the address of the managed variable %s is no constant; assign it in a "
                      "statement, not an initialiser",
                      source, name_at(variable) + 1);
  }
  words_add(&rewrite.output, "declare void @_Exit(i32)");
  if (relocatable) add_device_symbols(&rewrite.output, device);

  FILE *file = start_file(to);
  if (!file) return false;
  for (size_t i = 0; i < rewrite.output.count; i++) fprintf(file, "%s\n", rewrite.output.at[i]);
  return finish_file(file, to);
}
