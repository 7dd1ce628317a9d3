#include "coordinator/launcher.h"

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
#include "base/machine.h"

enum { MOST_FALSE_STARTS = 3, CANNOT_RUN = 127, LAST_WORDS_BYTES = 600 };

struct child {
    char **words;
    int stop_signal;
    pid_t pid; /* 0 if none is running */
    int log_fd;
    bool is_connected, has_connected, is_killed;
    size_t false_starts;
    int64_t since_ns; /* when it last started, lost its connection or was killed */
};

struct launcher {
    struct child *children;
    size_t count;
    const char *const *environment;
    int64_t patience_ns;
};

/* Its own process group keeps the terminal's Ctrl-C from srun, so that the coordinator alone decides. */
static _Noreturn void become_worker(const struct launcher *launcher, const struct child *child, pid_t parent)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (!prctl(PR_SET_PDEATHSIG, child->stop_signal) && getppid() == parent && !setpgid(0, 0) &&
        dup2(nothing, STDIN_FILENO) >= 0 && dup2(child->log_fd, STDOUT_FILENO) >= 0 &&
        dup2(child->log_fd, STDERR_FILENO) >= 0)
        execvpe(child->words[0], child->words, (char *const *)launcher->environment);
    fd_write(STDERR_FILENO, "cannot run ", strlen("cannot run "));
    fd_write(STDERR_FILENO, child->words[0], strlen(child->words[0]));
    _exit(CANNOT_RUN);
}

static void spawn(const struct launcher *launcher, struct child *child)
{
    pid_t parent = getpid();
    child->log_fd = memfd_create("worker's messages", MFD_CLOEXEC);
    child->is_connected = child->has_connected = child->is_killed = false;
    child->since_ns = clock_monotonic_ns();
    if (!(child->pid = fork()))
        become_worker(launcher, child, parent);
    if (child->pid < 0) {
        close(child->log_fd);
        child->pid = 0;
        child->false_starts++;
    }
}

static bool has_ended(struct child *child, int *status, int options)
{
    pid_t found = child->pid ? waitpid(child->pid, status, options) : 0;
    if (found > 0 || (found < 0 && errno == ECHILD))
        child->pid = 0;
    return !child->pid;
}

static void await_all(struct launcher *launcher, int64_t limit_ns)
{
    int64_t start_ns = clock_monotonic_ns(), waited_ns;
    for (size_t i = 0; i < launcher->count; i++)
        while (!has_ended(&launcher->children[i], NULL, WNOHANG) &&
               (waited_ns = clock_monotonic_ns() - start_ns) < limit_ns)
            nanosleep(&(struct timespec){.tv_nsec = 100000 + waited_ns / 16}, NULL);
}

/* Those that are connected were told to leave. The others are signalled at once, and in the end all that remain. */
static void stop(void *resource)
{
    struct launcher *launcher = resource;
    for (struct child *child = launcher->children; child < launcher->children + launcher->count; child++)
        if (child->pid)
            close(child->log_fd);
    for (int64_t pass = 0; pass < 3; pass++) {
        for (struct child *child = launcher->children; child < launcher->children + launcher->count; child++)
            if (child->pid && (pass || !child->is_connected))
                kill(child->pid, pass == 2 ? SIGKILL : child->stop_signal);
        await_all(launcher, (int64_t)2000000000);
    }
}

struct launcher *launcher_start(struct arena *arena, const struct launch *launches, size_t count,
                                const char *const *environment, int64_t patience_ns)
{
    struct launcher *launcher = ARENA_NEW(arena, struct launcher);
    *launcher = (struct launcher){ARENA_ZEROS(arena, struct child, count), count, environment, patience_ns};
    arena_defer(arena, stop, launcher);
    for (size_t i = 0; i < count; i++) {
        struct child *child = &launcher->children[i];
        child->words = ARENA_ZEROS(arena, char *, launches[i].word_count + 1);
        memcpy(child->words, launches[i].words, launches[i].word_count * sizeof *child->words);
        child->stop_signal = launches[i].stop_signal;
        spawn(launcher, child);
    }
    return launcher;
}

void launcher_note_connected(struct launcher *launcher, size_t index, bool is_connected)
{
    struct child *child = &launcher->children[index];
    child->is_connected = is_connected;
    child->has_connected |= is_connected;
    child->since_ns = clock_monotonic_ns();
}

void launcher_kill(struct launcher *launcher, size_t index)
{
    struct child *child = &launcher->children[index];
    if (child->pid)
        kill(child->pid, child->is_killed ? SIGKILL : child->stop_signal);
    child->is_killed = true;
    child->since_ns = clock_monotonic_ns();
}

void launcher_retire(struct launcher *launcher, size_t index)
{
    launcher->children[index].false_starts = MOST_FALSE_STARTS;
}

bool launcher_has_given_up(const struct launcher *launcher, size_t index)
{
    return launcher->children[index].false_starts >= MOST_FALSE_STARTS;
}

static const char *last_words(struct arena *arena, int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char *words = arena_zalloc(arena, LAST_WORDS_BYTES + 1, 1);
    int64_t got = fd_read_at(fd, words, LAST_WORDS_BYTES, (uint64_t)MAX_OF(size - LAST_WORDS_BYTES, (off_t)0));
    while (got > 0 && words[got - 1] == '\n')
        words[--got] = '\0';
    for (char *end = words; (end = strchr(end, '\n'));)
        *end = ' ';
    return words;
}

const char *launcher_tend(struct launcher *launcher, size_t index, struct arena *arena)
{
    struct child *child = &launcher->children[index];
    const char *ending = NULL;
    int status = 0;
    if (child->pid && has_ended(child, &status, WNOHANG)) {
        const char *words = last_words(arena, child->log_fd);
        close(child->log_fd);
        ending = arena_printf(arena, WIFSIGNALED(status) ? "was killed by signal %d%s%s" : "exited with %d%s%s",
                              WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status), *words ? ": " : "", words);
        if (launcher_has_given_up(launcher, index))
            return NULL;
        child->false_starts = child->has_connected ? 0 : child->false_starts + 1;
    }
    if (!child->pid && !launcher_has_given_up(launcher, index))
        spawn(launcher, child);
    else if (!child->is_connected && clock_monotonic_ns() - child->since_ns > launcher->patience_ns)
        launcher_kill(launcher, index);
    return ending;
}
