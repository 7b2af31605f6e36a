// Runs the points that lack a result. Each result is added to a journal as it arrives, so an
// interruption loses only the points that were running.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/base/command/system.h"
#include "asm/base/output.h"
#include "asm/base/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/sweep/key.h"
#include "harness/cli/sweep/sweep.h"

enum { NOT_INSTALLED = 127 };

struct jobs {
  struct sweep *sweep;
  FILE *journal;
  json_t *waiting; // by key, the index of each point that is to run
  size_t total;
};

// The next line that is an answer; NULL at the end. Others are cut short, or a login's greeting.
static json_t *read_answer(FILE *stream) {
  json_t *answer = NULL;
  char *line = NULL;
  for (size_t room = 0; !answer && getline(&line, &room, stream) > 0;) {
    answer = json_loads(line, 0, NULL);
    if (json_is_string(json_object_get(answer, "key"))) break;
    json_decref(answer);
    answer = NULL;
  }
  free(line);
  return answer;
}

static const char *key_of(const json_t *answer) {
  return json_string_value(json_object_get(answer, "key"));
}

// A file that the point read, and that differs here and now; or NULL.
static const char *changed_file(const json_t *answer, const char *list) {
  const char *path;
  json_t *key;
  json_object_foreach(json_object_get(answer, list), path, key) {
    if (file_key(path) != json_integer_value(key)) return path;
  }
  return NULL;
}

static bool open_journal(struct jobs *jobs) {
  const char *path = formatted("%s/journal.jsonl", jobs->sweep->folder);
  jobs->journal = make_folders(jobs->sweep->folder) ? fopen(path, "a+e") : NULL;
  if (!jobs->journal) return complain("cannot write %s: %s", path, strerror(errno));
  if (flock(fileno(jobs->journal), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return complain("another sweep is using %s; wait, or choose a folder with --out",
                    jobs->sweep->folder);
  for (json_t *answer; (answer = read_answer(jobs->journal)); json_decref(answer))
    if (!changed_file(answer, "inputs") && !changed_file(answer, "reads"))
      json_object_set(jobs->sweep->answers, key_of(answer), answer);
  return true;
}

static void take_answer(struct jobs *jobs, json_t *answer) {
  const json_t *index = json_object_get(jobs->waiting, key_of(answer));
  if (!index) return;
  const struct point *point = &jobs->sweep->points[json_integer_value(index)];
  json_object_del(jobs->waiting, point->key);
  const char *input = changed_file(answer, "inputs");
  if (input)
    json_object_set_new(answer, "error",
                        json_sprintf("%s has changed, or differs where the point ran", input));
  json_object_set(jobs->sweep->answers, point->key, answer);

  const char *error = point_error(jobs->sweep, point);
  uint64_t cycles = (uint64_t)point_statistic(jobs->sweep, point, "cycles");
  tell(STATUS_OK, "[%zu/%zu] %s on %s: %s %s", jobs->total - json_object_size(jobs->waiting),
       jobs->total, point->workload->is.label, point->machine->is.label,
       error ? "failed," : with_commas(cycles).text, error ? error : "cycles");
  if (error) return;
  fputc('\n', jobs->journal); // first, since a sweep that was killed may have left half a line
  if (json_dumpf(answer, jobs->journal, JSON_COMPACT) != 0 || fflush(jobs->journal) != 0)
    complain("cannot keep that result in %s: %s", jobs->sweep->folder, strerror(errno));
}

// ---- GNU parallel ----

// It takes its command as shell text, but quotes its arguments for every shell on their way. So the
// command is just `exec`, and each word of a job is an argument.
static FILE *write_jobs(const struct jobs *jobs, struct words *parallel) {
  const struct sweep *sweep = jobs->sweep;
  struct words job = {0};
  WORDS_ADD(&job, sweep->heddle, "sweep", sweep->suite.path, "--out", sweep->folder,
            formatted("--timeout=%u", sweep->time_limit), "--point");
  WORDS_ADD(parallel, "parallel", "--plain", "--null", formatted("-N%zu", job.count + 1));
  words_add_all(parallel, &sweep->parallel_options);
  for (const char *const *name = point_variables; *name; name++)
    if (getenv(*name)) WORDS_ADD(parallel, "--env", *name);
  WORDS_ADD(parallel, "exec", "{}");

  FILE *file = tmpfile();
  if (!file) return NULL;
  const char *key;
  json_t *index;
  json_object_foreach(jobs->waiting, key, index) {
    for (size_t i = 0; i < job.count; i++) fprintf(file, "%s%c", job.at[i], '\0');
    fprintf(file, "%s%c", key, '\0');
  }
  return fseek(file, 0, SEEK_SET) == 0 ? file : NULL;
}

static volatile sig_atomic_t parallel_id, signal_caught;

static void stop_parallel(int number) {
  signal_caught = number;
  if (parallel_id) kill(parallel_id, SIGTERM);
}

static void catch_interruptions(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (signal(numbers[i], stop_parallel) == SIG_IGN) signal(numbers[i], SIG_IGN); // nohup
}

static bool run_jobs(struct jobs *jobs) {
  struct words parallel = {0};
  FILE *arguments = write_jobs(jobs, &parallel);
  int answers[2];
  pid_t child = arguments && pipe2(answers, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) return complain("cannot start GNU parallel: %s", strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(fileno(arguments), STDIN_FILENO);
    dup2(answers[1], STDOUT_FILENO);
    setenv("PARALLEL_SHELL", "/bin/sh", true);
    execvp(parallel.at[0], (char *const *)parallel.at);
    _exit(NOT_INSTALLED);
  }
  parallel_id = child;
  catch_interruptions();
  fclose(arguments);
  close(answers[1]);
  FILE *stream = fdopen(answers[0], "r");
  for (json_t *answer; stream && (answer = read_answer(stream)); json_decref(answer))
    take_answer(jobs, answer);
  if (stream) fclose(stream);
  parallel_id = 0;
  int status = 0;
  waitpid(child, &status, 0);
  return !WIFEXITED(status) || WEXITSTATUS(status) != NOT_INSTALLED ||
         complain("a sweep needs GNU parallel; Debian's package is called parallel");
}

bool gather_answers(struct sweep *sweep, int *interruption) {
  struct jobs jobs = {.sweep = sweep};
  if (!open_journal(&jobs)) return false;
  jobs.waiting = json_object();
  size_t done = 0;
  for (size_t i = 0; i < sweep->point_count; i++)
    if (point_error(sweep, &sweep->points[i]))
      json_object_set_new(jobs.waiting, sweep->points[i].key, json_integer((json_int_t)i));
    else
      done++;
  jobs.total = json_object_size(jobs.waiting);
  if (done) tell(STATUS_OK, "%zu of %zu points are done already", done, sweep->point_count);
  bool started = !jobs.total || run_jobs(&jobs);
  *interruption = signal_caught;
  json_decref(jobs.waiting);
  return started; // the journal stays open, and so locked, until the tables are written
}
