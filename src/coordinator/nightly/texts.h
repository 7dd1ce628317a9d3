/* All that nightly and history say of runs, in each language. */
#pragma once

#include "coordinator/nightly/history.h"

extern const struct nightly_phrases {
    struct phrase about, one_run, pinned_run, median_of, steady, no_baseline, other_layout, pin_set_aside, regressed;
    struct phrase noise, growth_in, operators, links, ranks_compute, ranks_idle, all_ranks_compute, all_ranks_idle;
    struct phrase unexplained, fewer_ranks, failed, will_retry, partial, mode_failed, left_out, some_profiles,
        no_figures, job_failed;
    struct phrase no_capture, no_match, last_was, being_written, slow_host, slow_devices, still_slow, report;
    struct phrase title_alerts, title_quiet, nothing_new, counted, more;
    struct phrase plan_new, plan_changed, plan_retry, plan_wait, plan_delete, plan_job, plan_notify, plan_unsent;
    struct phrase index_title, updated, slow_hosts, recent_alerts, no_alerts, no_runs, run, status, change;
    struct phrase pinned, latest, older_runs, chart_note, top_operators;
    struct phrase tagged, no_slow_hosts, now_pinned, now_unpinned;
} TELL;

/* An alert's kind, a run's status or verdict, or a fault's cause, in words. One that is not known stands for itself. */
struct phrase nightly_word(const char *key);
/* "+5.2%" for 0.052 */
struct phrase phrase_change(struct arena *arena, double share);
/* "JOB/RUN: text". `run` may be NULL, and then `job` too. */
struct phrase phrase_about(struct arena *arena, const char *job, const char *run, struct phrase text);
/* "[regression] JOB/RUN: text" */
struct phrase alert_line(struct arena *arena, const struct alert *alert);
/* "incomplete, no regression, pinned" */
struct phrase run_result(struct arena *arena, const struct past_run *run);
