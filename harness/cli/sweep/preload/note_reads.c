// A library that a sweep preloads into a point's processes. It appends to the file that
// HEDDLE_READS names the absolute path, and a NUL, of each program and library that they run, and
// of each file or folder that they try to read.
#undef _FORTIFY_SOURCE // which would define these functions itself
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

// The C library's function of this name.
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static int find_folder(int folder, char path[PATH_MAX]) {
  if (folder == AT_FDCWD) return getcwd(path, PATH_MAX) ? (int)strlen(path) : -1;
  char link[32];
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
  return (int)readlink(link, path, PATH_MAX);
}

static void note(int folder, const char *name) {
  const char *list_path = getenv("HEDDLE_READS");
  if (!list_path || !name || !*name) return;
  int error = errno;
  char path[PATH_MAX];
  int length = *name == '/' ? 0 : find_folder(folder, path);
  if (length >= 0 && (size_t)length + strlen(name) + 2 <= sizeof path) {
    if (length) path[length++] = '/';
    memcpy(path + length, name, strlen(name) + 1);
    int list = (int)syscall(SYS_openat, AT_FDCWD, list_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (list >= 0 && write(list, path, strlen(path) + 1) < 0) perror(list_path);
    if (list >= 0) close(list);
  }
  errno = error;
}

// ---- Code ----

static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  if (strchr(library->dlpi_name, '/')) note(AT_FDCWD, library->dlpi_name);
  return 0;
}

__attribute__((constructor, destructor)) static void note_libraries(void) {
  dl_iterate_phdr(note_library, NULL);
}

__attribute__((constructor)) static void note_program(void) {
  note(AT_FDCWD, (const char *)getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
}

// ---- Data ----

static int open_noted(int folder, const char *path, int flags, va_list rest) {
  int has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
  if ((flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC)) note(folder, path);
  // An allocator may call this as it starts, when dlsym could not allocate.
  return (int)syscall(SYS_openat, folder, path, flags, has_mode ? va_arg(rest, mode_t) : 0);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int file = open_noted(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return file;
}

int openat(int folder, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int file = open_noted(folder, path, flags, rest);
  va_end(rest);
  return file;
}

FILE *fopen(const char *path, const char *mode) {
  if (*mode == 'r') note(AT_FDCWD, path);
  return REAL(fopen)(path, mode);
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
  if (*mode == 'r') note(AT_FDCWD, path);
  return REAL(freopen)(path, mode, stream);
}

DIR *opendir(const char *path) {
  note(AT_FDCWD, path);
  return REAL(opendir)(path);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// On a 64-bit machine these are the same functions.
#define ALIAS(name, target) extern __typeof__(target)(name) __attribute__((alias(#target)))
ALIAS(open64, open);
ALIAS(openat64, openat);
ALIAS(fopen64, fopen);
ALIAS(freopen64, freopen);
