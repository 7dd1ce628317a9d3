#include "cli/serve/upload.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool reserve(const struct upload *upload, struct reply *reply)
{
    struct served_job *job = upload->job;
    uint64_t left = job->bytes - job->bytes_begun;
    if (job->files_begun == job->files)
        return reply_refuse(reply, REFUSE_CONFLICT, "the job expects no more files");
    if (upload->bytes > left)
        return reply_refuse(reply, REFUSE_TOO_LARGE, "only %llu of the bytes that the job announced are left",
                            (unsigned long long)left);
    job->files_begun++;
    job->bytes_begun += upload->bytes;
    return true;
}

static void give_back(const struct upload *upload)
{
    pthread_mutex_lock(&upload->jobs->lock);
    upload->job->files_begun--;
    upload->job->bytes_begun -= upload->bytes;
    upload->job->bytes_received -= upload->bytes_received;
    pthread_mutex_unlock(&upload->jobs->lock);
}

static bool refuse_for(int failure, struct reply *reply)
{
    if (failure == EEXIST || failure == ENOTDIR)
        return reply_refuse(reply, REFUSE_CONFLICT, "the job has a file or a folder of this name already");
    return reply_refuse(reply,
                        failure == ENOSPC || failure == EDQUOT || failure == EFBIG ? REFUSE_NO_SPACE : REFUSE_FAILED,
                        "cannot store the file in the server's --scratch folder: %s", strerror(failure));
}

/* Uploads make no links, so a plain name stays inside the job's folder. */
bool upload_begin(struct upload *upload, struct jobs *jobs, struct served_job *job, const struct request *request,
                  struct reply *reply)
{
    *upload = (struct upload){jobs, job, .bytes = request->body_bytes};
    pthread_mutex_lock(&jobs->lock);
    bool ok = reserve(upload, reply);
    pthread_mutex_unlock(&jobs->lock);
    if (!ok)
        return false;
    const char *path = path_join(reply->arena, job->input, request->file);
    struct error ignored; /* opening fails too, with the reason */
    folder_create(path_parent(reply->arena, path), &ignored);
    if ((upload->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0) {
        refuse_for(errno, reply);
        give_back(upload);
        return false;
    }
    upload->path = path;
    return true;
}

/* No answer can be sent in the middle of a body, so after a failure the rest is dropped. */
bool upload_write(struct upload *upload, const char *bytes, size_t size)
{
    if (!upload->failure && !fd_write(upload->fd, bytes, size))
        upload->failure = errno;
    upload->bytes_received += size;
    pthread_mutex_lock(&upload->jobs->lock);
    upload->job->bytes_received += size;
    bool is_wanted = !upload->job->is_deleted;
    pthread_mutex_unlock(&upload->jobs->lock);
    return is_wanted;
}

static void close_file(struct upload *upload)
{
    if (close(upload->fd) && !upload->failure)
        upload->failure = errno;
    if (upload->failure) {
        unlink(upload->path);
        give_back(upload);
    }
    upload->path = NULL;
}

void upload_finish(struct upload *upload, struct reply *reply)
{
    struct served_job *job = upload->job;
    close_file(upload);
    if (upload->failure) {
        refuse_for(upload->failure, reply);
        return;
    }
    pthread_mutex_lock(&upload->jobs->lock);
    if (++job->files_received == job->files)
        job->state = JOB_QUEUED;
    pthread_mutex_unlock(&upload->jobs->lock);
    jobs_show(upload->jobs, job, reply);
}

void upload_abandon(struct upload *upload)
{
    if (upload->path) {
        upload->failure = ECONNRESET;
        close_file(upload);
    }
}
