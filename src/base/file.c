#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/interrupt.h"

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    size_t folder_size = strlen(folder), name_size = strlen(name);
    char *path = arena_alloc(arena, folder_size + name_size + 2, 1), *end = mempcpy(path, folder, folder_size);
    if (folder_size && name_size && end[-1] != '/')
        *end++ = '/';
    memcpy(end, name, name_size + 1);
    return path;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_parent(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_strndup(arena, path, slash == path ? 1 : (size_t)(slash - path)) : arena_strdup(arena, ".");
}

char *path_resolve(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_strdup(arena, resolved) : NULL;
}

const char *path_below(const char *path, const char *folder)
{
    size_t size = strlen(folder);
    if (size && folder[size - 1] == '/')
        size--;
    if (strncmp(path, folder, size) != 0 || (path[size] && path[size] != '/'))
        return NULL;
    return path + size + (path[size] == '/');
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool folder_create(const char *path, struct error *error)
{
    int failure = mkdir(path, 0777) ? errno : 0;
    const char *slash = strrchr(path, '/');
    if (failure == ENOENT && slash && slash != path && slash - path < PATH_MAX) {
        char parent[PATH_MAX];
        *(char *)mempcpy(parent, path, (size_t)(slash - path)) = '\0';
        if (!folder_create(parent, error))
            return false;
        failure = mkdir(path, 0777) ? errno : 0;
    }
    struct stat status;
    if (!failure || (!stat(path, &status) && S_ISDIR(status.st_mode)))
        return true;
    return error_errno(error, failure == EEXIST ? ENOTDIR : failure, "cannot create the folder %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path) && errno != ENOENT;
}

bool path_remove(const char *path, struct error *error)
{
    enum { OPEN_FOLDERS = 8 };
    if (nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) && errno != ENOENT)
        return error_errno(error, errno, "cannot remove %s", path);
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct folder_entry *)a)->name, ((const struct folder_entry *)b)->name);
}

static struct folder_entry describe_entry(struct arena *arena, int folder, const struct dirent64 *found)
{
    struct folder_entry entry = {arena_strdup(arena, found->d_name), found->d_type == DT_DIR, found->d_type == DT_LNK};
    struct stat status;
    if (found->d_type == DT_UNKNOWN && !fstatat(folder, entry.name, &status, AT_SYMLINK_NOFOLLOW)) {
        entry.is_folder = S_ISDIR(status.st_mode);
        entry.is_link = S_ISLNK(status.st_mode);
    }
    if (entry.is_link)
        entry.is_folder = !fstatat(folder, entry.name, &status, 0) && S_ISDIR(status.st_mode);
    return entry;
}

/* With getdents rather than readdir, which costs a stat and an allocation for each of thousands of folders. */
bool folder_list(struct arena *arena, const char *path, struct folder_entry **entries, size_t *count,
                 struct error *error)
{
    *entries = NULL;
    *count = 0;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_errno(error, errno, "cannot list %s", path);
    _Alignas(struct dirent64) char records[32768];
    long size;
    while ((size = syscall(SYS_getdents64, folder, records, sizeof records)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent64 *found = (const struct dirent64 *)(records + at);
            if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
                ARENA_PUSH(arena, *entries, *count, describe_entry(arena, folder, found));
            at += found->d_reclen;
        }
    }
    int failure = size ? errno : 0;
    close(folder);
    if (*count)
        qsort(*entries, *count, sizeof **entries, compare_entries);
    return !failure || error_errno(error, failure, "cannot list %s", path);
}

int64_t fd_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        done += got > 0 ? (size_t)got : 0;
    }
    return (int64_t)done;
}

static bool write_all(int fd, const char *bytes, size_t size, const uint64_t *offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = offset ? pwrite(fd, bytes + done, size - done, (off_t)(*offset + done))
                             : write(fd, bytes + done, size - done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

bool fd_write(int fd, const void *bytes, size_t size)
{
    return write_all(fd, bytes, size, NULL);
}

bool fd_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    return write_all(fd, bytes, size, &offset);
}

static char *read_open_file(struct arena *arena, int fd, size_t limit_bytes, size_t *size, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
        error_set(error, "it is not a regular file");
        return NULL;
    }
    if ((size_t)status.st_size > limit_bytes) {
        error_set(error, "its %lld bytes are over the limit of %zu", (long long)status.st_size, limit_bytes);
        return NULL;
    }
    char *bytes = arena_alloc(arena, (size_t)status.st_size + 1, 1);
    int64_t got = fd_read_at(fd, bytes, (size_t)status.st_size, 0);
    if (got < 0) {
        error_errno(error, errno, "cannot read it");
        return NULL;
    }
    /* Files of /sys are shorter than they claim, but go on claiming it. */
    off_t claimed = status.st_size;
    if (got < claimed && !fstat(fd, &status) && status.st_size != claimed) {
        error_set(error, "it shrank while it was read");
        return NULL;
    }
    bytes[got] = '\0';
    *size = (size_t)got;
    return bytes;
}

char *file_read(struct arena *arena, const char *path, size_t limit_bytes, size_t *size, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        error_errno(error, errno, "cannot open %s", path);
        return NULL;
    }
    char *bytes = read_open_file(arena, fd, limit_bytes, size, error);
    close(fd);
    if (!bytes)
        error_prefix(error, "%s", path);
    return bytes;
}

/* NFS reports a full disk only at the sync or the close. */
bool fd_finish(int fd, bool ok, const char *path, struct error *error)
{
    int failure = !ok || (fsync(fd) && errno != EINVAL) ? errno : 0;
    if (close(fd) && !failure)
        failure = errno;
    return !failure || error_errno(error, failure, "cannot write %s", path);
}

bool file_looks_same(const struct stat *before, const struct stat *now)
{
    return now->st_size == before->st_size && now->st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_errno(error, errno, "cannot create %s", path);
    return fd_finish(fd, fd_write(fd, bytes, size), path, error);
}

bool file_sync(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? error_errno(error, errno, "cannot open %s", path) : fd_finish(fd, true, path, error);
}

static bool copy_content(int source, int target, const char *from, const char *to, struct error *error)
{
    enum { CHUNK = 1 << 20 };
    char *chunk = heap_resize(NULL, CHUNK, 1);
    bool ok = true;
    for (int64_t got = CHUNK, offset = 0; ok && got == CHUNK; offset += got) {
        if ((got = fd_read_at(source, chunk, CHUNK, (uint64_t)offset)) < 0)
            ok = error_errno(error, errno, "cannot read %s", from);
        else if (!fd_write(target, chunk, (size_t)got))
            ok = error_errno(error, errno, "cannot write %s", to);
        else
            ok = interrupt_check(error);
    }
    free(chunk);
    return ok;
}

bool file_copy(const char *from, const char *to, struct error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source < 0)
        return error_errno(error, errno, "cannot open %s", from);
    int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool ok =
        target < 0 ? error_errno(error, errno, "cannot create %s", to) : copy_content(source, target, from, to, error);
    if (target >= 0 && close(target) && ok)
        ok = error_errno(error, errno, "cannot write %s", to);
    close(source);
    return ok;
}

void file_start_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE); /* a failure shows in the sync that follows */
        close(fd);
    }
}

static void remove_folder(void *path)
{
    struct error ignored;
    path_remove(path, &ignored);
}

char *folder_temporary(struct arena *arena, const char *parent, const char *prefix)
{
    char *path = mkdtemp(path_join(arena, parent, arena_printf(arena, "%s-XXXXXX", prefix)));
    if (path)
        arena_defer(arena, remove_folder, path);
    return path;
}
