#include "output/export/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"

enum { SINK_BYTES = 256 << 10, WRITEBACK_BYTES = 8 << 20, BATCH_ROWS = 1024 };

struct text_file {
    struct export_job *job;
    const char *path;
    text_quoter *quote;
    const struct section *sections;
    struct sink *sink, *batches[DEEPEST_QUEUE]; /* each is made at its first use */
    int fd;                                     /* the file is created at the first write */
    int failure;                                /* an errno */
    uint64_t written_bytes;
};

static void resize_buffer(struct sink *sink, size_t size)
{
    size_t used = (size_t)(sink->at - sink->start);
    sink->start = heap_resize(sink->start, size + SINK_SLACK, 1);
    sink->at = sink->start + used;
    sink->limit = sink->start + size;
}

static struct sink *sink_create(struct text_file *file, bool is_batch)
{
    struct arena *arena = is_batch ? arena_create() : arena_temporary(file->job->capture->arena);
    struct sink *sink = ARENA_NEW(arena, struct sink);
    sink->job = file->job;
    sink->arena = sink->named.arena = sink->quoted.arena = arena;
    sink->file = is_batch ? NULL : file;
    sink->continues = is_batch;
    sink->quote = file->quote;
    sink->at = sink->start = heap_resize(NULL, SINK_BYTES + SINK_SLACK, 1);
    sink->limit = sink->start + SINK_BYTES;
    return sink;
}

static void sink_destroy(struct sink **sink)
{
    if (*sink) {
        free((*sink)->start);
        arena_destroy((*sink)->arena);
    }
    *sink = NULL;
}

static void free_buffers(struct text_file *file)
{
    sink_destroy(&file->sink);
    for (size_t i = 0; i < COUNT_OF(file->batches); i++)
        sink_destroy(&file->batches[i]);
}

static void release_file(void *resource)
{
    struct text_file *file = resource;
    free_buffers(file);
    if (file->fd >= 0)
        close(file->fd);
}

/* Empties the buffer of the file's own sink, or of one of its batches. */
static void write_out(struct text_file *file, struct sink *from)
{
    size_t size = (size_t)(from->at - from->start);
    from->at = from->start;
    if (!size || file->sink->has_stopped)
        return;
    if (file->fd < 0)
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file->fd < 0 || !fd_write(file->fd, from->start, size))
        file->failure = errno;
    /* The disk works while the rest is formatted, so that little is left to sync at the end. */
    uint64_t sent = file->written_bytes / WRITEBACK_BYTES, due = (file->written_bytes + size) / WRITEBACK_BYTES;
    if (due > sent)
        sync_file_range(file->fd, (off_t)(sent * WRITEBACK_BYTES), (off_t)((due - sent) * WRITEBACK_BYTES),
                        SYNC_FILE_RANGE_WRITE);
    file->written_bytes += size;
    file->sink->continues = true;
    file->sink->has_stopped = file->failure || file->job->flow.has_failed || interrupt_pending();
}

void sink_make_room(struct sink *sink, size_t size)
{
    if (sink->file)
        write_out(sink->file, sink);
    if (sink->limit - sink->at < (ptrdiff_t)size)
        resize_buffer(sink, (size_t)(sink->at - sink->start) + size + SINK_BYTES);
}

struct row_queue {
    struct text_file *file;
    size_t row_count;
    row_formatter *format;
    const void *context;
};

static void make_batch(void *context, size_t index, size_t slot)
{
    const struct row_queue *queue = context;
    struct sink **batch = &queue->file->batches[slot];
    if (!*batch)
        *batch = sink_create(queue->file, true);
    queue->format(*batch, queue->context, index * BATCH_ROWS, MIN_OF((index + 1) * BATCH_ROWS, queue->row_count));
}

static bool take_batch(void *context, size_t slot)
{
    struct text_file *file = ((const struct row_queue *)context)->file;
    write_out(file, file->batches[slot]);
    return !file->sink->has_stopped;
}

void sink_rows(struct sink *sink, size_t count, row_formatter *format, const void *context)
{
    write_out(sink->file, sink);
    if (!sink->has_stopped)
        flow_batches(&sink->job->flow,
                     (struct batches){(count + BATCH_ROWS - 1) / BATCH_ROWS, sink->job->queue_depth, make_batch,
                                      take_batch, &(struct row_queue){sink->file, count, format, context}});
}

static bool write_section(void *context, size_t index, struct error *error)
{
    struct text_file *file = context;
    if (!file->sink)
        file->sink = sink_create(file, false);
    file->sections[index].write(file->sink);
    bool is_last = !file->sections[index + 1].write;
    if (is_last) {
        write_out(file, file->sink);
        free_buffers(file);
    }
    if (is_last && file->fd >= 0)
        sync_file_range(file->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return !file->failure ||
           error_errno(error, file->failure, "cannot %s %s", file->fd < 0 ? "create" : "write", file->path);
}

static bool finish(void *context, size_t index, struct error *error)
{
    (void)index;
    struct text_file *file = context;
    int fd = file->fd;
    file->fd = -1;
    return fd < 0 || fd_finish(fd, true, file->path, error);
}

struct stage sink_add_stages(struct export_job *job, const char *path, text_quoter *quote,
                             const struct section *sections, uint64_t turn)
{
    struct text_file *file = ARENA_NEW(job->capture->arena, struct text_file);
    *file = (struct text_file){job, path, quote, sections, .fd = -1};
    arena_defer(job->capture->arena, release_file, file);
    for (size_t i = 0; sections[i].write; i++)
        flow_add(&job->flow, (struct stage){write_section, file, i, sections[i].parts | turn, turn});
    return (struct stage){finish, file};
}
