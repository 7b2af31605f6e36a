// One launch on several host threads. Each has a model of its own, and they take blocks from one
// grid. To the host, they have the registers of one model.
#pragma once
#include "harness/model/model.h"

struct team;

struct team *team_create(uint32_t threads, const struct isa_config *, uint8_t *dram,
                         const struct host_memory *, struct diagnostic *);
void team_destroy(struct team *);

// `listener` may be NULL. `clock` is what the launch's first cycle reads.
bool team_start(struct team *, struct listener *listener, uint64_t clock, struct diagnostic *);
bool team_is_busy(const struct team *);

bool team_write_register(struct team *, uint32_t number, uint32_t value, struct diagnostic *);
uint32_t team_read_register(const struct team *, uint32_t number);

// Lets each model go on for about this many cycles, and returns the most that one took.
uint64_t team_run(struct team *, uint64_t cycles);

void team_skip(struct team *, const uint32_t blocks[3]); // see `skipped` in state.h
