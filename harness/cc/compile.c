#include "harness/cc/compile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "asm/array.h"
#include "harness/cc/host_code.h"
#include "harness/cc/respell.h"
#include "harness/cc/wide_copies.h"
#include "harness/cli/system.h"
#include "harness/common/hash.h"

struct job {
  const struct options *options;
  const struct toolkit *toolkit;
  const char *source, *output;
  struct words copies; // flags that make clang read edited copies of some files
};

const char *source_language(const struct options *options, const char *path) {
  if (ends_with(path, ".o") || ends_with(path, ".a") || ends_with(path, ".so")) return NULL;
  if (options->language) return options->language;
  if (ends_with(path, ".cu")) return "cu";
  if (ends_with(path, ".c")) return "c";
  bool is_cpp = ends_with(path, ".cpp") || ends_with(path, ".cc") || ends_with(path, ".cxx") ||
                ends_with(path, ".C");
  return is_cpp ? "c++" : NULL;
}

const char *host_compiler(const struct options *options) {
  const char *named = options->host_compiler;
  if (!named) return "g++";
  return strchr(named, '/') && file_exists(formatted("%s/.", named)) ? formatted("%s/g++", named)
                                                                     : named;
}

const char *default_output(const struct options *options, const char *source,
                           const char *extension) {
  const char *name = formatted("%s.%s", file_stem(source), extension);
  return options->output_folder ? formatted("%s/%s", options->output_folder, name) : name;
}

// The GNU dialect, as under nvcc. Heddle's headers need C++11 at least.
static const char *standard_flag(const struct options *options) {
  const char *year = strstr(options->standard, "++");
  if (!year) return formatted("-std=%s", options->standard);
  return !strcmp(year, "++98") || !strcmp(year, "++03") ? "-std=gnu++11"
                                                        : formatted("-std=gnu%s", year);
}

static void add_source_flags(struct words *command, const struct job *job) {
  WORDS_ADD(command, "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0",
            "-D__CUDACC_VER_BUILD__=0");
  WORDS_ADD(command, "-isystem", formatted("%s/include", job->toolkit->top));
  words_add_all(command, &job->options->preprocessor);
}

// The compiler may write a scratch file, so the rule's target and file are named outright.
static void add_dependency_flags(struct words *command, const struct job *job) {
  const struct words *flags = &job->options->dependencies;
  words_add_all(command, flags);
  bool only_lists = words_contain(flags, "-M") || words_contain(flags, "-MM");
  if (!only_lists && !words_contain(flags, "-MD") && !words_contain(flags, "-MMD")) return;
  const char *target = job->options->goal == GOAL_OBJECTS
                           ? job->output
                           : default_output(job->options, job->source, "o");
  int folder = (int)(basename(target) - target);
  if (!words_contain(flags, "-MT")) WORDS_ADD(command, "-MQ", target);
  if (!only_lists && !words_contain(flags, "-MF"))
    WORDS_ADD(command, "-MF", formatted("%.*s%s.d", folder, target, file_stem(target)));
}

static bool finish_command(struct words *command, const struct job *job, const char *input,
                           const char *output) {
  WORDS_ADD(command, input, "-o", output);
  return run_command(command, job->options->verbose);
}

static bool compile_for_host_alone(const struct job *job, const char *language) {
  struct words command = {0};
  WORDS_ADD(&command, host_compiler(job->options), "-x", language,
            job->options->goal == GOAL_PREPROCESSED ? "-E" : "-c");
  if (!strcmp(language, "c++")) words_add(&command, standard_flag(job->options));
  add_source_flags(&command, job);
  add_dependency_flags(&command, job);
  words_add_all(&command, &job->options->host);
  return finish_command(&command, job, job->source, job->output);
}

// Both passes add this to the names of a file's static kernels and variables, to set them apart
// from another file's.
static uint64_t file_identity(const struct job *job) {
  char *path = realpath(job->source, NULL);
  const char *names = formatted("%s %s", path ? path : job->source,
                                job->options->output ? job->options->output : "");
  uint64_t hash = EMPTY_HASH;
  hash_mix(&hash, names, strlen(names));
  free(path);
  return hash;
}

static struct words start_cuda_pass(const struct job *job, const char *side) {
  const struct options *options = job->options;
  struct words command = {0};
  WORDS_ADD(&command, CLANG, "-x", "cuda", side, "--cuda-gpu-arch=sm_75",
            "--cuda-path=/nonexistent", "-nocudainc", "-nocudalib", "-Qunused-arguments",
            standard_flag(options), "-Xclang", "-target-sdk-version=11.0");
  // What nvcc lets pass, a missing return statement included.
  WORDS_ADD(&command, "-fno-strict-return", "-Wno-error=return-mismatch");
  WORDS_ADD(&command, "-Wno-error=c++11-narrowing", "-Wno-register",
            "-Wno-reserved-user-defined-literal", "-Wno-vla-cxx-extension",
            "-Wno-error=non-pod-varargs", "-Wno-unknown-warning-option", "-Wno-pass-failed");
  WORDS_ADD(&command, "-D__CUDACC__", "-D__CUDA_ARCH_LIST__=750", "-include",
            formatted("%s/include/cuda_runtime.h", job->toolkit->top));
  if (options->fast_math) words_add(&command, "-D__USE_FAST_MATH__");
  if (options->debug_device) words_add(&command, "-D__CUDACC_DEBUG__");
  if (options->relocatable)
    WORDS_ADD(&command, "-Xclang", "-fgpu-rdc", "-D__CUDACC_RDC__", "-fuse-cuid=none", "-Xclang",
              formatted("-cuid=%" PRIx64, file_identity(job)));
  add_source_flags(&command, job);
  words_add_all(&command, &job->copies);
  return command;
}

static const char *find_math_library(void) {
  static const char *const folders[] = {"/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc"};
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    const char *path = formatted("%s/nvptx64--nvidiacl.bc", folders[i]);
    if (file_exists(path)) return path;
  }
  complain("the device's math library, libclc, is not in %s; install libclc-19", folders[0]);
  return NULL;
}

static void add_device_flags(struct words *command, const struct options *options) {
  // The host's pass gives the warnings, once.
  WORDS_ADD(command, "-S", "-w", options->debug_device ? "-O0" : "-O3", "-gline-directives-only",
            "-Xclang", "-target-feature", "-Xclang", "+ptx70");
  // Plain "fast" would also fuse inside libclc, whose exact steps depend on each rounding.
  words_add(command, options->no_fusing ? "-ffp-contract=off" : "-ffp-contract=fast-honor-pragmas");
  if (options->fast_division)
    WORDS_ADD(command, "-mllvm",
              options->fast_math ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1");
  if (options->fast_root) WORDS_ADD(command, "-mllvm", "-nvptx-prec-sqrtf32=0");
}

// clang's own error does not name the feature. Returns false.
static bool explain_failure(const struct job *job, const char *error_log) {
  const char *errors = file_exists(error_log) ? read_whole_file(error_log) : NULL;
  if (errors && strstr(errors, "<string>reference to __global__ function"))
    complain("%s: Heddle does not support launching a kernel from a kernel (dynamic parallelism): "
             "launch it from the host",
             job->source);
  return false;
}

static bool compile_device_side(const struct job *job, struct device_code *code) {
  const struct options *options = job->options;
  const char *math_library = find_math_library(), *from_clang = scratch_file("clang.ptx");
  const char *optimised = scratch_file("device.ll"), *widened = scratch_file("widened.ll");
  if (!math_library) return false;
  struct words command = start_cuda_pass(job, "--cuda-device-only");
  add_device_flags(&command, options);
  WORDS_ADD(&command, "-emit-llvm", "-Xclang", "-mlink-builtin-bitcode", "-Xclang", math_library,
            "-fcomplex-arithmetic=improved");
  const char *error_log = scratch_file("errors.xml");
  WORDS_ADD(&command, "-Xclang", "-diagnostic-log-file", "-Xclang", error_log);
  // CUDA programs cast pointers freely, and nvcc lets them.
  words_add(&command, "-fno-strict-aliasing");
  // In the small model, LLVM makes a table of strings relative to itself, and then cannot print it.
  WORDS_ADD(&command, "-Xclang", "-mcmodel=large");
  if (options->flush_subnormals)
    WORDS_ADD(&command, "-fgpu-flush-denormals-to-zero", "-D__HEDDLE_FLUSH_SUBNORMALS__");

  // A second run turns LLVM's text into PTX, once the copies in it have been widened.
  struct words second = {0};
  WORDS_ADD(&second, CLANG, "--target=nvptx64-nvidia-cuda", "-march=sm_75",
            "--cuda-path=/nonexistent", "-Qunused-arguments", "-Xclang", "-disable-llvm-passes");
  add_device_flags(&second, options);
  if (!finish_command(&command, job, job->source, optimised))
    return explain_failure(job, error_log);
  return widen_copies(optimised, widened) && finish_command(&second, job, widened, from_clang) &&
         device_code_finish(code, from_clang, options);
}

static bool compile_host_side(const struct job *job, const struct device_code *code) {
  const struct options *options = job->options;
  struct words command = start_cuda_pass(job, "--cuda-host-only");
  // A host's check must overflow as the kernel did, which clang's optimiser would assume away.
  words_add(&command, "-fwrapv");
  add_dependency_flags(&command, job);
  words_add_all(&command, &options->host);
  if (options->goal == GOAL_PREPROCESSED) {
    words_add(&command, "-E");
    return finish_command(&command, job, job->source, job->output);
  }
  WORDS_ADD(&command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", code->path);
  if (!code->has_managed && !options->relocatable) {
    words_add(&command, "-c");
    return finish_command(&command, job, job->source, job->output);
  }

  const char *assembly = scratch_file("clang.ll"), *rewritten = scratch_file("host.ll");
  struct words second = {0};
  WORDS_ADD(&command, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes");
  WORDS_ADD(&second, CLANG, "-c", "-w", "-Qunused-arguments");
  words_add_all(&second, &options->host);
  return finish_command(&command, job, job->source, assembly) &&
         host_code_rewrite(assembly, rewritten, job->source, code, options->relocatable) &&
         finish_command(&second, job, rewritten, job->output);
}

bool compile(const struct options *options, const struct toolkit *toolkit, const char *source,
             const char *output) {
  struct job job = {options, toolkit, source, output, {0}};
  const char *language = source_language(options, source);
  if (strcmp(language, "cu") != 0)
    return options->goal == GOAL_PTX ? complain("%s has no device code; add -x cu", source)
                                     : compile_for_host_alone(&job, language);
  if (!respell_sources(source, options, &job.copies)) return false;
  if (options->goal == GOAL_PREPROCESSED) return compile_host_side(&job, NULL);

  struct device_code code = {.path =
                                 options->goal == GOAL_PTX ? output : scratch_file("device.ptx")};
  if (!compile_device_side(&job, &code)) return false;
  if (options->goal == GOAL_PTX) return true;
  if (code.needed.count && !options->relocatable)
    return complain("%s: device code uses %s, which this file does not define. If another does, "
                    "build with -rdc=true",
                    source, code.needed.at[0]);
  return compile_host_side(&job, &code);
}
