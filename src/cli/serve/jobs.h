/* The table of jobs: their limits, their queue and their expiry. One analysis runs at a time, on all the CPUs. */
#pragma once

#include "cli/serve/child_run.h"

struct jobs {
    const struct server_options *options;
    pthread_mutex_t lock;
    struct served_job *oldest;
    struct served_job *running; /* this and its analysis belong to the main thread */
    struct child_run analysis;
};

/* From the main thread, often: starts and follows analyses, and removes what was deleted or has expired. */
void jobs_tend(struct jobs *jobs);
/* Once no request is left. */
void jobs_close(struct jobs *jobs);

/* The rest may be called from any thread. `order->path` must have been admitted. */
void jobs_create(struct jobs *jobs, const struct job_order *order, struct reply *reply);
void jobs_list(struct jobs *jobs, struct reply *reply);

/* The job and its files last until it is released, and that restarts its time to expiry. NULL if there is none. */
struct served_job *jobs_acquire(struct jobs *jobs, const char *id, struct reply *reply);
void jobs_release(struct jobs *jobs, struct served_job *job);
void jobs_show(struct jobs *jobs, const struct served_job *job, struct reply *reply);
void jobs_delete(struct jobs *jobs, struct served_job *job);
bool jobs_require_done(struct jobs *jobs, const struct served_job *job, struct reply *reply);

/* Twice `bytes` hexadecimal digits that nobody can guess. */
const char *random_hex(struct arena *arena, size_t bytes);
