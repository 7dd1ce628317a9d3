#include "output/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/interrupt.h"

#define REMOVALS ".remove"

struct staging {
    struct arena *arena;
    const char *folder, *lock_path, *staged, *committed;
    const char *existing; /* the nearest of the folder and its ancestors that was there before */
    int lock;
    struct buffer removals; /* names, each with its NUL */
};

static const char *nearest_existing(struct arena *arena, const char *path)
{
    while (!path_exists(path) && strchr(path, '/') && strcmp(path, "/") != 0)
        path = path_parent(arena, path);
    return path;
}

bool staging_check(struct arena *arena, const char *folder, struct error *error)
{
    const char *existing = nearest_existing(arena, folder);
    if (access(path_join(arena, existing, "."), W_OK | X_OK))
        return error_errno(error, errno, "cannot write results to %s (choose another place with -o)", existing);
    return true;
}

static bool is_still_linked(int fd, const char *path)
{
    struct stat held, named;
    return !fstat(fd, &held) && !stat(path, &named) && held.st_ino == named.st_ino;
}

/* A byte-range lock, since those work on NFS. Its holder deletes the file, so a waiter checks that it is still there.
 */
static bool take_lock(struct staging *staging, struct error *error)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    while (interrupt_check(error) && folder_create(staging->folder, error)) {
        int fd = open(staging->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (fd < 0 && errno != ENOENT)
            return error_errno(error, errno, "cannot write results to %s", staging->folder);
        if (fd < 0)
            continue;
        int failure = fcntl(fd, F_OFD_SETLK, &lock) ? errno : 0;
        bool is_busy = failure == EAGAIN || failure == EACCES;
        if (failure && !is_busy) { /* Lustre may be mounted without locks: at least keep out of others' way */
            staging->staged = arena_printf(staging->arena, "%s-%lx-%d", staging->staged, gethostid(), getpid());
            staging->committed = arena_printf(staging->arena, "%s-commit", staging->staged);
        }
        if (!is_busy && (failure || is_still_linked(fd, staging->lock_path))) {
            staging->lock = fd;
            return true;
        }
        close(fd);
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    return false;
}

static bool move_contents(struct arena *arena, const char *from, const char *to, struct error *error)
{
    struct folder_entry *entries;
    size_t count;
    if (!folder_list(arena, from, &entries, &count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *source = path_join(arena, from, entries[i].name), *target = path_join(arena, to, entries[i].name);
        if (entries[i].is_folder && path_exists(target)) {
            if (!move_contents(arena, source, target, error))
                return false;
        } else if (rename(source, target)) {
            return error_errno(error, errno, "cannot move %s into place", target);
        }
    }
    return !rmdir(from) || error_errno(error, errno, "cannot remove %s", from);
}

static bool stays_inside(const char *name)
{
    return *name && *name != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../");
}

static bool finish_commit(const struct staging *staging, struct error *error)
{
    enum { LONGEST_LIST = 1 << 30 };
    struct arena *arena = staging->arena;
    const char *list = path_join(arena, staging->committed, REMOVALS);
    size_t size = 0;
    const char *names = path_exists(list) ? file_read(arena, list, LONGEST_LIST, &size, error) : "";
    if (!names)
        return false;
    for (const char *name = names; name < names + size; name += strlen(name) + 1)
        if (stays_inside(name) && unlink(path_join(arena, staging->folder, name)) && errno != ENOENT)
            return error_errno(error, errno, "cannot remove %s/%s", staging->folder, name);
    return (!size || path_remove(list, error)) && move_contents(arena, staging->committed, staging->folder, error);
}

struct staging *staging_begin(struct arena *arena, const char *folder, struct error *error)
{
    struct staging *staging = ARENA_NEW(arena, struct staging);
    *staging = (struct staging){.arena = arena,
                                .folder = folder,
                                .lock_path = path_join(arena, folder, ".lock"),
                                .staged = path_join(arena, folder, ".staging"),
                                .committed = path_join(arena, folder, ".commit"),
                                .existing = nearest_existing(arena, folder),
                                .lock = -1,
                                .removals = {.arena = arena}};
    if (take_lock(staging, error) && (!path_exists(staging->committed) || finish_commit(staging, error)) &&
        path_remove(staging->staged, error) && folder_create(staging->staged, error))
        return staging;
    staging_end(staging);
    return NULL;
}

const char *staging_path(struct staging *staging, const char *name, struct error *error)
{
    const char *path = path_join(staging->arena, staging->staged, name);
    const char *target = path_join(staging->arena, staging->folder, name);
    if (!stays_inside(name)) {
        error_set(error, "the result %s would lie outside the output folder", name);
        return NULL;
    }
    /* What would stop a move must be found now, while nothing has changed. */
    struct stat status;
    if (!stat(target, &status) && S_ISDIR(status.st_mode)) {
        error_errno(error, EISDIR, "cannot write %s", target);
        return NULL;
    }
    bool ok = !strchr(name, '/') || (staging_check(staging->arena, path_parent(staging->arena, target), error) &&
                                     folder_create(path_parent(staging->arena, path), error));
    return ok ? path : NULL;
}

void staging_remove(struct staging *staging, const char *name)
{
    buffer_append(&staging->removals, name, strlen(name) + 1);
}

bool staging_commit(struct staging *staging, struct error *error)
{
    if (staging->removals.size && !file_write(path_join(staging->arena, staging->staged, REMOVALS),
                                              staging->removals.bytes, staging->removals.size, error))
        return false;
    if (!interrupt_check(error))
        return false;
    if (rename(staging->staged, staging->committed))
        return error_errno(error, errno, "cannot commit the results in %s", staging->folder);
    return finish_commit(staging, error);
}

void staging_end(struct staging *staging)
{
    struct error ignored;
    if (staging->lock >= 0) {
        path_remove(staging->staged, &ignored);
        unlink(staging->lock_path);
        close(staging->lock);
    }
    /* Folders that we made, and that stayed empty. */
    for (const char *folder = staging->folder; strcmp(folder, staging->existing) != 0 && !rmdir(folder);)
        folder = path_parent(staging->arena, folder);
}
