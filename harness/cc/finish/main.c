// Usage: finish [OPTIONS] DEVICE.bc OUTPUT.ptx
//        finish [OPTIONS] DEVICE.bc HOST.bc OUTPUT.bc
// Only `heddle cc` runs it.
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <stdlib.h>

#include "asm/base/command/system.h"
#include "harness/cc/finish/ir.h"

static void stop(const char *why) {
  complain("LLVM cannot compile the device code: %s", why);
  _Exit(EXIT_FAILURE);
}

static void stop_at_errors(LLVMDiagnosticInfoRef diagnostic, void *unused) {
  (void)unused;
  if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    stop(LLVMGetDiagInfoDescription(diagnostic));
}

static bool read_settings(int argc, char **argv, struct settings *settings) {
  static const struct option known[] = {
      {"source", required_argument, NULL, 's'},
      {"target", required_argument, NULL, 't'},
      {"max-registers", required_argument, NULL, 'r'},
      {"own-library", required_argument, NULL, 'l'},
      {"math-library", required_argument, NULL, 'm'},
      {"llvm", required_argument, NULL, 'L'},
      {"optimise", no_argument, NULL, 'O'},
      {"relocatable", no_argument, NULL, 'R'},
      {"flush-subnormals", no_argument, NULL, 'f'},
      {0},
  };
  struct words for_llvm = {0};
  words_add(&for_llvm, argv[0]);
  for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
    switch (option) {
    case 's': settings->source = optarg; break;
    case 't': settings->target = optarg; break;
    case 'r': settings->max_registers = optarg; break;
    case 'l': settings->own_library = optarg; break;
    case 'm': settings->math_library = optarg; break;
    case 'L': words_add(&for_llvm, optarg); break;
    case 'O': settings->optimise = true; break;
    case 'R': settings->relocatable = true; break;
    case 'f': settings->flush_subnormals = true; break;
    default: return false;
    }
  }
  LLVMParseCommandLineOptions((int)for_llvm.count, for_llvm.at, NULL);
  return settings->source && settings->target && settings->own_library && settings->math_library &&
         (argc - optind == 2 || argc - optind == 3);
}

static bool write_ptx(const char *ptx, const char *path) {
  FILE *file = start_file(path);
  if (!file) return false;
  fputs(ptx, file);
  return finish_file(file, path);
}

static bool finish(const struct settings *settings, char **files, int count) {
  struct shared_names names = {0};
  LLVMModuleRef device = read_module(files[0], false);
  const char *ptx = device ? finish_device(device, settings, &names) : NULL;
  if (!ptx) return false;
  if (count == 2) return write_ptx(ptx, files[1]);

  LLVMModuleRef host = read_module(files[1], false);
  if (!host) return false;
  finish_host(host, settings, ptx, &names);
  return !LLVMVerifyModule(host, LLVMPrintMessageAction, NULL) &&
         (LLVMWriteBitcodeToFile(host, files[2]) == 0 || complain("cannot write %s", files[2]));
}

int main(int argc, char **argv) {
  struct settings settings = {0};
  if (!read_settings(argc, argv, &settings))
    return tell(STATUS_WRONG_CALL, "%s is a part of `heddle cc`", argv[0]);
  LLVMInstallFatalErrorHandler(stop);
  LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), stop_at_errors, NULL);
  // Taking LLVM's structures apart would only cost time.
  _Exit(finish(&settings, argv + optind, argc - optind) ? EXIT_SUCCESS : EXIT_FAILURE);
}
