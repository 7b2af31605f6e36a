// Pages that lie at two of the host's addresses at once, as managed memory does. Like any other
// memory, they are a process's own: a forked child gets a copy.
#pragma once
#include "asm/base/span.h"

// Maps zeroed pages over the span, and again at `twin`. A failure sets errno, and may leave either
// place mapped.
bool twin_pages_map(struct span pages, void *twin);

// Call this before the pages are unmapped or replaced.
void twin_pages_forget(struct span pages);
