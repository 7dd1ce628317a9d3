/* Analyzing one capture: waves of maps and their reduces, until every mode is done. Nothing is written here. */
#pragma once

#include "coordinator/mode_run.h"

enum stage { STAGE_DISCOVER, STAGE_MAP, STAGE_REDUCE, STAGE_WRITE, STAGES };

struct run_stats {
    int64_t wall_ns[STAGES], cpu_ns[STAGES];
    uint64_t peak_bytes[STAGES]; /* the process's peak so far, at the stage's end */
    int64_t counts[PARTIAL_COUNTS];
    uint64_t shards, cached_shards, partial_bytes, spilled_bytes;
    int64_t wall_mark_ns, cpu_mark_ns;
};

const char *stage_name(enum stage stage);
/* Gives the time since the last call, or since run_stats_start, to `stage`. */
void run_stats_start(struct run_stats *stats);
void run_stats_charge(struct run_stats *stats, enum stage stage);

struct analysis_request {
    const struct job *job;
    const struct capture *capture;
    const struct rank_set *rank_list; /* NULL for every rank */
    const struct mode_request *modes; /* at most MOST_TASKS; each comes after those in its recipe's `after` */
    size_t mode_count;
    struct resources resources;
    struct executor *executor;
    struct progress *progress; /* or NULL */
};

/* Fills in the outcome's job, capture and modes. A mode's failure is in the outcome; this fails only when the run as a
 * whole cannot go on. */
bool analysis_run(struct arena *arena, const struct analysis_request *request, struct outcome *outcome,
                  struct run_stats *stats, struct error *error);
