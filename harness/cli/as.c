// heddle as and heddle dis: the same module, written as ELF or as text.
#include <stdlib.h>
#include <string.h>

#include "asm/assembler.h"
#include "asm/base/output.h"
#include "asm/base/text.h"
#include "asm/disassembler.h"
#include "asm/elf.h"
#include "asm/limits.h"
#include "asm/ptx/ptx.h"
#include "harness/cli/commands.h"
#include "harness/devices/config.h"

#define PTX_OPTIONS_HELP                                                                           \
  "For PTX:\n"                                                                                     \
  "  --config NAME|FILE   The configuration to translate for (HEDDLE_CONFIG)\n"                    \
  "  --max-registers N    Spill to stay within N registers a thread\n"                             \
  "  --dump-after PASS    Print the code after that pass, or after 'all', on standard error\n"

static const char AS_HELP[] = "Usage: heddle as [OPTIONS] IN [-o OUT.elf]\n\n"
                              "Assembles a .s file, or translates a .ptx file, into ELF. Without "
                              "-o, OUT is IN with the ending .elf.\n\n" PTX_OPTIONS_HELP;

static const char DIS_HELP[] = "Usage: heddle dis [OPTIONS] IN [-o OUT.s]\n\n"
                               "Prints an .elf, .ptx or .s file as text that assembles to the same "
                               "code.\n\n" PTX_OPTIONS_HELP;

struct request {
  const char *input, *output, *config;
  struct ptx_options ptx;
  bool wants_help;
};

static int check_pass_name(const char *name) {
  struct diagnostic names = {"all"};
  if (strcmp(name, "all") == 0) return STATUS_OK;
  for (size_t i = 0; ptx_pass_name(i); i++) {
    if (strcmp(name, ptx_pass_name(i)) == 0) return STATUS_OK;
    append(&names, ", %s", ptx_pass_name(i));
  }
  return tell(STATUS_WRONG_CALL, "there is no pass '%s'; --dump-after takes %s", name, names.text);
}

static int read_request(int argc, char **argv, struct request *request) {
  static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"config", required_argument, NULL, 'c'},
                                          {"max-registers", required_argument, NULL, 'r'},
                                          {"dump-after", required_argument, NULL, 'd'},
                                          {0}};
  *request = (struct request){.config = getenv("HEDDLE_CONFIG")};
  uint64_t registers = 0;
  for (int option; (option = next_option(argc, argv, ":ho:", options)) != -1;) {
    switch (option) {
    case 'h': request->wants_help = true; return STATUS_OK;
    case 'o': request->output = optarg; break;
    case 'c': request->config = optarg; break;
    case 'd': request->ptx.dump_after = optarg; break;
    case 'r':
      if (parse_count(optarg, &registers) && registers <= ISA_MAX_REGISTERS) break;
      return tell(STATUS_WRONG_CALL, "--max-registers takes a number up to %u", ISA_MAX_REGISTERS);
    default: return STATUS_WRONG_CALL;
    }
  }
  request->ptx.max_registers = (uint32_t)registers;
  if (optind != argc - 1)
    return tell(STATUS_WRONG_CALL, "%s takes one file; see 'heddle %s --help'", argv[0], argv[0]);
  request->input = argv[optind];
  return request->ptx.dump_after ? check_pass_name(request->ptx.dump_after) : STATUS_OK;
}

static bool translate(const struct request *request, const char *text, size_t size,
                      struct module *module, struct diagnostic *diagnostic) {
  struct isa_config config;
  const char *name = request->config && *request->config ? request->config : NULL;
  if (!config_resolve(name, &config, diagnostic)) return false;
  struct ptx_options options = request->ptx;
  options.absent_units = config_absent_units(&config);
  options.sm_registers = config.registers;
  struct ptx_program *program =
      ptx_parse(&(struct ptx_source){request->input, text, size}, 1, diagnostic);
  if (!program) return false;
  bool translated = ptx_translate_all(program, &options, module, diagnostic);
  ptx_free(program);
  return translated;
}

static int read_module(const struct request *request, struct module *module) {
  const char *path = request->input;
  if (request->output && is_same_file(path, request->output))
    return tell(STATUS_WRONG_CALL, "the output would replace the input, %s; name another with -o",
                path);
  if (has_extension(path, ".cu"))
    return tell(STATUS_WRONG_CALL, "%s is CUDA source; make PTX of it with 'heddle cc -ptx'", path);
  struct diagnostic diagnostic;
  size_t size;
  char *bytes = load_file(path, MAX_SOURCE_BYTES, &size, &diagnostic);
  if (!bytes) return tell(STATUS_WRONG_CALL, "%s", diagnostic.text);
  bool read;
  if (elf_has_magic(bytes, size) || has_extension(path, ".elf"))
    read = elf_read_module(path, bytes, size, module, &diagnostic);
  else if (has_extension(path, ".ptx") || ptx_is_text(bytes, size))
    read = translate(request, bytes, size, module, &diagnostic);
  else
    read = assemble(path, bytes, size, module, &diagnostic);
  free(bytes);
  if (read && !module->kernel_count) read = diagnose(&diagnostic, "%s has no kernels", path);
  return read ? STATUS_OK : tell(STATUS_BAD_KERNEL, "%s", diagnostic.text);
}

static bool make_listing(const struct module *module, void **bytes, size_t *size,
                         struct diagnostic *diagnostic) {
  FILE *stream = open_memstream((char **)bytes, size);
  if (!stream) return diagnose(diagnostic, "out of memory");
  bool made = disassemble(module, stream, diagnostic);
  (void)fclose(stream);
  return made;
}

static int convert(const struct request *request,
                   bool (*make)(const struct module *, void **, size_t *, struct diagnostic *)) {
  struct module module = {0};
  struct diagnostic diagnostic;
  struct output output;
  void *bytes = NULL;
  size_t size = 0;
  int status = read_module(request, &module);
  sigset_t held = hold_write_signals(); // an ELF image is made in a file in memory
  if (status == STATUS_OK && !make(&module, &bytes, &size, &diagnostic))
    status = tell(STATUS_BAD_KERNEL, "%s: %s", request->input, diagnostic.text);
  release_write_signals(&held);
  if (status == STATUS_OK) {
    bool opened = output_open(&output, request->output, &diagnostic);
    if (opened) (void)fwrite(bytes, 1, size, output.stream);
    if (!opened || !output_finish(&output, &diagnostic))
      status = tell(STATUS_WRONG_CALL, "%s", diagnostic.text);
  }
  free(bytes);
  module_clear(&module);
  return status;
}

int command_as(int argc, char **argv) {
  struct request request;
  int status = read_request(argc, argv, &request);
  if (status != STATUS_OK) return status;
  if (request.wants_help) return print_help(AS_HELP);
  if (request.output) return convert(&request, elf_write_module);

  const char *dot = strrchr(request.input, '.');
  size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - request.input) : strlen(request.input);
  char *beside;
  if (asprintf(&beside, "%.*s.elf", (int)stem, request.input) < 0)
    return tell(STATUS_DOES_NOT_FIT, "out of memory");
  request.output = beside;
  status = convert(&request, elf_write_module);
  free(beside);
  return status;
}

int command_dis(int argc, char **argv) {
  struct request request;
  int status = read_request(argc, argv, &request);
  if (status != STATUS_OK) return status;
  if (request.wants_help) return print_help(DIS_HELP);
  if (!request.output) request.output = "-";
  return convert(&request, make_listing);
}
