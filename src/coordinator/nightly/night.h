/* One run of `nightly`: each job's new captures, then the slow hosts, the index page, the gauges and the notices. */
#pragma once

#include "coordinator/nightly/history.h"
#include "coordinator/nightly/lock.h"
#include "coordinator/nightly/slow_hosts.h"

struct night {
    struct arena *arena;
    const struct nightly_config *config;
    struct sql *history;
    const struct folder_lock *lock;
    const struct nightly_job *only_job; /* NULL for all */
    bool retries_all;
    void (*warn)(const char *message);

    /* What is news: this run's, and what a killed run recorded and never told. Filled in by night_conclude. */
    struct past_runs runs;
    struct alerts alerts;
    struct slow_hosts slow_hosts;
    bool has_trouble; /* a notice, the index page or the gauges did not go out */
};

/* A capture's or a job's failure becomes an alert. These fail only if the history or the lock does, or on a signal. */
bool night_run_job(struct night *night, const struct nightly_job *job, struct error *error);
bool night_conclude(struct night *night, struct error *error);
