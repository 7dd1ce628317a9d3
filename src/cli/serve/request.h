/* Reading a request: whether it may be served, and what it asks for. Nothing here touches a file or a socket. */
#pragma once

#include "base/intervals.h"
#include "cli/serve/reply.h"

enum { JOB_ID_CHARS = 16, MOST_ORDER_BYTES = 16 << 10, MOST_FILES = 1000000 };

/* As they arrived, and NULL where absent. */
struct head {
    const char *method, *target;
    const char *host, *origin, *authorization, *accept, *content_length, *transfer_encoding;
};

enum route {
    ROUTE_START_PAGE,
    ROUTE_LIST_JOBS,
    ROUTE_CREATE_JOB,
    ROUTE_SHOW_JOB,
    ROUTE_DELETE_JOB,
    ROUTE_PUT_FILE,
    ROUTE_REPORT,
    ROUTE_TIMELINE
};

struct request {
    enum route route;
    const char *job;  /* JOB_ID_CHARS hexadecimal digits */
    const char *file; /* relative, and with no . or .. */
    uint64_t body_bytes;
    int64_t rank, most_events; /* these three are the timeline's */
    struct interval window;
};

/* Checks Host, Origin and the token before all else. */
bool request_parse(const struct head *head, const char *token, struct request *request, struct reply *reply);

/* The body of ROUTE_CREATE_JOB: a path, or else the size of the upload that will follow. */
struct job_order {
    const char *path, *name;
    uint64_t files, bytes;
};
bool order_parse(const char *body, size_t size, struct job_order *order, struct reply *reply);
