// Finds out what a point's program reads, so that its result ends when any of that changes.
#pragma once
#include <jansson.h>
#include <time.h>

struct reads {
  const char *list; // the file that preload/note_reads.c fills
  struct timespec start;
};

// Covers the processes that this one starts from now on. Returns NULL, or what went wrong.
const char *start_noting_reads(struct reads *);

// The key of each input, by its path from the suite's folder if it lies there.
json_t *keys_of_reads(const struct reads *, const char *results_folder);
