#include "base/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/machine.h"

/* The parent may have threads, so only calls that are safe in a signal handler may be made here. A group of its own
 * keeps the terminal's Ctrl-C from the child, so that the parent alone decides. */
static _Noreturn void become(const struct process_plan *plan, pid_t parent)
{
    enum { CANNOT_RUN = 127 };
    const char *program = plan->program ? plan->program : plan->words[0];
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    signal(plan->death_signal, SIG_DFL);
    if (!prctl(PR_SET_PDEATHSIG, plan->death_signal) && getppid() == parent &&
        (plan->has_own_session ? setsid() : setpgid(0, 0)) >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
        dup2(plan->output_fd < 0 ? nothing : plan->output_fd, STDOUT_FILENO) >= 0 &&
        dup2(plan->log_fd, STDERR_FILENO) >= 0)
        execvpe(program, (char *const *)plan->words, plan->environment ? (char *const *)plan->environment : environ);
    fd_write(plan->log_fd, "cannot run ", strlen("cannot run "));
    fd_write(plan->log_fd, program, strlen(program));
    _exit(CANNOT_RUN);
}

pid_t process_start(const struct process_plan *plan)
{
    pid_t parent = getpid(), pid = fork();
    if (!pid)
        become(plan, parent);
    return pid;
}

bool process_await(pid_t pid, double limit_s, bool heeds_signals)
{
    enum { SHORTEST_NAP_NS = 100000, LONGEST_NAP_NS = 50000000 };
    int64_t start_ns = clock_monotonic_ns();
    for (siginfo_t ended = {0}; !waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) && !ended.si_pid;) {
        int64_t waited_ns = clock_monotonic_ns() - start_ns;
        if ((double)waited_ns >= limit_s * 1e9 || (heeds_signals && interrupt_pending()))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = MIN_OF(SHORTEST_NAP_NS + waited_ns / 16, LONGEST_NAP_NS)}, NULL);
    }
    return true;
}

char *process_log_tail(struct arena *arena, int log_fd, size_t most_bytes)
{
    char *tail = arena_zalloc(arena, most_bytes + 1, 1);
    off_t size = lseek(log_fd, 0, SEEK_END), start = MAX_OF(size - (off_t)most_bytes, (off_t)0);
    fd_read_at(log_fd, tail, most_bytes, (uint64_t)start);
    char *line_end = start ? strchr(tail, '\n') : NULL;
    return line_end && line_end[strspn(line_end, "\n")] ? line_end + 1 : tail;
}

const char *process_last_words(struct arena *arena, int log_fd, size_t most_bytes)
{
    char *words = process_log_tail(arena, log_fd, most_bytes);
    for (char *end = strchr(words, '\0'); end > words && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    for (char *line_end = words; (line_end = strchr(line_end, '\n'));)
        *line_end = ' ';
    return words;
}

const char *process_own_program(struct arena *arena, struct error *error)
{
    const char *path = path_resolve(arena, "/proc/self/exe");
    if (!path)
        error_errno(error, errno, "cannot find this program's own file");
    return path;
}
