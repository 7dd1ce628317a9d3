#include "cli/serve/jobs.h"

#include <sys/random.h>
#include <sys/statvfs.h>

#include "base/buffer.h"
#include "base/machine.h"
#include "cli/serve/timelines.h"
#include "output/json.h"

static const char *const STATES[] = {"uploading", "queued", "running", "done", "failed"};

const char *random_hex(struct arena *arena, size_t bytes)
{
    unsigned char *random = arena_alloc(arena, bytes, 1);
    if (getrandom(random, bytes, 0) != (ssize_t)bytes)
        fatal("the system gives no random bytes");
    struct buffer hex = {.arena = arena};
    for (size_t i = 0; i < bytes; i++)
        buffer_printf(&hex, "%02x", random[i]);
    return buffer_string(&hex);
}

static json_t *job_as_json(struct arena *arena, const struct served_job *job)
{
    json_t *upload = !job->is_upload
                         ? json_null()
                         : json_pack("{s:I, s:I, s:I, s:I}", "files", (json_int_t)job->files, "bytes",
                                     (json_int_t)job->bytes, "files_received", (json_int_t)job->files_received,
                                     "bytes_received", (json_int_t)job->bytes_received);
    json_t *progress = json_pack("{s:I, s:I, s:I}", "pass", (json_int_t)job->progress.wave, "ranks",
                                 (json_int_t)job->progress.total, "ranks_done", (json_int_t)job->progress.done);
    return json_pack("{s:s, s:o, s:s, s:o, s:o, s:b, s:o}", "id", job->id, "name", json_of_string(arena, job->name),
                     "state", STATES[job->state], "upload", upload, "progress", progress, "partial", job->is_partial,
                     "messages", json_of_string(arena, job->messages));
}

static struct served_job *job_new(const struct server_options *options, const struct job_order *order)
{
    struct arena *arena = arena_create();
    struct served_job *job = ARENA_NEW(arena, struct served_job);
    const char *id = random_hex(arena, JOB_ID_CHARS / 2), *folder = path_join(arena, options->workspace, id);
    *job = (struct served_job){arena,
                               id,
                               arena_strdup(arena, order->name),
                               folder,
                               order->path ? arena_strdup(arena, order->path) : path_join(arena, folder, "input"),
                               .is_upload = !order->path,
                               .files = order->files,
                               .bytes = order->bytes,
                               .timelines = timelines_create(arena),
                               .state = order->path ? JOB_QUEUED : JOB_UPLOADING,
                               .messages = "",
                               .used_ns = clock_monotonic_ns()};
    return job;
}

static void job_destroy(struct served_job *job)
{
    struct error ignored;
    path_remove(job->folder, &ignored);
    arena_destroy(job->arena);
}

static bool append(struct jobs *jobs, struct served_job *job, uint64_t free_bytes, struct reply *reply)
{
    size_t count = 0;
    struct served_job **end = &jobs->oldest;
    for (; *end; end = &(*end)->next) {
        count += !(*end)->is_deleted;
        free_bytes -= (*end)->is_deleted ? 0 : MIN_OF((*end)->bytes - (*end)->bytes_received, free_bytes);
    }
    if (count >= jobs->options->most_jobs)
        return reply_refuse(reply, REFUSE_TOO_MANY_JOBS, "the server keeps at most %zu jobs (--max_jobs); delete one",
                            jobs->options->most_jobs);
    if (job->bytes > free_bytes)
        return reply_refuse(reply, REFUSE_NO_SPACE, "the server's --scratch folder has room for only %llu bytes",
                            (unsigned long long)free_bytes);
    *end = job;
    reply_json(reply, 201, job_as_json(reply->arena, job));
    return true;
}

void jobs_create(struct jobs *jobs, const struct job_order *order, struct reply *reply)
{
    const struct server_options *options = jobs->options;
    if (order->bytes > options->most_upload_bytes) {
        reply_refuse(reply, REFUSE_TOO_LARGE, "an upload may have at most %llu bytes (--max_upload)",
                     (unsigned long long)options->most_upload_bytes);
        return;
    }
    struct statvfs disk;
    bool knows_room = !statvfs(options->workspace, &disk) && disk.f_blocks;
    struct served_job *job = job_new(options, order);
    struct error error;
    bool ok = folder_create(job->folder, &error) || reply_refuse(reply, REFUSE_FAILED, "%s", error.message);
    pthread_mutex_lock(&jobs->lock);
    ok = ok && append(jobs, job, knows_room ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX, reply);
    pthread_mutex_unlock(&jobs->lock);
    if (!ok)
        job_destroy(job);
}

void jobs_list(struct jobs *jobs, struct reply *reply)
{
    const struct server_options *options = jobs->options;
    json_t *list = json_array();
    pthread_mutex_lock(&jobs->lock);
    for (const struct served_job *job = jobs->oldest; job; job = job->next)
        if (!job->is_deleted)
            json_array_append_new(list, job_as_json(reply->arena, job));
    pthread_mutex_unlock(&jobs->lock);
    reply_json(reply, 200,
               json_pack("{s:o, s:o, s:I, s:I, s:I}", "jobs", list, "roots",
                         json_of_strings(reply->arena, options->roots.folders, options->roots.count), "max_upload",
                         (json_int_t)options->most_upload_bytes, "max_jobs", (json_int_t)options->most_jobs, "expire_s",
                         (json_int_t)(options->expire_ns / 1000000000)));
}

struct served_job *jobs_acquire(struct jobs *jobs, const char *id, struct reply *reply)
{
    pthread_mutex_lock(&jobs->lock);
    struct served_job *job = jobs->oldest;
    while (job && (job->is_deleted || strcmp(job->id, id) != 0))
        job = job->next;
    if (job)
        job->users++;
    pthread_mutex_unlock(&jobs->lock);
    if (!job)
        reply_refuse(reply, REFUSE_NO_SUCH_JOB, "there is no such job: it may have been deleted, or have expired");
    return job;
}

void jobs_release(struct jobs *jobs, struct served_job *job)
{
    pthread_mutex_lock(&jobs->lock);
    job->users--;
    job->used_ns = clock_monotonic_ns();
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_show(struct jobs *jobs, const struct served_job *job, struct reply *reply)
{
    pthread_mutex_lock(&jobs->lock);
    reply_json(reply, 200, job_as_json(reply->arena, job));
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_delete(struct jobs *jobs, struct served_job *job)
{
    pthread_mutex_lock(&jobs->lock);
    job->is_deleted = true;
    pthread_mutex_unlock(&jobs->lock);
}

bool jobs_require_done(struct jobs *jobs, const struct served_job *job, struct reply *reply)
{
    pthread_mutex_lock(&jobs->lock);
    enum job_state state = job->state;
    pthread_mutex_unlock(&jobs->lock);
    return state == JOB_DONE || reply_refuse(reply, REFUSE_CONFLICT, "the job is not done, but %s", STATES[state]);
}

static void follow_analysis(struct jobs *jobs)
{
    struct served_job *job = jobs->running;
    struct child_run *analysis = &jobs->analysis;
    child_run_poll(analysis, job);
    pthread_mutex_lock(&jobs->lock);
    job->progress = analysis->progress;
    if (!analysis->pid) {
        job->state = analysis->has_report ? JOB_DONE : JOB_FAILED;
        job->is_partial = analysis->is_partial;
        job->messages = arena_strdup(job->arena, analysis->messages);
    }
    bool is_over = !analysis->pid || job->is_deleted;
    pthread_mutex_unlock(&jobs->lock);
    if (is_over) {
        child_run_end(analysis);
        jobs->running = NULL;
        jobs_release(jobs, job);
    }
}

static void start_next(struct jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    struct served_job *job = jobs->oldest;
    while (job && (job->is_deleted || job->state != JOB_QUEUED))
        job = job->next;
    if (job) {
        job->state = JOB_RUNNING;
        job->users++;
    }
    pthread_mutex_unlock(&jobs->lock);
    if ((jobs->running = job))
        jobs->analysis = child_run_start(jobs->options, job);
}

static bool is_spent(const struct jobs *jobs, const struct served_job *job)
{
    bool has_expired = job->state != JOB_QUEUED && clock_monotonic_ns() - job->used_ns > jobs->options->expire_ns;
    return !job->users && (job->is_deleted || has_expired);
}

static struct served_job *take_spent(struct jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    struct served_job **at = &jobs->oldest;
    while (*at && !is_spent(jobs, *at))
        at = &(*at)->next;
    struct served_job *job = *at;
    if (job)
        *at = job->next;
    pthread_mutex_unlock(&jobs->lock);
    return job;
}

void jobs_tend(struct jobs *jobs)
{
    if (jobs->running)
        follow_analysis(jobs);
    if (!jobs->running)
        start_next(jobs);
    for (struct served_job *job; (job = take_spent(jobs));)
        job_destroy(job);
}

void jobs_close(struct jobs *jobs)
{
    if (jobs->running)
        child_run_end(&jobs->analysis);
    for (struct served_job *job; (job = jobs->oldest);) {
        jobs->oldest = job->next;
        job_destroy(job);
    }
}
