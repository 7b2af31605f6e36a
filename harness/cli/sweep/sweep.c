// heddle sweep: reads the options and the suite, gathers the points' answers, and reports them.
#include "harness/cli/sweep/sweep.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "asm/base/command/system.h"
#include "asm/base/output.h"
#include "asm/base/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/sweep/key.h"
#include "harness/devices/device_kind.h"

static const char HELP[] =
    "Usage: heddle sweep [OPTIONS] SUITE\n\n"
    "Runs each program of a suite on each configuration, with each value of each parameter.\n"
    "It writes results.csv, means.csv and speedup.svg. Run it again to resume.\n\n"
    "  [programs]\n"
    "  product = matmul.cu {n}\n"
    "  [configurations]\n"
    "  default\n"
    "  quad\n"
    "  [parameters]\n"
    "  n = 32 64\n"
    "  l1_kib = 32 8\n\n"
    "  --out FOLDER         For the results (NAME.results here, for NAME.suite)\n"
    "  --baseline LABEL     Such as 'quad l1_kib=8' (the first of everything)\n"
    "  --device NAME        As for heddle run (HEDDLE_DEVICE)\n"
    "  --max-cycles N       Fail a point with a longer launch (HEDDLE_MAX_CYCLES)\n"
    "  --timeout SECONDS    Fail a point that takes longer\n"
    "  --jobs N             Points at once on each computer (one a core)\n"
    "  --sshlogin LOGINS    Computers that have Heddle and the suite at the same paths,\n"
    "  --sshloginfile FILE  as GNU parallel takes them: 8/first,4/me@second,:\n"
    "  --list               Only print the points\n\n"
    "Exit status: 0 done, 1 some points have no result, 2 wrong call or suite.\n";

enum { STATUS_SOME_FAILED = 1 };

struct request {
  const char *baseline, *point;
  bool wants_help, wants_list;
};

// The sweep moves into the suite's folder, so the caller's paths must not depend on where it is.
static const char *absolute(const char *path) {
  return kept(absolute_path(strcmp(path, "-") ? path : "./-"));
}

static void make_absolute(const char *variable) {
  const char *path = getenv(variable);
  if (path && *path) setenv(variable, absolute(path), true);
}

static bool read_count(const char *option, uint64_t most, uint64_t *count) {
  return (parse_count(optarg, count) && *count <= most) ||
         complain("%s takes a whole number up to %s, not '%s'", option, with_commas(most).text,
                  optarg);
}

static bool read_option(int option, struct sweep *sweep, struct request *request) {
  uint64_t count = 0;
  if ((option == 'j' && !read_count("--jobs", INT_MAX, &count)) ||
      (option == 't' && !read_count("--timeout", INT_MAX, &count)) ||
      (option == 'm' && !read_count("--max-cycles", UINT64_MAX, &count)))
    return false;
  // A point is tried on another computer if its own cannot be reached, or lacks its files.
  if (option == 'S' || option == 'F') words_add(&sweep->parallel_options, "--retries=3");
  switch (option) {
  case 'h': request->wants_help = true; break;
  case 'l': request->wants_list = true; break;
  case 'b': request->baseline = optarg; break;
  case 'p': request->point = optarg; break;
  case 'o': sweep->folder = absolute(optarg); break;
  case 't': sweep->time_limit = (unsigned)count; break;
  case 'd': setenv("HEDDLE_DEVICE", optarg, true); break;
  case 'm': setenv("HEDDLE_MAX_CYCLES", optarg, true); break;
  case 'j': WORDS_ADD(&sweep->parallel_options, "--jobs", optarg); break;
  case 'S': WORDS_ADD(&sweep->parallel_options, "--sshlogin", optarg); break;
  case 'F': WORDS_ADD(&sweep->parallel_options, "--sshloginfile", absolute(optarg)); break;
  default: return false;
  }
  return true;
}

static void make_points(struct sweep *sweep) {
  const struct suite *suite = &sweep->suite;
  sweep->point_count = suite->workload_count * suite->machine_count;
  sweep->points = kept(calloc(sweep->point_count, sizeof *sweep->points));
  for (size_t i = 0; i < sweep->point_count; i++) {
    const struct workload *workload = &suite->workloads[i / suite->machine_count];
    const struct machine *machine = &suite->machines[i % suite->machine_count];
    sweep->points[i] = (struct point){workload, machine, point_key(workload, machine)};
  }
}

static bool choose_baseline(struct sweep *sweep, const char *label) {
  struct diagnostic labels = {0};
  for (size_t i = 0; i < sweep->suite.machine_count; i++) {
    sweep->baseline = i;
    if (!strcmp(sweep->suite.machines[i].is.label, label)) return true;
    append(&labels, "%s'%s'", separator(i, sweep->suite.machine_count),
           sweep->suite.machines[i].is.label);
  }
  return complain("the baseline cannot be '%s': it is %s", label, labels.text);
}

static int list_points(const struct sweep *sweep) {
  for (size_t i = 0; i < sweep->point_count; i++)
    printf("%s on %s\n", sweep->points[i].workload->is.label, sweep->points[i].machine->is.label);
  return finish_standard_output();
}

static bool save(const struct sweep *sweep, const char *name,
                 void (*write_file)(const struct sweep *, FILE *)) {
  struct output output;
  struct diagnostic why;
  if (!output_open(&output, formatted("%s/%s", sweep->folder, name), &why))
    return complain("%s", why.text);
  write_file(sweep, output.stream);
  return output_finish(&output, &why) || complain("%s", why.text);
}

static void print_means(const struct sweep *sweep) {
  struct means means = geometric_means(sweep);
  if (!means.workload_count) return;
  printf("Speed-up over %s, as a geometric mean of %zu of %zu programs:\n",
         sweep->suite.machines[sweep->baseline].is.label, means.workload_count,
         sweep->suite.workload_count);
  for (size_t m = 0; m < sweep->suite.machine_count; m++)
    printf("  %7s  %s\n", means.of_machine[m] > 0 ? formatted("%.3f", means.of_machine[m]) : "none",
           sweep->suite.machines[m].is.label);
}

static int report(const struct sweep *sweep) {
  if (!save(sweep, "results.csv", write_table) || !save(sweep, "means.csv", write_means) ||
      !save(sweep, "speedup.svg", write_plot))
    return STATUS_WRONG_CALL;
  print_means(sweep);
  int status = finish_standard_output();
  tell(status, "wrote results.csv, means.csv and speedup.svg in %s", sweep->folder);
  size_t missing = 0;
  for (size_t i = 0; i < sweep->point_count; i++)
    missing += point_error(sweep, &sweep->points[i]) != NULL;
  if (!missing) return status;
  return tell(STATUS_SOME_FAILED,
              "%zu of %zu points have no result; the table says why, and the same command tries "
              "them again",
              missing, sweep->point_count);
}

int command_sweep(int argc, char **argv) {
  static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                          {"list", no_argument, NULL, 'l'},
                                          {"baseline", required_argument, NULL, 'b'},
                                          {"point", required_argument, NULL, 'p'},
                                          {"out", required_argument, NULL, 'o'},
                                          {"timeout", required_argument, NULL, 't'},
                                          {"device", required_argument, NULL, 'd'},
                                          {"max-cycles", required_argument, NULL, 'm'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"sshlogin", required_argument, NULL, 'S'},
                                          {"sshloginfile", required_argument, NULL, 'F'},
                                          {0}};
  struct sweep sweep = {.answers = kept(json_object())};
  struct request request = {0};
  for (int option; (option = next_option(argc, argv, ":hj:o:S:", options)) != -1;)
    if (!read_option(option, &sweep, &request)) return STATUS_WRONG_CALL;
  if (request.wants_help) return print_help(HELP);
  if (argc - optind != 1)
    return tell(STATUS_WRONG_CALL, "sweep takes one suite file; see 'heddle sweep --help'");
  struct diagnostic why;
  if (!device_kind_named(getenv("HEDDLE_DEVICE"), &why))
    return tell(STATUS_WRONG_CALL, "%s", why.text);
  if (!sweep.folder) sweep.folder = absolute(formatted("%s.results", file_stem(argv[optind])));
  make_absolute("HEDDLE_CACHE");
  make_absolute("HEDDLE_SIMULATOR_MAKEFILE");
  char *heddle = realpath(THIS_PROGRAM, NULL);
  if (!heddle) return tell(STATUS_WRONG_CALL, "cannot find this program: %s", strerror(errno));
  sweep.heddle = kept(heddle);

  if (!suite_open(&sweep.suite, argv[optind]) ||
      (request.baseline && !choose_baseline(&sweep, request.baseline)))
    return STATUS_WRONG_CALL;
  make_points(&sweep);
  if (request.wants_list) return list_points(&sweep);
  if (request.point) return run_point(&sweep, request.point);

  int interruption = 0;
  int status = gather_answers(&sweep, &interruption) ? report(&sweep) : STATUS_WRONG_CALL;
  if (interruption) { // so that the shell sees how it ended
    signal(interruption, SIG_DFL);
    raise(interruption);
  }
  return status;
}
