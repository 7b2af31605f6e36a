#include "asm/base/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "asm/base/text.h"

double seconds_of(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

struct progress progress_begin(void) {
  enum { QUIET_SECONDS = 2 };
  double now = seconds_of(CLOCK_MONOTONIC);
  return (struct progress){.started = now, .due = now + QUIET_SECONDS};
}

bool progress_is_due(struct progress *self) {
  double now = seconds_of(CLOCK_MONOTONIC);
  if (now < self->due) return false;
  self->due = now + 0.5;
  return isatty(STDERR_FILENO);
}

static void append_time(struct diagnostic *line, double seconds) {
  if (seconds < 120)
    append(line, ", %.0f s", seconds);
  else if (seconds < 120 * 60)
    append(line, ", %.0f min", seconds / 60);
  else
    append(line, ", %.0f h", seconds / 3600);
}

// A line that wraps could not be drawn over.
static int bytes_that_fit(const char *text) {
  struct winsize window;
  bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col;
  return (int)utf8_cut(text, is_known ? window.ws_col - 1U : 79);
}

// The cursor is left at the line's start, so that any message covers it.
void progress_show(struct progress *self, double fraction, const char *format, ...) {
  struct diagnostic line = {"heddle: "};
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line.text + strlen(line.text), sizeof line.text / 2, format, arguments);
  va_end(arguments);
  double spent = seconds_of(CLOCK_MONOTONIC) - self->started;
  append_time(&line, spent);
  if (fraction > 0) {
    append_time(&line, spent * (1 - fraction) / fraction);
    append(&line, " left");
  }
  (void)fprintf(stderr, "\r\033[K%.*s\r", bytes_that_fit(line.text), line.text);
  self->is_shown = true;
}

void progress_end(struct progress *self) {
  if (self->is_shown) (void)fputs("\r\033[K", stderr);
  self->is_shown = false;
}
