/* One analysis that a client asked for. Private to cli/serve/. */
#pragma once

#include <pthread.h>
#include <string.h>
#include <sys/types.h>

#include "cli/progress_bar.h"
#include "cli/serve/request.h"
#include "worker/roots.h"

struct server_options {
    struct roots roots;
    const char *token;
    const char *workspace;
    uint64_t most_upload_bytes;
    size_t most_jobs;
    int64_t expire_ns;
    const char *program;         /* this one */
    const char **analysis_words; /* flags for each analysis */
    size_t analysis_word_count;
};

enum job_state { JOB_UPLOADING, JOB_QUEUED, JOB_RUNNING, JOB_DONE, JOB_FAILED };

struct served_job {
    /* Fixed when it is made. */
    struct arena *arena;
    const char *id, *name;
    const char *folder; /* its own, with the upload in "input" and the results in "output" */
    const char *input;
    bool is_upload;
    uint64_t files, bytes; /* that were announced */
    struct timelines *timelines;

    /* Under the table's lock, as is the arena from then on. */
    enum job_state state;
    uint64_t files_begun, bytes_begun, files_received, bytes_received;
    struct progress_record progress;
    bool is_partial, is_deleted;
    const char *messages;
    size_t users;
    int64_t used_ns;
    struct served_job *next;
};
