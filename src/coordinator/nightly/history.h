/* history.db: what each run measured, what was said of it, and what is still to be sent or deleted. docs/formats.md
 * describes its tables. Only the holder of the output folder's lock writes to it. */
#pragma once

#include "coordinator/nightly/config.h"
#include "coordinator/nightly/sql.h"

enum { HISTORY_FORMAT = 1 };

/* One that does not exist is created if `to_write`, and otherwise reads as empty. NULL on failure. */
struct sql *history_open(struct arena *arena, const char *output, bool to_write, struct error *error);

/* One capture's analysis. */
struct past_run {
    int64_t id;
    const char *job, *name, *night, *captured_at, *recorded_at, *capture;
    const char *status;    /* complete, partial, failed or superseded */
    const char *layout;    /* "world_size=8 dp=4 tp=2"; NULL if it has no figures */
    const char *verdict;   /* steady, regression, layout_changed or no_baseline; likewise */
    double change;         /* of the step time, as a share of the baseline's */
    struct phrase summary; /* for the reader of a notice */
    bool has_folder, is_pinned;
};

struct past_runs {
    struct past_run *items;
    size_t count;
};

#define OLDEST_FIRST " ORDER BY night, capturedAt, runId"
#define NEWEST_FIRST " ORDER BY night DESC, capturedAt DESC, runId DESC"
/* Runs whose results stand. */
#define STANDING " status IN ('complete', 'partial') "

/* The statement's text is what follows WHERE. */
#define HISTORY_RUNS(arena, history, ...) history_runs(arena, history, (struct statement){__VA_ARGS__})
struct past_runs history_runs(struct arena *arena, struct sql *history, struct statement where);

/* These are NULL if there is none. The name may be "latest". */
const struct past_run *history_run_named(struct arena *arena, struct sql *history, const char *job, const char *name);
/* The run that the config names as the baseline, or else the pinned one. */
const struct past_run *history_baseline(struct arena *arena, struct sql *history, const struct nightly_job *job);

enum alert_kind { ALERT_REGRESSION, ALERT_FAILED, ALERT_PARTIAL, ALERT_SLOW_HOST, ALERT_LAYOUT, ALERT_NO_CAPTURE };
enum { ALERT_KINDS = ALERT_NO_CAPTURE + 1 };
extern const char *const ALERT_NAMES[ALERT_KINDS];

struct alert {
    enum alert_kind kind;
    const char *job, *run; /* either may be NULL */
    struct phrase text;
    const char *details; /* a JSON object, or NULL */
    const char *raised_at;
};

struct alerts {
    struct alert *items;
    size_t count;
};

/* It goes out with the next notice. */
void history_add_alert(struct arena *arena, struct sql *history, struct alert alert);
#define HISTORY_ALERTS(arena, history, ...) history_alerts(arena, history, (struct statement){__VA_ARGS__})
struct alerts history_alerts(struct arena *arena, struct sql *history, struct statement where);

/* SQL for the time now, as it is stored: "2026-01-31T02:00:00Z". */
#define SQL_NOW "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"
