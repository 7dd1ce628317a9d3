#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/interrupt.h"

static void drain(struct spool *spool)
{
    if (!spool->failure && !fd_write(spool->fd, spool->buffer.bytes, spool->buffer.size))
        spool->failure = errno;
    spool->buffer.size = 0;
}

bool spool_flush(struct spool *spool)
{
    enum { FLUSH_BYTES = 256 << 10, FLUSHES_A_WRITEBACK = 16 };
    if (spool->buffer.size < FLUSH_BYTES)
        return !spool->failure;
    drain(spool);
    /* The disk then works while we do, and the sync at the end has little left to wait for. */
    if (++spool->flushes % FLUSHES_A_WRITEBACK == 0)
        sync_file_range(spool->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return !spool->failure && !interrupt_pending();
}

bool spool_write(const char *path, spool_filler *fill, const void *context, struct error *error)
{
    struct spool spool = {.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    if (spool.fd < 0)
        return error_errno(error, errno, "cannot create %s", path);
    spool.buffer.arena = arena_create();
    fill(&spool, context);
    drain(&spool);
    arena_destroy(spool.buffer.arena);
    errno = spool.failure;
    return fd_finish(spool.fd, !spool.failure, path, error) && interrupt_check(error);
}
