/* Preloaded into `nightly` by its tests, and not into its children.
 *
 *   SHIM_KILL_AT=N       SIGKILL comes just before the Nth call that changes a file or starts or reaps a child
 *   SHIM_COUNT=FILE      gets the number of those calls, at exit
 *   SHIM_LOCKS=none      byte-range locks fail, as on Lustre without the flock option
 *   SHIM_LOCKS=local     they always succeed, as they do between hosts on NFS with nolock
 *   SHIM_BOOT_ID=FILE    stands for the kernel's boot id, so that this seems another host */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static long calls, kill_at;

__attribute__((constructor)) static void start(void)
{
    kill_at = getenv("SHIM_KILL_AT") ? strtol(getenv("SHIM_KILL_AT"), NULL, 10) : 0;
    unsetenv("LD_PRELOAD");
}

__attribute__((destructor)) static void finish(void)
{
    FILE *file = getenv("SHIM_COUNT") ? fopen(getenv("SHIM_COUNT"), "w") : NULL;
    if (file) {
        fprintf(file, "%ld", calls);
        fclose(file);
    }
}

static void count(void)
{
    if (++calls == kill_at)
        raise(SIGKILL);
}

// clang-format off
#define COUNTED(type, name, parameters, arguments) type name parameters { count(); return NEXT(name) arguments; }
COUNTED(int, rename, (const char *old, const char *new), (old, new))
COUNTED(int, symlink, (const char *from, const char *to), (from, to))
COUNTED(int, unlink, (const char *name), (name))
COUNTED(int, remove, (const char *filename), (filename))
COUNTED(int, rmdir, (const char *path), (path))
COUNTED(int, mkdir, (const char *path, mode_t mode), (path, mode))
COUNTED(int, fsync, (int fd), (fd))
COUNTED(int, fdatasync, (int fildes), (fildes))
// clang-format on

/* So that the child is well under way, or has finished, when its parent dies. */
pid_t fork(void)
{
    pid_t child = NEXT(fork)();
    for (useconds_t wait_us = 0; child > 0 && wait_us <= 60000; wait_us += 20000) {
        if (calls + 1 == kill_at)
            usleep(wait_us);
        count();
    }
    return child;
}

static int control(int fd, int command, void *argument)
{
    const char *locks = getenv("SHIM_LOCKS");
    if (!locks || (command != F_SETLK && command != F_GETLK))
        return NEXT(fcntl)(fd, command, argument);
    errno = ENOSYS;
    return strcmp(locks, "none") ? command == F_GETLK ? NEXT(fcntl)(fd, command, argument) : 0 : -1;
}

#define CONTROL(name)                               \
    int name(int fd, int cmd, ...)                  \
    {                                               \
        va_list arguments;                          \
        va_start(arguments, cmd);                   \
        void *argument = va_arg(arguments, void *); \
        va_end(arguments);                          \
        return control(fd, cmd, argument);          \
    }
CONTROL(fcntl)
CONTROL(fcntl64)

int open(const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    mode_t mode = oflag & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return NEXT(open)(getenv("SHIM_BOOT_ID") && strstr(file, "/boot_id") ? getenv("SHIM_BOOT_ID") : file, oflag, mode);
}
