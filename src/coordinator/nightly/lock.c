#include "coordinator/nightly/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

enum { BEAT_MS = 20000, TOKEN_BYTES = 512 };

struct folder_lock {
    const char *folder, *lease_path;
    const char *kernel; /* the boot's id: all that share it see each other's byte-range locks */
    const char *token;  /* "process 12 on HOST;KERNEL;NONCE" */
    int fd, stop_fd;
    bool has_range_lock, is_beating;
    pthread_t heart;
};

static bool read_lease(const struct folder_lock *lock, char token[TOKEN_BYTES])
{
    ssize_t size = readlink(lock->lease_path, token, TOKEN_BYTES - 1);
    token[MAX_OF(size, 0)] = '\0';
    return size >= 0;
}

static bool is_ours(const struct folder_lock *lock)
{
    char token[TOKEN_BYTES];
    return read_lease(lock, token) && !strcmp(token, lock->token);
}

bool lock_is_held(const struct folder_lock *lock, struct error *error)
{
    return is_ours(lock) || error_set(error, "another run has taken over %s, so this one stops", lock->folder);
}

static void *beat(void *context)
{
    const struct folder_lock *lock = context;
    while (poll(&(struct pollfd){lock->stop_fd, POLLIN}, 1, BEAT_MS) <= 0)
        if (is_ours(lock))
            utimensat(AT_FDCWD, lock->lease_path, NULL, AT_SYMLINK_NOFOLLOW);
    return NULL;
}

static void release(void *resource)
{
    struct folder_lock *lock = resource;
    if (lock->is_beating && !eventfd_write(lock->stop_fd, 1))
        pthread_join(lock->heart, NULL);
    if (is_ours(lock))
        unlink(lock->lease_path);
    if (lock->stop_fd >= 0)
        close(lock->stop_fd);
    close(lock->fd);
}

static void identify(struct arena *arena, struct folder_lock *lock)
{
    char host[HOST_NAME_MAX + 1] = "", boot[64] = "";
    gethostname(host, HOST_NAME_MAX);
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fd_read_at(fd, boot, sizeof boot - 1, 0);
        close(fd);
    }
    boot[strcspn(boot, "\n")] = '\0';
    lock->kernel = arena_printf(arena, ";%s;", *boot ? boot : host);
    lock->token = arena_printf(arena, "process %d on %s%s%llx", getpid(), host, lock->kernel,
                               (unsigned long long)clock_monotonic_ns());
}

/* The age is by the file server's clock, which the hosts' need not agree with. */
static bool is_abandoned(const struct folder_lock *lock, const char *token)
{
    struct stat lease, now;
    if (lock->has_range_lock && strstr(token, lock->kernel))
        return true;
    return !futimens(lock->fd, NULL) && !fstat(lock->fd, &now) && !lstat(lock->lease_path, &lease) &&
           now.st_mtime - lease.st_mtime > LEASE_S;
}

static bool refuse(const struct folder_lock *lock, struct error *error)
{
    char token[TOKEN_BYTES];
    read_lease(lock, token);
    return error_set(error, "another run (%.*s) is at work in %s, so this one does nothing",
                     *token ? (int)strcspn(token, ";") : INT_MAX, *token ? token : "just starting", lock->folder);
}

/* Two hosts that both find a lease abandoned may both get here. The first then fails lock_is_held. */
static bool take_lease(struct folder_lock *lock, struct error *error)
{
    char token[TOKEN_BYTES];
    if (read_lease(lock, token) && is_abandoned(lock, token))
        unlink(lock->lease_path);
    int failure = symlink(lock->token, lock->lease_path) ? errno : 0;
    if (is_ours(lock)) /* NFS may report the failure of a repeated request that succeeded */
        return true;
    return !failure || failure == EEXIST ? refuse(lock, error)
                                         : error_errno(error, failure, "cannot create %s", lock->lease_path);
}

struct folder_lock *lock_take(struct arena *arena, const char *folder, struct error *error)
{
    if (!folder_create(folder, error))
        return NULL;
    struct folder_lock *lock = ARENA_NEW(arena, struct folder_lock);
    *lock = (struct folder_lock){folder, path_join(arena, folder, ".nightly-lease"), .stop_fd = -1};
    identify(arena, lock);
    if ((lock->fd = open(path_join(arena, folder, ".nightly-lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0) {
        error_errno(error, errno, "cannot write to %s", folder);
        return NULL;
    }
    arena_defer(arena, release, lock);
    /* This kind belongs to the process, so a child that is between fork and exec when we are killed does not hold it.
     */
    lock->has_range_lock = !fcntl(lock->fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
    bool is_busy = !lock->has_range_lock && (errno == EAGAIN || errno == EACCES);
    if (is_busy ? !refuse(lock, error) : !take_lease(lock, error))
        return NULL;
    int failure =
        (lock->stop_fd = eventfd(0, EFD_CLOEXEC)) < 0 ? errno : pthread_create(&lock->heart, NULL, beat, lock);
    lock->is_beating =
        !failure ||
        error_errno(error, failure,
                    "cannot start the thread that keeps the lock of %s (out of memory, or of processes?)", folder);
    return lock->is_beating ? lock : NULL;
}
