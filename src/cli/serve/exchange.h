/* One request, from its head to its answer: what each route does. */
#pragma once

#include "base/buffer.h"
#include "cli/serve/upload.h"

struct site {
    struct jobs *jobs;
    const char *start_page;
};

/* Start with the site, and the reply's arena. */
struct exchange {
    const struct site *site;
    struct reply reply;
    struct request request;
    struct served_job *job;
    struct upload upload;
    struct buffer body;
};

/* False if the request is refused already, so that its body need not be read. */
bool exchange_begin(struct exchange *self, const struct head *head);
/* False if the connection should be closed. */
bool exchange_receive(struct exchange *self, const char *bytes, size_t size);
void exchange_answer(struct exchange *self);
/* However it ended. */
void exchange_end(struct exchange *self);
