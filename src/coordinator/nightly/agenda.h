/* Which of a job's captures are to be analyzed now. */
#pragma once

#include "coordinator/nightly/finds.h"
#include "coordinator/nightly/history.h"

enum { MOST_ATTEMPTS = 3 };

enum errand_kind {
    ERRAND_NEW,
    ERRAND_CHANGED, /* ranks came late, or files that were damaged have been replaced */
    ERRAND_RETRY,   /* it failed, perhaps for want of nodes or space */
    ERRAND_WAIT     /* it is still being written */
};

struct errand {
    enum errand_kind kind;
    const struct find *find;
    const char *anchor, *fingerprint;
    int64_t earlier_id; /* of the run that it replaces; NULL_INT for none */
    int64_t attempt;    /* from 1 */
};

struct agenda {
    struct finds finds;
    struct errand *errands; /* oldest first */
    size_t count;
};

/* With `retries_all`, failed and partial captures are tried however often they have been. */
struct agenda agenda_make(struct arena *arena, struct sql *history, const struct nightly_job *job, bool retries_all);
