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

/* What a commit has changed so far. The files that it replaced or removed are kept in the vacated staging folder. */
struct changes {
    struct arena *arena;
    const char *keep; /* NULL when finishing another run's commit, which can only go forward */
    struct change {
        const char *target, *kept; /* NULL if there was nothing */
    } * items;
    size_t count;
};

/* A file that is about to be replaced gets a second name, where the file system can, so that it is never absent. */
static bool keep_old(struct changes *changes, const char *target, bool is_replaced, struct error *error)
{
    struct stat status;
    const char *kept = NULL;
    if (!changes->keep)
        return true;
    if (!lstat(target, &status)) {
        kept = arena_printf(changes->arena, "%s/%zu", changes->keep, changes->count);
        if (S_ISDIR(status.st_mode))
            return error_errno(error, EISDIR, "cannot replace %s", target);
        if (!folder_create(changes->keep, error))
            return false;
        if ((!is_replaced || link(target, kept)) && rename(target, kept))
            return error_errno(error, errno, "cannot replace %s", target);
    }
    ARENA_PUSH(changes->arena, changes->items, changes->count, ((struct change){target, kept}));
    return true;
}

/* The commit is withdrawn first, or the next run would finish it. If even that fails, it stands. */
static void undo(const struct staging *staging, const struct changes *changes, struct error *error)
{
    struct error ignored;
    const char *withdrawn = changes->keep;
    if (path_exists(withdrawn))
        withdrawn = path_join(staging->arena, withdrawn, "withdrawn");
    if (rename(staging->committed, withdrawn)) {
        error_prefix(error, "some results are still in %s, from where the next run moves them", staging->committed);
        return;
    }
    for (size_t i = changes->count; i-- > 0;) {
        const struct change *change = &changes->items[i];
        if (change->kept ? rename(change->kept, change->target) != 0 : !path_remove(change->target, &ignored))
            error_prefix(error, "%s could not be put back as it was", change->target);
    }
}

static bool move_contents(struct changes *changes, const char *from, const char *to, struct error *error)
{
    struct arena *arena = changes->arena;
    struct folder_entry *entries;
    size_t count;
    if (!folder_list(arena, from, &entries, &count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *source = path_join(arena, from, entries[i].name), *target = path_join(arena, to, entries[i].name);
        if (entries[i].is_folder && path_exists(target)) {
            if (!move_contents(changes, source, target, error))
                return false;
        } else if (!keep_old(changes, target, true, error)) {
            return false;
        } else if (rename(source, target)) {
            return error_errno(error, errno, "cannot move %s into place", target);
        }
    }
    rmdir(from); /* the results are in place whether or not this works, and the next run tries again */
    return true;
}

static bool stays_inside(const char *name)
{
    return *name && *name != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../");
}

static bool finish_commit(const struct staging *staging, struct changes *changes, struct error *error)
{
    enum { LONGEST_LIST = 1 << 30 };
    struct arena *arena = staging->arena;
    const char *list = path_join(arena, staging->committed, REMOVALS);
    size_t size = 0;
    const char *names = path_exists(list) ? file_read(arena, list, LONGEST_LIST, &size, error) : "";
    if (!names)
        return false;
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        const char *target = path_join(arena, staging->folder, name);
        if (!stays_inside(name))
            continue;
        if (!keep_old(changes, target, false, error))
            return false;
        if (!changes->keep && unlink(target) && errno != ENOENT)
            return error_errno(error, errno, "cannot remove %s", target);
    }
    return (!size || path_remove(list, error)) && move_contents(changes, staging->committed, staging->folder, error);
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
    if (take_lock(staging, error) &&
        (!path_exists(staging->committed) || finish_commit(staging, &(struct changes){arena}, error)) &&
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
    struct changes changes = {staging->arena, staging->staged};
    if (finish_commit(staging, &changes, error))
        return true;
    undo(staging, &changes, error);
    return false;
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
