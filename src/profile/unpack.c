#include "profile/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/dynlib.h"
#include "base/interrupt.h"
#include "base/quote.h"
#include "profile/compressed.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                                                 \
    X(archive_read_new) X(archive_read_free) X(archive_read_support_filter_gzip) X(archive_read_support_format_zip)  \
    X(archive_read_support_format_tar) X(archive_read_open) X(archive_read_open_filename) X(archive_read_data)       \
    X(archive_read_next_header) X(archive_error_string) X(archive_entry_pathname) X(archive_entry_hardlink)          \
    X(archive_entry_filetype) X(archive_entry_size) X(archive_entry_mtime)
/* clang-format on */

enum { MOST_MEMBERS = 1000000, MOST_GROWTH = 500, BLOCK_BYTES = 256 << 10, SMALL_BYTES = 16 << 20 };
static const uint64_t ALWAYS_ALLOWED_BYTES = (uint64_t)1 << 30;

struct unpacker {
    struct {
        FUNCTIONS(DYNLIB_POINTER)
    } lib;
    struct arena *arena;
    const char *path, *folder;
    struct archive *archive;
    struct compressed *stream;   /* NULL unless the archive is compressed as a whole */
    struct error stream_failure; /* which libarchive would pass on in vaguer words */
    bool has_stream_failed;
    char *block, *stream_block;
    uint64_t bytes, most_bytes, free_bytes;
    size_t left_out;
};

static bool has_suffix(const char *path, const char *suffix)
{
    return strlen(path) > strlen(suffix) && !strcasecmp(path + strlen(path) - strlen(suffix), suffix);
}

bool path_is_archive(const char *path)
{
    static const char *const SUFFIXES[] = {".zip", ".tar", ".tar.gz", ".tgz", ".tar.zst", ".tar.xz", ".tar.bz2"};
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++)
        if (has_suffix(path, SUFFIXES[i]))
            return true;
    return false;
}

static bool library_failed(const struct unpacker *self, struct error *error)
{
    if (self->has_stream_failed) {
        *error = self->stream_failure;
        return false;
    }
    const char *message = self->lib.archive_error_string(self->archive);
    message = utf8_clean(self->arena, message ? message : "it cannot be read", true);
    /* Such as a password, or the Deflate64 that Windows uses for large files. */
    if (strcasestr(message, "passphrase") || strcasestr(message, "unsupported"))
        return error_set(error, "%s; unpack it yourself", message);
    return error_set(error, "%s (is it damaged, or was the copy cut short?)", message);
}

static bool check_size(const struct unpacker *self, uint64_t more_bytes, struct error *error)
{
    if (self->bytes + more_bytes > self->most_bytes)
        return error_set(error, "it unpacks to over 1 GiB plus %d times its size; if that is right, unpack it yourself",
                         MOST_GROWTH);
    if (self->bytes + more_bytes > self->free_bytes)
        return error_set(error,
                         "it needs more than the %llu MiB free in the scratch folder; give another with --scratch",
                         (unsigned long long)(self->free_bytes >> 20));
    return true;
}

/* No symbolic link is ever made, so a name without .. stays inside. Windows tools may separate with \. */
static const char *place_of(const struct unpacker *self, const char *name, struct error *error)
{
    char *path = arena_printf(self->arena, "/%s/", name ? name : "");
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    if (!name || strstr(path, "/../")) {
        error_set(error, name ? "its member %s would lie outside it" : "a member's name cannot be read%s",
                  utf8_clean(self->arena, name ? name : "", true));
        return NULL;
    }
    path[strlen(path) - 1] = 0;
    return arena_printf(self->arena, "%s%s", self->folder, path);
}

static bool copy_data(struct unpacker *self, int fd, int64_t declared_bytes, const char *place, struct error *error)
{
    int64_t missing_bytes = declared_bytes;
    for (la_ssize_t size; (size = self->lib.archive_read_data(self->archive, self->block, BLOCK_BYTES));) {
        if (size < 0)
            return library_failed(self, error);
        if (!interrupt_check(error) || !check_size(self, (uint64_t)size, error))
            return false;
        if (!fd_write(fd, self->block, (size_t)size))
            return error_errno(error, errno, "cannot write %s", utf8_clean(self->arena, place, true));
        self->bytes += (uint64_t)size;
        missing_bytes -= size;
    }
    /* libarchive fills a sparse member's holes, but for a last one that starts where a read does. */
    return missing_bytes <= 0 || !ftruncate(fd, declared_bytes) ||
           error_errno(error, errno, "cannot write %s", utf8_clean(self->arena, place, true));
}

static bool write_member(struct unpacker *self, struct archive_entry *entry, const char *place, struct error *error)
{
    const char *original = self->lib.archive_entry_hardlink(entry);
    mode_t type = self->lib.archive_entry_filetype(entry);
    if (strstr(place + strlen(self->folder), "/__MACOSX/"))
        return true;
    if (type == AE_IFDIR || !*path_name(place))
        return folder_create(place, error);
    if (type != AE_IFREG && !original) {
        self->left_out++;
        return true;
    }
    if (!folder_create(path_parent(self->arena, place), error) ||
        (original && !(original = place_of(self, original, error))))
        return false;
    if (original) {
        self->left_out += link(original, place) && errno != EEXIST;
        return true;
    }
    unlink(place); /* a later member of the same name replaces the earlier, but not what is linked to that */
    int fd = open(place, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(error, errno, "cannot write %s", utf8_clean(self->arena, place, true));
    bool ok = copy_data(self, fd, self->lib.archive_entry_size(entry), place, error);
    struct timespec time = {self->lib.archive_entry_mtime(entry)};
    futimens(fd, (struct timespec[]){time, time});
    return (!close(fd) || !ok || error_errno(error, errno, "cannot write %s", place)) && ok;
}

static bool walk_members(struct unpacker *self, bool writes, struct error *error)
{
    struct archive_entry *entry;
    int status;
    self->bytes = 0;
    for (size_t count = 0; (status = self->lib.archive_read_next_header(self->archive, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return library_failed(self, error);
        if (++count > MOST_MEMBERS)
            return error_set(error, "it has over %d members; unpack the ranks that you need", MOST_MEMBERS);
        uint64_t declared_bytes = (uint64_t)MAX_OF(self->lib.archive_entry_size(entry), 0);
        struct arena_mark mark = arena_mark(self->arena);
        const char *place = place_of(self, self->lib.archive_entry_pathname(entry), error);
        if (!place || !interrupt_check(error) || !check_size(self, declared_bytes, error) ||
            (writes && !write_member(self, entry, place, error)))
            return false;
        self->bytes += writes ? 0 : declared_bytes;
        arena_rewind(self->arena, mark);
    }
    return true;
}

static la_ssize_t read_stream(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct unpacker *self = context;
    *bytes = self->stream_block;
    int64_t size = !self->has_stream_failed && interrupt_check(&self->stream_failure)
                       ? compressed_read(self->stream, self->stream_block, BLOCK_BYTES, &self->stream_failure)
                       : -1;
    self->has_stream_failed = size < 0;
    return size;
}

/* A tar's end mark comes before the checksum of its compression. */
static bool check_stream(struct unpacker *self, struct error *error)
{
    const void *ignored;
    for (la_ssize_t size; self->stream && (size = read_stream(NULL, self, &ignored)); self->bytes += (uint64_t)size) {
        if (size < 0)
            return library_failed(self, error);
        if (!check_size(self, (uint64_t)size, error))
            return false;
    }
    return true;
}

static bool walk(struct unpacker *self, bool writes, struct error *error)
{
    if (!compressed_open(self->arena, self->path, &self->stream, error))
        return false;
    struct archive *archive = self->archive = self->lib.archive_read_new();
    if (!archive)
        fatal("out of memory");
    self->lib.archive_read_support_filter_gzip(archive); /* a download may have been compressed once more */
    self->lib.archive_read_support_format_zip(archive);
    self->lib.archive_read_support_format_tar(archive);
    int status = self->stream ? self->lib.archive_read_open(archive, self, NULL, read_stream, NULL)
                              : self->lib.archive_read_open_filename(archive, self->path, BLOCK_BYTES);
    bool ok = status == ARCHIVE_OK ? walk_members(self, writes, error) && check_stream(self, error)
                                   : library_failed(self, error);
    self->lib.archive_read_free(archive);
    return ok;
}

bool archive_unpack(struct arena *arena, const char *path, const char *folder, size_t *left_out, struct error *error)
{
    static const char *const NAMES[] = {FUNCTIONS(DYNLIB_NAME) NULL};
    struct unpacker self = {.arena = arena, .path = path, .folder = folder};
    struct stat status;
    struct statvfs disk;
    if (!dynlib_load((const char *[]){"libarchive.so.13", "libarchive.so", NULL}, NAMES, &self.lib, error) ||
        !folder_create(folder, error))
        return false;
    if (stat(path, &status) || statvfs(folder, &disk))
        return error_errno(error, errno, "cannot open it");
    if (!S_ISREG(status.st_mode))
        return error_set(error, "it is not a regular file");
    self.most_bytes = ALWAYS_ALLOWED_BYTES + MOST_GROWTH * (uint64_t)status.st_size;
    self.free_bytes = disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX;
    self.block = arena_alloc(arena, BLOCK_BYTES, 1);
    self.stream_block = arena_alloc(arena, BLOCK_BYTES, 1);

    /* libarchive gives names in the locale's encoding, and none at all where that cannot hold them. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    /* Where listing is cheap it comes first, so that nothing is written of an archive that is refused. */
    bool is_listed_first = has_suffix(path, ".zip") || status.st_size < SMALL_BYTES;
    bool ok = (!is_listed_first || walk(&self, false, error)) && walk(&self, true, error);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    *left_out = self.left_out;
    return ok;
}
