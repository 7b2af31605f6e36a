// The cache finds its sources from the running program's place. So this program copies itself into
// a small installation, whose makefile only pretends to build, and runs the copy.
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "harness/devices/cache/simulator_cache.h"
#include "harness/devices/config.h"
#include "tests/runtime/fixture.h"

#define TREE "my tools/share/heddle/"

// It notes each build, writes half a file, waits while `hold` exists, and fails if `broken` does.
static const char makefile[] =
    "all:\n"
    "\t@echo build >> $(ROOT)/builds; echo half > $(OUT)/simulator.so\n"
    "\t@while test -e $(ROOT)/hold; do sleep 0.01; done\n"
    "\t@if test -e $(ROOT)/broken; then echo the last words; false; fi\n"
    "\t@(grep SMS= $(DEFINES); echo waves $(WAVES)$(LDFLAGS)) > $(OUT)/simulator.so\n";

// What the copy does: prints the simulator's contents, or why there is none.
static int find_simulator(const char *name, bool waves) {
  struct isa_config config;
  struct diagnostic why;
  const enum simulator_kind kind = waves ? SIMULATOR_TRACED : SIMULATOR_PLAIN;
  char *path =
      config_resolve(name, &config, &why) ? simulator_cache_find(&config, kind, &why) : NULL;
  if (path) execlp("cat", "cat", path, NULL);
  puts(why.text);
  return 1;
}

static pid_t start(const char *config, const char *waves, const char *output) {
  const char *path = write_scratch(output, "");
  pid_t child = fork();
  if (child) return child;
  setpgid(0, 0); // so that it can be killed together with its make
  if (freopen(path, "a", stdout) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
    execl(scratch_path("my tools/bin/finder"), "finder", config, waves, NULL);
  _exit(127);
}

static const char *finish(pid_t child, const char *output) {
  assert_int_equal(waitpid(child, NULL, 0), child);
  return read_scratch(output);
}

static const char *find(const char *config, const char *waves) {
  return finish(start(config, waves, "output"), "output");
}

static size_t builds(void) { return strlen(read_scratch(TREE "builds")) / strlen("build\n"); }

// With no terminal, a build says nothing.
static void assert_builds(const char *config) {
  size_t before = builds();
  const char *output = find(config, "0");
  assert_holds(output, "waves 0");
  assert_null(strstr(output, "heddle:"));
  assert_int_equal(builds(), before + 1);
}

static void await_text(const char *name, const char *text) {
  for (int tries = 0; tries < 6000 && !strstr(read_scratch(name), text); tries++) usleep(10000);
  assert_holds(read_scratch(name), text);
}

static int install(void **state) {
  (void)state;
  const char *const folders[] = {
      "my tools",     "my tools/bin",        "my tools/share", TREE,
      TREE "rtl",     TREE "rtl/sm",         TREE "generated", TREE "generated/isa",
      TREE "harness", TREE "harness/devices"};
  for (size_t i = 0; i < COUNT_OF(folders); i++)
    assert_int_equal(mkdir(scratch_path(folders[i]), 0777), 0);
  write_scratch(TREE "harness/devices/simulator.mk", makefile);
  int from = open("/proc/self/exe", O_RDONLY);
  int to = open(scratch_path("my tools/bin/finder"), O_WRONLY | O_CREAT, 0777);
  while (sendfile(to, from, NULL, 1 << 30) > 0) continue;
  return close(from) | close(to) | setenv("HEDDLE_CACHE", scratch_path("new/cache"), 1);
}

// A new source makes every cached simulator stale.
static int edit_a_source(void **state) {
  (void)state;
  static char text[] = "version a";
  text[strlen(text) - 1]++;
  write_scratch(TREE "rtl/sm/sm.sv", text);
  write_scratch(TREE "builds", "");
  return 0;
}

static void each_setting_and_source_has_its_own_simulator(void **state) {
  assert_builds("quad");
  assert_string_equal(find("quad", "0"), "+define+HEDDLE_SMS=4\nwaves 0\n");
  assert_holds(find("quad", "1"), "SMS=4\nwaves 1");
  assert_holds(find("large", "0"), "SMS=2\nwaves 0");
  assert_int_equal(builds(), 3);
  edit_a_source(state);
  assert_builds("quad");
}

static void an_edit_to_ones_own_policy_is_built(void **state) {
  (void)state;
  const char *config = write_scratch("own.conf", "l1_replacement = own.sv");
  write_scratch("own.sv", "module own; // one");
  assert_builds(config);
  assert_holds(find(config, "0"), "waves 0");
  assert_int_equal(builds(), 1);
  write_scratch("own.sv", "module own; // two");
  assert_builds(config);
}

static void an_extra_makefile_is_read_and_hashed_with_its_namesakes(void **state) {
  (void)state;
  assert_builds("quad");
  setenv("HEDDLE_SIMULATOR_MAKEFILE", scratch_path("extra.mk"), 1);
  assert_holds(find("quad", "0"), "HEDDLE_SIMULATOR_MAKEFILE: cannot read");
  write_scratch("extra.mk", "override WAVES += and more\n");
  assert_holds(find("quad", "0"), "waves 0 and more");
  write_scratch("my tools/extra.txt", "in a folder below, so no part of it");
  assert_holds(find("quad", "0"), "waves 0 and more");
  assert_int_equal(builds(), 2);
  write_scratch("extra.cpp", "");
  assert_builds("quad");
  unsetenv("HEDDLE_SIMULATOR_MAKEFILE");
}

static void a_failed_build_shows_its_log_and_is_not_kept(void **state) {
  (void)state;
  const char *broken = write_scratch(TREE "broken", "");
  assert_holds(find("quad", "0"), "the last words");
  remove(broken);
  assert_holds(find("quad", "0"), "waves 0");
}

static void the_callers_flags_stay_out_of_a_build(void **state) {
  (void)state;
  setenv("LDFLAGS", "-fsanitize=address", 1);
  assert_string_equal(find("quad", "0"), "+define+HEDDLE_SMS=4\nwaves 0\n");
  unsetenv("LDFLAGS");
}

// Its output is "first". It goes on once `hold` is removed.
static pid_t start_held_build(void) {
  write_scratch(TREE "hold", "");
  pid_t child = start("quad", "0", "first");
  await_text(TREE "builds", "build");
  return child;
}

static void race(bool kill_first) {
  pid_t first = start_held_build();
  if (kill_first) kill(first, SIGKILL);
  pid_t second = start("quad", "0", "second");
  await_text("second", "waiting for another program");
  remove(scratch_path(TREE "hold"));
  assert_string_equal(finish(first, "first"), kill_first ? "" : "+define+HEDDLE_SMS=4\nwaves 0\n");
  assert_holds(finish(second, "second"), "waves 0");
}

static void two_programs_share_one_build(void **state) {
  (void)state;
  race(false);
  assert_int_equal(builds(), 1);
}

static void a_killed_build_is_done_again(void **state) {
  (void)state;
  race(true);
  assert_int_equal(builds(), 2);
}

static void half_a_simulator_is_never_used(void **state) {
  (void)state;
  pid_t first = start_held_build();
  kill(-first, SIGKILL);
  finish(first, "first");
  remove(scratch_path(TREE "hold"));
  assert_holds(find("quad", "0"), "SMS=4\nwaves 0");
  assert_int_equal(builds(), 2);
}

static void an_interrupted_build_leaves_no_folder(void **state) {
  (void)state;
  pid_t first = start_held_build();
  glob_t found;
  assert_int_equal(glob(scratch_path("new/cache/*.build"), 0, NULL, &found), 0);
  kill(-first, SIGTERM);
  finish(first, "first");
  for (int tries = 0; tries < 1000 && access(found.gl_pathv[0], F_OK) == 0; tries++) usleep(10000);
  assert_int_not_equal(access(found.gl_pathv[0], F_OK), 0);
  globfree(&found);
  remove(scratch_path(TREE "hold"));
}

static void a_build_of_sources_that_changed_is_not_kept(void **state) {
  (void)state;
  const char *source = read_scratch(TREE "rtl/sm/sm.sv");
  pid_t first = start_held_build();
  write_scratch(TREE "rtl/sm/sm.sv", "an edit that is soon undone");
  remove(scratch_path(TREE "hold"));
  assert_holds(finish(first, "first"), "sources changed");
  write_scratch(TREE "rtl/sm/sm.sv", source);
  assert_builds("quad");
}

// As when pruning removes a simulator that another program is just about to build again.
static void a_lock_that_is_removed_is_made_again(void **state) {
  (void)state;
  setenv("HEDDLE_CACHE", scratch_path("lone"), 1);
  assert_builds("quad");
  glob_t files; // the lock, and the simulator
  assert_true(glob(scratch_path("lone/*"), 0, NULL, &files) == 0 && files.gl_pathc == 2);
  int lock = open(files.gl_pathv[0], O_RDWR | O_CLOEXEC);
  assert_true(flock(lock, LOCK_EX) == 0 && remove(files.gl_pathv[1]) == 0);
  pid_t second = start("quad", "0", "second");
  await_text("second", "waiting for another program");
  assert_true(remove(files.gl_pathv[0]) == 0 && close(lock) == 0);
  assert_holds(finish(second, "second"), "waves 0");
  assert_int_equal(access(files.gl_pathv[0], F_OK), 0);
  globfree(&files);
  setenv("HEDDLE_CACHE", scratch_path("new/cache"), 1);
}

static bool is_cached(const char *name) { return access(scratch_path(name), F_OK) == 0; }

static void a_build_removes_what_has_lain_unused(void **state) {
  (void)state;
  const struct timespec long_ago[] = {{.tv_sec = 1}, {.tv_sec = 1}};
  const char *const old[] = {"new/cache/simulator-00000000000000aa.so",
                             "new/cache/simulator-00000000000000aa.lock",
                             "new/cache/simulator-00000000000000bb.lock", "new/cache/notes.txt"};
  for (size_t i = 0; i < COUNT_OF(old); i++)
    assert_int_equal(utimensat(AT_FDCWD, write_scratch(old[i], ""), long_ago, 0), 0);
  write_scratch("new/cache/simulator-00000000000000bb.so", "used today");
  assert_int_equal(mkdir(scratch_path("new/cache/simulator-00000000000000bb.build"), 0777), 0);
  assert_builds("quad");
  assert_false(is_cached(old[0]) || is_cached(old[1]));
  assert_false(is_cached("new/cache/simulator-00000000000000bb.build"));
  assert_true(is_cached("new/cache/simulator-00000000000000bb.so") && is_cached(old[3]));
}

static void a_full_cache_keeps_only_what_was_used_today(void **state) {
  (void)state;
  static const struct {
    time_t hours_old;
    off_t bytes; // which take no room on the disk
    bool is_kept;
  } simulators[] = {{2, 600 << 20, true}, {20, 600 << 20, true}, {30, 1, false}};
  const char *paths[COUNT_OF(simulators)];
  for (size_t i = 0; i < COUNT_OF(simulators); i++) {
    struct timespec used = {.tv_sec = time(NULL) - simulators[i].hours_old * 60 * 60};
    for (int is_simulator = 0; is_simulator < 2; is_simulator++) {
      struct diagnostic name;
      diagnose(&name, "new/cache/simulator-%016zx.%s", i, is_simulator ? "so" : "lock");
      paths[i] = write_scratch(name.text, "");
      assert_int_equal(truncate(paths[i], is_simulator * simulators[i].bytes), 0);
      assert_int_equal(utimensat(AT_FDCWD, paths[i], (struct timespec[]){used, used}, 0), 0);
    }
  }
  assert_builds("quad");
  for (size_t i = 0; i < COUNT_OF(simulators); i++)
    assert_int_equal(access(paths[i], F_OK) == 0, simulators[i].is_kept);
}

int main(int argc, char **argv) {
  if (argc == 3) return find_simulator(argv[1], argv[2][0] == '1');
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(each_setting_and_source_has_its_own_simulator, edit_a_source),
      cmocka_unit_test_setup(an_edit_to_ones_own_policy_is_built, edit_a_source),
      cmocka_unit_test_setup(an_extra_makefile_is_read_and_hashed_with_its_namesakes,
                             edit_a_source),
      cmocka_unit_test_setup(a_failed_build_shows_its_log_and_is_not_kept, edit_a_source),
      cmocka_unit_test_setup(two_programs_share_one_build, edit_a_source),
      cmocka_unit_test_setup(a_killed_build_is_done_again, edit_a_source),
      cmocka_unit_test_setup(half_a_simulator_is_never_used, edit_a_source),
      cmocka_unit_test_setup(an_interrupted_build_leaves_no_folder, edit_a_source),
      cmocka_unit_test_setup(a_build_of_sources_that_changed_is_not_kept, edit_a_source),
      cmocka_unit_test_setup(the_callers_flags_stay_out_of_a_build, edit_a_source),
      cmocka_unit_test_setup(a_lock_that_is_removed_is_made_again, edit_a_source),
      cmocka_unit_test_setup(a_build_removes_what_has_lain_unused, edit_a_source),
      cmocka_unit_test_setup(a_full_cache_keeps_only_what_was_used_today, edit_a_source),
  };
  return cmocka_run_group_tests_name("the simulator cache", tests, install, NULL);
}
