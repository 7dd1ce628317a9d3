#include "coordinator/nightly/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/process.h"

enum { GRACE_S = 10, LAST_WORDS_BYTES = 500 };

/* One that is stuck on a dead mount does not even heed SIGKILL, and is left behind. */
static void stop(pid_t pid)
{
    kill(pid, SIGTERM);
    if (!process_await(pid, GRACE_S, false)) {
        kill(-pid, SIGKILL);
        process_await(pid, GRACE_S, false);
    }
    waitpid(pid, NULL, WNOHANG);
}

static bool supervise(struct arena *arena, pid_t pid, const struct process_plan *plan, double timeout_s,
                      struct child_result *result, struct error *error)
{
    int status = 0;
    if (!process_await(pid, timeout_s, true)) {
        stop(pid);
        return interrupt_check(error) && error_set(error, "it was stopped after timeout_minutes (%g)", timeout_s / 60);
    }
    waitpid(pid, &status, 0);
    if (!interrupt_check(error))
        return false;
    if (WIFSIGNALED(status))
        return error_set(error, "it was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    size_t size = (size_t)MAX_OF(lseek(plan->output_fd, 0, SEEK_END), 0);
    *result = (struct child_result){WEXITSTATUS(status), process_log_tail(arena, plan->output_fd, size),
                                    process_last_words(arena, plan->log_fd, LAST_WORDS_BYTES)};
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
    int log_fd = open(log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log_fd < 0)
        return error_errno(error, errno, "cannot write %s", log_path);
    int output_fd = memfd_create("outcome", MFD_CLOEXEC);
    /* SIGTERM and not SIGKILL, because salloc must live to give its nodes back. The link in /proc stays this version if
     * an upgrade replaces the file. */
    struct process_plan plan = {command, NULL, output_fd, log_fd, SIGTERM, "/proc/self/exe", .has_own_session = true};
    pid_t pid = output_fd < 0 ? -1 : process_start(&plan);
    bool ok = pid > 0 ? supervise(arena, pid, &plan, timeout_s, result, error)
                      : error_errno(error, errno, "cannot start a process");
    if (output_fd >= 0)
        close(output_fd);
    close(log_fd);
    return ok;
}
