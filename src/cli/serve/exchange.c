#include "cli/serve/exchange.h"

#include "cli/serve/admit.h"
#include "cli/serve/timelines.h"

static void show_start_page(struct exchange *self, unsigned status)
{
    reply_bytes(&self->reply, status, HTML_TYPE, self->site->start_page, strlen(self->site->start_page));
}

static bool admit_request(struct exchange *self, const struct head *head)
{
    struct jobs *jobs = self->site->jobs;
    const struct request *request = &self->request;
    if (!request_parse(head, jobs->options->token, &self->request, &self->reply) ||
        (request->job && !(self->job = jobs_acquire(jobs, request->job, &self->reply))))
        return false;
    if (request->route == ROUTE_REPORT || request->route == ROUTE_TIMELINE)
        return jobs_require_done(jobs, self->job, &self->reply);
    return request->route != ROUTE_PUT_FILE || upload_begin(&self->upload, jobs, self->job, request, &self->reply);
}

bool exchange_begin(struct exchange *self, const struct head *head)
{
    self->body.arena = self->reply.arena;
    if (admit_request(self, head))
        return true;
    /* A person who follows a stale link gets the start page, which holds no data and explains in their language. */
    unsigned status = self->reply.status;
    if (head->accept && strstr(head->accept, "text/html") && (status == 401 || status == 404 || status == 409))
        show_start_page(self, status);
    return false;
}

bool exchange_receive(struct exchange *self, const char *bytes, size_t size)
{
    if (self->upload.path)
        return upload_write(&self->upload, bytes, size);
    buffer_append(&self->body, bytes, size);
    return self->body.size <= MOST_ORDER_BYTES;
}

static void create_job(struct exchange *self)
{
    struct jobs *jobs = self->site->jobs;
    struct job_order order;
    if (order_parse(buffer_string(&self->body), self->body.size, &order, &self->reply) &&
        (!order.path || (order.path = admit_path(&jobs->options->roots, order.path, &self->reply))))
        jobs_create(jobs, &order, &self->reply);
}

void exchange_answer(struct exchange *self)
{
    struct jobs *jobs = self->site->jobs;
    struct reply *reply = &self->reply;
    switch (self->request.route) {
    case ROUTE_START_PAGE:
        show_start_page(self, 200);
        break;
    case ROUTE_LIST_JOBS:
        jobs_list(jobs, reply);
        break;
    case ROUTE_CREATE_JOB:
        create_job(self);
        break;
    case ROUTE_SHOW_JOB:
        jobs_show(jobs, self->job, reply);
        break;
    case ROUTE_DELETE_JOB:
        jobs_delete(jobs, self->job);
        reply_bytes(reply, 204, NULL, "", 0);
        break;
    case ROUTE_PUT_FILE:
        upload_finish(&self->upload, reply);
        break;
    case ROUTE_REPORT:
        *reply = (struct reply){reply->arena, 200, HTML_TYPE, .file = job_result(reply->arena, self->job, REPORT_FILE)};
        break;
    case ROUTE_TIMELINE:
        timelines_answer(self->job, &jobs->options->roots, &self->request, reply);
        break;
    }
}

void exchange_end(struct exchange *self)
{
    upload_abandon(&self->upload);
    if (self->job)
        jobs_release(self->site->jobs, self->job);
}
