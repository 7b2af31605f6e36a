// Runs one point, on whichever computer GNU parallel chose.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/base/command/system.h"
#include "asm/base/json.h"
#include "asm/base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/sweep/key.h"
#include "harness/cli/sweep/reads.h"
#include "harness/cli/sweep/sweep.h"
#include "harness/devices/config.h"

enum { LOG_TAIL_BYTES = 1000 };

// Each step returns NULL, or what went wrong.

static const char *end_of_log(int log) {
  char text[LOG_TAIL_BYTES + 1];
  off_t size = lseek(log, 0, SEEK_END);
  off_t start = size > LOG_TAIL_BYTES ? size - LOG_TAIL_BYTES : 0;
  ssize_t length = pread(log, text, LOG_TAIL_BYTES, start);
  while (length > 0 && text[length - 1] == '\n') length--;
  return length > 0 ? formatted(":\n%s%.*s", start ? "..." : "", (int)length, text) : "";
}

static const char *run_quietly(const struct words *command, unsigned time_limit) {
  int log = open(scratch_file("log"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  pid_t child = log < 0 ? -1 : fork();
  if (child < 0) return formatted("cannot start: %s", strerror(errno));
  if (child == 0) {
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    signal(SIGALRM, SIG_DFL); // GNU parallel has its jobs ignore it
    alarm(time_limit);        // it outlasts exec
    if (freopen("/dev/null", "r", stdin)) execv(command->at[0], (char *const *)command->at);
    perror(command->at[0]);
    _exit(EXIT_FAILURE);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status == 0) return NULL;
  if (WIFEXITED(status)) return formatted("exit status %d%s", WEXITSTATUS(status), end_of_log(log));
  if (time_limit && WTERMSIG(status) == SIGALRM)
    return formatted("over its limit of %u s", time_limit);
  return formatted("%s%s", strsignal(WTERMSIG(status)), end_of_log(log));
}

// A source file is compiled once, by the first point that needs it.
static const char *compile(const struct sweep *sweep, const char *source, const char **program) {
  const char *folder = formatted("%s/programs", sweep->folder);
  *program = formatted("%s/%s", folder, program_key(source));
  const char *lock_path = formatted("%s.lock", *program);
  int lock = make_folders(folder) ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
  if (lock < 0 || flock(lock, LOCK_EX) != 0)
    return formatted("cannot lock %s: %s", lock_path, strerror(errno));
  const char *error = NULL;
  if (!file_exists(*program)) {
    const char *partial = formatted("%s.partial", *program);
    struct words command = {0};
    WORDS_ADD(&command, sweep->heddle, "cc", "-O2", source, "-o", partial);
    error = run_quietly(&command, 0);
    if (!error && rename(partial, *program) != 0) error = strerror(errno);
  }
  close(lock);
  return error ? formatted("%s did not compile; %s", source, error) : NULL;
}

// ---- Statistics ----

static void add_count(json_t *counts, const char *name, const json_t *value) {
  double sum = json_number_value(json_object_get(counts, name)) + json_number_value(value);
  json_object_set_new(counts, name, json_real(sum));
}

static const char *add_launch(json_t *counts, const json_t *launch) {
  const char *fault = json_string_value(json_object_get(launch, "fault"));
  if (!fault) return "its statistics cannot be read";
  if (strcmp(fault, "none") != 0) return formatted("a launch ended early: %s", fault);
  // Where only a part is measured, the rest has no real cycles to add.
  const json_t *estimate = json_object_get(launch, "estimated_cycles");
  if (json_is_null(estimate)) return NULL;
  for (const char **name = summed_statistics().at; *name; name++)
    add_count(counts, *name,
              estimate && !strcmp(*name, "cycles") ? estimate : json_object_get(launch, *name));
  return NULL;
}

static const char *add_launches(json_t *counts, const char *path) {
  FILE *file = fopen(path, "re");
  const char *error = NULL;
  char *line = NULL;
  for (size_t room = 0; file && !error && getline(&line, &room, file) > 0;) {
    json_t *launch = json_loads(line, JSON_DECODE_INT_AS_REAL, NULL);
    error = add_launch(counts, launch);
    json_decref(launch);
  }
  free(line);
  if (file) fclose(file);
  if (error) return error;
  return json_number_value(json_object_get(counts, "cycles")) > 0 ? NULL : "no kernel was measured";
}

// ---- Files that the arguments name ----

// When the regular file was last written, in nanoseconds; 0 if there is none.
static json_int_t time_written(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return 0;
  return (json_int_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec + 1;
}

// A file may be a whole argument, or its end, as in x=f32:data.csv.
static json_t *times_of_named_files(const struct words *command) {
  json_t *times = json_object();
  for (const char **word = command->at + 1; *word; word++)
    for (const char *path = *word; *path; path += *path != '\0') {
      if (time_written(path)) json_object_set_new(times, path, json_integer(time_written(path)));
      path += strcspn(path, "=:");
    }
  return times;
}

static json_t *keys_of_unchanged_files(json_t *times) {
  json_t *keys = json_object();
  const char *path;
  json_t *time;
  json_object_foreach(times, path, time) {
    if (time_written(path) == json_integer_value(time))
      json_object_set_new(keys, path, json_integer(file_key(path)));
  }
  return keys;
}

// ---- The point ----

// Points run side by side, so they cannot share a recording's file.
static void set_variables(const char *config, const char *statistics) {
#define OPTION(name, variable, flag, value, help)                                                  \
  if (strcmp(variable, "HEDDLE_CHECK") != 0) unsetenv(variable);
#include "harness/inspect/options.def"
#undef OPTION
  setenv("HEDDLE_CONFIG", config, true);
  setenv("HEDDLE_STATS", statistics, true);
}

static const char *measure(const struct sweep *sweep, const struct point *point, json_t *answer) {
  struct diagnostic why;
  if (!config_check(&point->machine->config, &why)) return formatted("%s", why.text);
  const char *config = scratch_file("machine.conf");
  FILE *file = start_file(config);
  if (file) fputs(point->machine->settings, file);
  if (!file || !finish_file(file, config)) return formatted("cannot write %s", config);
  const char *statistics = scratch_file("statistics");
  set_variables(config, statistics);

  const struct words *words = &point->workload->command;
  const char *program = words->at[0];
  const char *error = ends_with(program, ".cu") ? compile(sweep, program, &program) : NULL;
  struct reads reads;
  if (!error) error = start_noting_reads(&reads);
  if (error) return error;
  struct words command = {0};
  WORDS_ADD(&command, sweep->heddle, "run", program);
  words_add_list(&command, words->at + 1);

  json_t *times = times_of_named_files(words);
  json_t *counts = json_object();
  error = run_quietly(&command, sweep->time_limit);
  if (!error) error = add_launches(counts, statistics);
  if (!error) {
    json_object_set(answer, "counts", counts);
    json_object_set_new(answer, "inputs", keys_of_unchanged_files(times));
    json_object_set_new(answer, "reads", keys_of_reads(&reads, sweep->folder));
  }
  json_decref(counts);
  json_decref(times);
  return error;
}

int run_point(const struct sweep *sweep, const char *key) {
  size_t i = 0;
  while (i < sweep->point_count && strcmp(sweep->points[i].key, key) != 0) i++;
  bool is_here = i < sweep->point_count;
  json_t *answer = json_pack("{ss}", "key", key);
  const char *error = is_here ? measure(sweep, &sweep->points[i], answer)
                              : "Heddle, the suite or the program has changed since the sweep "
                                "began, or differs on the computer that was to run it";
  if (error) json_object_set_new(answer, "error", json_text(error));
  putchar('\n'); // a login script may have left a line open
  json_dumpf(answer, stdout, JSON_COMPACT);
  putchar('\n');
  json_decref(answer);
  // A point's own failure is an answer. GNU parallel need not try it elsewhere.
  return is_here ? finish_standard_output() : STATUS_WRONG_CALL;
}
