/* A job's analysis, as a child `msprof-cluster report`: a crash cannot harm the server, and one signal cancels it. */
#pragma once

#include "cli/serve/job.h"

struct child_run {
    struct arena *arena;
    pid_t pid; /* 0 once it has ended */
    int log_fd;
    struct progress_record progress;
    const char *progress_file;
    bool has_report, is_partial; /* these are set at its end */
    const char *messages;
};

/* From the thread that outlives the child. A failure to start shows as an analysis that has ended. */
struct child_run child_run_start(const struct server_options *options, const struct served_job *job);
/* Does not wait. */
void child_run_poll(struct child_run *analysis, const struct served_job *job);
/* Kills it if it still runs, and frees it. */
void child_run_end(struct child_run *analysis);

/* What it is given as -d: the path, an upload's one file or folder, or else the whole upload. */
const char *job_subject(struct arena *arena, const struct served_job *job);
/* Where it leaves its results. */
const char *job_result(struct arena *arena, const struct served_job *job, const char *name);
#define REPORT_FILE "report.html"
