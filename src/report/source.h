/* What every part of a report is made from. */
#pragma once

#include "report/report.h"
#include "report/stored.h"

struct report_source {
    struct arena *arena;
    const struct report_request *request;
    struct stored *stored;
    /* The ranks that are shown in full: those that were asked for, or else the costliest findings' and a healthy one.
     */
    struct rank_set timeline_ranks;
    struct rank_set suspects; /* every rank that a finding of `diagnose` names */
    int64_t healthy_rank;     /* of the first suspect's stage where there is one; NULL_INT if there is none */
    struct report_written *written;
};

/* NULL if the database cannot be read. */
struct report_source *report_source_open(struct arena *arena, const struct report_request *request,
                                         struct report_written *written, struct error *error);
/* Tells the user on the terminal. */
void report_note(const struct report_source *source, const char *format, ...) PRINTF_LIKE(2);
