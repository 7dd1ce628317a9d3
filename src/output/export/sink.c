#include "output/export/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "base/interrupt.h"

enum { SINK_BYTES = 512 << 10, WRITEBACK_BYTES = 8 << 20 };

struct sink sink_create(struct arena *arena, struct export_job *job, const char *path,
                        void (*quote)(struct buffer *, const char *, size_t))
{
    char *start = arena_alloc(arena, SINK_BYTES + SINK_SLACK, 1);
    return (struct sink){job,
                         arena,
                         path,
                         -1,
                         0,
                         0,
                         start,
                         start,
                         start + SINK_BYTES,
                         ARENA_ZEROS(arena, const struct text *, job->capture->names.strings.count),
                         quote};
}

static void write_out(struct sink *sink, const char *bytes, size_t size)
{
    if (!size || sink->failure)
        return;
    if (sink->fd < 0)
        sink->fd = open(sink->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (sink->fd < 0 || !fd_write(sink->fd, bytes, size))
        sink->failure = errno;
    /* The disk works while the rest is formatted, so that little is left to sync at the end. */
    if ((sink->written_bytes + size) / WRITEBACK_BYTES > sink->written_bytes / WRITEBACK_BYTES)
        sync_file_range(sink->fd, 0, (off_t)((sink->written_bytes + size) / WRITEBACK_BYTES * WRITEBACK_BYTES),
                        SYNC_FILE_RANGE_WRITE);
    sink->written_bytes += size;
    if (sink->failure || interrupt_pending())
        sink->job->has_failed = true;
}

void sink_flush(struct sink *sink)
{
    write_out(sink, sink->start, (size_t)(sink->at - sink->start));
    sink->at = sink->start;
}

bool sink_finish(struct sink *sink, struct error *error)
{
    sink_flush(sink);
    errno = sink->failure;
    if (sink->fd < 0)
        return !sink->failure || error_errno(error, sink->failure, "cannot create %s", sink->path);
    return fd_finish(sink->fd, !sink->failure, sink->path, error) && interrupt_check(error);
}

void put_bytes(struct sink *sink, const char *bytes, size_t size)
{
    if (sink->limit - sink->at < (ptrdiff_t)size)
        sink_flush(sink);
    if (size > SINK_BYTES)
        write_out(sink, bytes, size);
    else
        sink->at = (char *)memcpy(sink->at, bytes, size) + size;
}

void put_plain(struct sink *sink, const char *string)
{
    put_bytes(sink, string, strlen(string));
}

void put_quoted(struct sink *sink, const char *string)
{
    struct arena_mark mark = arena_mark(sink->arena);
    struct buffer quoted = {.arena = sink->arena};
    sink->quote(&quoted, string, strlen(string));
    put_plain(sink, buffer_string(&quoted));
    arena_rewind(sink->arena, mark);
}

void put_name(struct sink *sink, name_id name)
{
    if (!sink->quoted[name]) {
        const struct text *text = raw_text(sink->job->capture, name);
        struct buffer quoted = {.arena = sink->arena};
        sink->quote(&quoted, text->chars, text->size);
        sink->quoted[name] = text_of(sink->arena, buffer_string(&quoted));
    }
    put_bytes(sink, sink->quoted[name]->chars, sink->quoted[name]->size);
}

void put_thousandths(struct sink *sink, int64_t value)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value, rest = size % 1000;
    if (value < 0)
        PUT(sink, "-");
    put_int(sink, (int64_t)(size / 1000));
    char places[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10), (char)('0' + rest % 10)};
    sink->at = (char *)memcpy(sink->at, places, sizeof places) + sizeof places;
}

void put_rounded(struct sink *sink, double value, int least_places)
{
    if (!(fabs(value) < 1e15)) {
        sink->at += number_format_real(sink->at, isfinite(value) ? value : 0);
        return;
    }
    put_thousandths(sink, (int64_t)(value * 1000 + (value < 0 ? -0.5 : 0.5)));
    for (int places = 3; places > least_places && sink->at[-1] == '0'; places--)
        sink->at--;
    sink->at -= sink->at[-1] == '.';
}
