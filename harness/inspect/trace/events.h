// Writes the Trace Event Format that Perfetto reads. Its microsecond is 1,000 cycles.
#pragma once
#include <jansson.h>

#include "harness/inspect/recording.h"

enum { HOST_PROCESS = 1, MEMORY_PROCESS = 2, FIRST_SM_PROCESS = 3 };

// A row of spans, none of which overlap.
struct track {
  uint32_t process, thread;
};

// The file's first event names the host. No name that these take is escaped.
void events_begin(struct recording *);
void events_name_process(struct recording *, uint32_t process, const char *name);
void events_name_track(struct recording *, struct track, const char *name);
void events_add_counter(struct recording *, uint32_t process, uint64_t time, const char *group,
                        const char *name, double value);

// The caller adds the name, and closes the event.
void events_begin_span(struct recording *, struct track, uint64_t start, uint64_t cycles);
void events_add_member(struct recording *, const char *key, json_t *); // takes the reference
