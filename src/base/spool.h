/* A file that is written through a buffer, so that a long one is never whole in memory. */
#pragma once

#include "base/buffer.h"

struct spool {
    struct buffer buffer; /* append to this */
    int fd;
    int failure; /* errno of the first write that failed */
    unsigned flushes;
};

typedef void spool_filler(struct spool *spool, const void *context);

/* Call between items: writes the buffer once it is large. False when going on is pointless (a failure, a signal). */
bool spool_flush(struct spool *spool);
/* Creates or replaces a file with what `fill` appends, and syncs it. */
bool spool_write(const char *path, spool_filler *fill, const void *context, struct error *error);
