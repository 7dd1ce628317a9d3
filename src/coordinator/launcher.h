/* The worker processes that the coordinator starts itself: directly, or through srun. One that ends is started again,
 * and none outlives the coordinator. Call it from the main thread only, with which the kernel ties their lives. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct launch {
    const char *node;
    const char **words; /* the command */
    size_t word_count;
    int stop_signal; /* that ends the worker at once: srun must stay alive to pass it on */
};

struct launcher;

/* `environment` ends with NULL. A worker that is not connected for `patience_ns` is replaced. When the arena goes, so
 * do the processes, after a moment for those that were told to leave. */
struct launcher *launcher_start(struct arena *arena, const struct launch *launches, size_t count,
                                const char *const *environment, int64_t patience_ns);

/* `index` is the place in `launches`. */
void launcher_note_connected(struct launcher *launcher, size_t index, bool is_connected);
void launcher_kill(struct launcher *launcher, size_t index);
void launcher_retire(struct launcher *launcher, size_t index);
/* Whether it has ended for good: it was retired, or failed to connect several times running. */
bool launcher_has_given_up(const struct launcher *launcher, size_t index);

/* If that process has ended, starts another and returns how it ended, with its last words. NULL otherwise. */
const char *launcher_tend(struct launcher *launcher, size_t index, struct arena *arena);
