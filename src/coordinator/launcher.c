#include "coordinator/launcher.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/process.h"

enum { MOST_FALSE_STARTS = 3, LAST_WORDS_BYTES = 600 };

struct child {
    const char **words;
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

static void spawn(const struct launcher *launcher, struct child *child)
{
    child->log_fd = memfd_create("worker's messages", MFD_CLOEXEC);
    child->is_connected = child->has_connected = child->is_killed = false;
    child->since_ns = clock_monotonic_ns();
    child->pid = process_start(
        &(struct process_plan){child->words, launcher->environment, child->log_fd, child->log_fd, child->stop_signal});
    if (child->pid < 0) {
        close(child->log_fd);
        child->pid = 0;
        child->false_starts++;
    }
}

static bool has_ended(struct child *child, int *status)
{
    pid_t found = child->pid ? waitpid(child->pid, status, WNOHANG) : 0;
    if (found > 0 || (found < 0 && errno == ECHILD))
        child->pid = 0;
    return !child->pid;
}

static void await_all(struct launcher *launcher, double limit_s)
{
    int64_t start_ns = clock_monotonic_ns();
    for (struct child *child = launcher->children; child < launcher->children + launcher->count; child++)
        if (child->pid && process_await(child->pid, limit_s - (double)(clock_monotonic_ns() - start_ns) / 1e9, false))
            has_ended(child, NULL);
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
        await_all(launcher, 2);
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
        child->words = ARENA_ZEROS(arena, const char *, launches[i].word_count + 1);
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

const char *launcher_tend(struct launcher *launcher, size_t index, struct arena *arena)
{
    struct child *child = &launcher->children[index];
    const char *ending = NULL;
    int status = 0;
    if (child->pid && has_ended(child, &status)) {
        const char *words = process_last_words(arena, child->log_fd, LAST_WORDS_BYTES);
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
