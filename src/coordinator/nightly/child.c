#include "coordinator/nightly/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/machine.h"

enum { CANNOT_RUN = 127, GRACE_S = 10, LONGEST_NAP_NS = 50000000 };

/* SIGTERM and not SIGKILL, because salloc must live to give its nodes back. */
static _Noreturn void become(const char *const *command, int output_fd, int log_fd, pid_t parent)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    signal(SIGTERM, SIG_DFL);
    if (!prctl(PR_SET_PDEATHSIG, SIGTERM) && getppid() == parent && setsid() >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
        dup2(output_fd, STDOUT_FILENO) >= 0 && dup2(log_fd, STDERR_FILENO) >= 0)
        execv("/proc/self/exe", (char *const *)command); /* which stays this version if an upgrade replaces the file */
    _exit(CANNOT_RUN);
}

static bool await(pid_t pid, double limit_s, bool heeds_signals, int *status)
{
    int64_t start_ns = clock_monotonic_ns(), waited_ns;
    while (!waitpid(pid, status, WNOHANG)) {
        if ((double)(waited_ns = clock_monotonic_ns() - start_ns) > limit_s * 1e9 ||
            (heeds_signals && interrupt_pending()))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = MIN_OF(200000 + waited_ns / 16, LONGEST_NAP_NS)}, NULL);
    }
    return true;
}

/* One that is stuck on a dead mount does not even heed SIGKILL, and is left behind. */
static void stop(pid_t pid)
{
    int status;
    kill(pid, SIGTERM);
    if (!await(pid, GRACE_S, false, &status)) {
        kill(-pid, SIGKILL);
        await(pid, GRACE_S, false, &status);
    }
}

static bool supervise(struct arena *arena, pid_t pid, int output_fd, double timeout_s, struct child_result *result,
                      struct error *error)
{
    int status = 0;
    if (!await(pid, timeout_s, true, &status)) {
        stop(pid);
        return interrupt_check(error) && error_set(error, "it was stopped after timeout_minutes (%g)", timeout_s / 60);
    }
    if (!interrupt_check(error))
        return false;
    if (WIFSIGNALED(status))
        return error_set(error, "it was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    size_t size = (size_t)MAX_OF(lseek(output_fd, 0, SEEK_END), 0);
    char *output = arena_zalloc(arena, size + 1, 1);
    fd_read_at(output_fd, output, size, 0);
    *result = (struct child_result){WEXITSTATUS(status), output};
    return true;
}

bool child_run(struct arena *arena, const char *const *words, const char *log_path, double timeout_s,
               struct child_result *result, struct error *error)
{
    const char **command = NULL;
    size_t count = 0;
    ARENA_PUSH(arena, command, count, "msprof-cluster");
    do
        ARENA_PUSH(arena, command, count, *words);
    while (*words++);
    int log_fd = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log_fd < 0)
        return error_errno(error, errno, "cannot write %s", log_path);
    signal(SIGCHLD, SIG_DFL); /* if our starter ignored it, there would be no exit code to wait for */
    int output_fd = memfd_create("outcome", MFD_CLOEXEC);
    pid_t parent = getpid(), pid = output_fd < 0 ? -1 : fork();
    if (!pid)
        become(command, output_fd, log_fd, parent);
    bool ok = pid > 0 ? supervise(arena, pid, output_fd, timeout_s, result, error)
                      : error_errno(error, errno, "cannot start a process");
    if (output_fd >= 0)
        close(output_fd);
    close(log_fd);
    return ok;
}
