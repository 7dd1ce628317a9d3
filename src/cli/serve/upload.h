/* Receiving one file of a job. The job joins the queue when the last of those that it announced has arrived. */
#pragma once

#include "cli/serve/jobs.h"

struct upload {
    struct jobs *jobs;
    struct served_job *job;
    const char *path; /* NULL unless a file is open */
    int fd, failure;
    uint64_t bytes, bytes_received;
};

bool upload_begin(struct upload *upload, struct jobs *jobs, struct served_job *job, const struct request *request,
                  struct reply *reply);
/* False if the job was deleted meanwhile. */
bool upload_write(struct upload *upload, const char *bytes, size_t size);
void upload_finish(struct upload *upload, struct reply *reply);
/* Takes back a file that was not finished, so that it can be sent again. Does nothing for any other. */
void upload_abandon(struct upload *upload);
