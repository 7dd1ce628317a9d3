/* What every reader is given, and where it reports what it did. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct read_counts {
    uint64_t rows, library_rows; /* in all, and of those through libsqlite3 */
    uint64_t read_calls, read_bytes;
};

struct reading {
    struct arena *arena;
    size_t threads; /* that one large table may use */
    const char *scratch_folder;
    struct read_counts counts;
    const char **notes;
    size_t note_count;
    const _Atomic bool *is_cancelled; /* by another thread; may be NULL */
};

/* Tells the user of something odd that did not stop the reading. Leave the rank out: equal notes are merged. */
void reading_note(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);
/* False, with the error set, after a signal or a cancellation. */
bool reading_goes_on(const struct reading *reading, struct error *error);

/* Takes a table's rows a batch at a time, while they are still in the CPU's cache. The batch's cells are written over
 * after the call, though its texts last. Calls come one at a time, in the order of the rows, on any thread. */
struct table;
struct batch_sink {
    bool (*take)(struct batch_sink *sink, struct table *batch, struct error *error);
};
