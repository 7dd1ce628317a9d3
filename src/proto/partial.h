/* A partial: what one round of one mode made of one rank. The same bytes go between threads, to the spill file and
 * anywhere else that a map's output travels. docs/formats.md has the layout. */
#pragma once

#include "proto/packed.h"

enum { PARTIAL_FORMAT = 1 };

/* The numbers are part of the format. */
enum rank_status {
    RANK_OK = 0,
    RANK_LACKING = 1, /* its profile does not hold what the mode needs */
    RANK_FAILED = 2,  /* it is missing or damaged */
    RANK_MISFIT = 3   /* the flags do not fit it: it has no such step, say */
};

/* The work that the map caused. The order is part of the format. */
enum partial_count { COUNT_ROWS, COUNT_LIBRARY_ROWS, COUNT_READ_CALLS, COUNT_READ_BYTES, PARTIAL_COUNTS };

struct partial_header {
    const char *mode;
    int64_t mode_version, round, rank;
    enum rank_status status;
    const char *reason; /* NULL when the status is RANK_OK */
    const char **notes;
    size_t note_count;
    int64_t counts[PARTIAL_COUNTS];
};

/* A table that a map emits, with the columns to partition it by, or NULL. */
struct emitted {
    const struct table *table;
    const char *key;
};

struct partial {
    struct partial_header header;
    struct packed_table *tables;
    size_t table_count;
    const char *bytes;
    size_t size;
};

const char *partial_encode(struct arena *arena, const struct partial_header *header, const struct emitted *tables,
                           size_t table_count, size_t *size);
/* Checks the version, the checksum and every offset. The result points into `bytes`. `scratch` takes temporaries. */
bool partial_parse(struct arena *arena, struct arena *scratch, const char *bytes, size_t size, struct partial *partial,
                   struct error *error);
/* NULL if the map emitted no such table. */
const struct packed_table *partial_table(const struct partial *partial, const char *name);
/* Writes the last eight bytes, the checksum of the others. */
void partial_seal(char *bytes, size_t size);
