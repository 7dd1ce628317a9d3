#include "profile/compressed.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/dynlib.h"
#include "base/file.h"

/* clang-format off */
#define ZLIB_FUNCTIONS(X) X(gzdopen) X(gzbuffer) X(gzread) X(gzerror) X(gzclose)
#define ARCHIVE_FUNCTIONS(X)                                                                                       \
    X(archive_read_new) X(archive_read_free) X(archive_read_support_filter_zstd) X(archive_read_support_filter_xz) \
    X(archive_read_support_filter_bzip2) X(archive_read_support_format_raw) X(archive_read_support_format_empty)   \
    X(archive_read_open_fd) X(archive_read_next_header) X(archive_read_data) X(archive_filter_count)               \
    X(archive_error_string)
/* clang-format on */

enum { READ_BYTES = 64 << 10 };

struct compressed {
    struct {
        ZLIB_FUNCTIONS(DYNLIB_POINTER)
    } zlib;
    struct {
        ARCHIVE_FUNCTIONS(DYNLIB_POINTER)
    } lib;
    int fd;
    gzFile gzip; /* owns `fd` */
    struct archive *other;
};

static void close_stream(void *resource)
{
    struct compressed *self = resource;
    if (self->other)
        self->lib.archive_read_free(self->other);
    if (self->gzip)
        self->zlib.gzclose(self->gzip);
    else
        close(self->fd);
}

static bool other_failed(const struct compressed *self, struct error *error)
{
    const char *message = self->lib.archive_error_string(self->other);
    return error_set(error, "%s (is it damaged, or was the copy cut short?)",
                     message ? message : "it cannot be decompressed");
}

/* libarchive skips a gzip file's checksum, and so would give wrong bytes without a word. */
static bool open_gzip(struct compressed *self, struct error *error)
{
    static const char *const NAMES[] = {ZLIB_FUNCTIONS(DYNLIB_NAME) NULL};
    if (!dynlib_load((const char *[]){"libz.so.1", NULL}, NAMES, &self->zlib, error))
        return false;
    if (!(self->gzip = self->zlib.gzdopen(self->fd, "r")))
        fatal("out of memory");
    self->zlib.gzbuffer(self->gzip, READ_BYTES);
    return true;
}

static bool open_other(struct compressed *self, struct error *error)
{
    static const char *const NAMES[] = {ARCHIVE_FUNCTIONS(DYNLIB_NAME) NULL};
    if (!dynlib_load((const char *[]){"libarchive.so.13", "libarchive.so", NULL}, NAMES, &self->lib, error))
        return false;
    if (!(self->other = self->lib.archive_read_new()))
        fatal("out of memory");
    self->lib.archive_read_support_filter_zstd(self->other);
    self->lib.archive_read_support_filter_xz(self->other);
    self->lib.archive_read_support_filter_bzip2(self->other);
    self->lib.archive_read_support_format_raw(self->other);
    self->lib.archive_read_support_format_empty(self->other);
    struct archive_entry *entry;
    int status = self->lib.archive_read_open_fd(self->other, self->fd, READ_BYTES);
    if (status == ARCHIVE_OK)
        status = self->lib.archive_read_next_header(self->other, &entry);
    if (status == ARCHIVE_EOF)
        return error_set(error, "it is empty (was the copy cut short?)");
    return status == ARCHIVE_OK || other_failed(self, error);
}

bool compressed_open(struct arena *arena, const char *path, struct compressed **stream, struct error *error)
{
    struct compressed *self = ARENA_NEW(arena, struct compressed);
    char magic[2] = "";
    *stream = NULL;
    if ((self->fd = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return error_errno(error, errno, "cannot open it");
    arena_defer(arena, close_stream, self);
    if (fd_read_at(self->fd, magic, sizeof magic, 0) < 0)
        return error_errno(error, errno, "cannot read it");
    if (!(memcmp(magic, "\x1f\x8b", sizeof magic) ? open_other(self, error) : open_gzip(self, error)))
        return false;
    /* The file itself counts as one filter. */
    *stream = self->gzip || self->lib.archive_filter_count(self->other) > 1 ? self : NULL;
    return true;
}

int64_t compressed_read(struct compressed *self, void *buffer, size_t size, struct error *error)
{
    if (self->other) {
        la_ssize_t got = self->lib.archive_read_data(self->other, buffer, size);
        return got >= 0 || other_failed(self, error) ? got : -1;
    }
    int got = self->zlib.gzread(self->gzip, buffer, (unsigned)size), status;
    self->zlib.gzerror(self->gzip, &status);
    if (got > 0 || status == Z_OK)
        return got;
    if (status == Z_ERRNO)
        error_errno(error, errno, "cannot read it");
    else
        error_set(error, "its gzip data %s (is it damaged, or was the copy cut short?)",
                  status == Z_BUF_ERROR ? "ends too soon" : "fails its check");
    return -1;
}
