/* Handing a notice to a command of the user's. The notice is never a part of what the shell parses. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "output/notify/attempt.h"
#include "output/notify/notice.h"

#define PREFIX "NOTICE_"

enum { JSON_FD = 3, LINE_BYTES = 4096, MOST_TEXT_BYTES = 1 << 20, CANNOT_RUN = 126, NOT_FOUND = 127 };

/* To mail(1), a line that starts with ~ is a command, and a lone full stop ends the message. */
static const char *inert_text(struct arena *arena, const struct notice *notice)
{
    struct buffer inert = {.arena = arena};
    for (const char *line = notice_as_text(arena, notice, &(struct manner){MOST_TEXT_BYTES}); *line;) {
        size_t size = strcspn(line, "\n");
        buffer_printf(&inert, "%s%.*s\n", *line == '~' || *line == '.' ? " " : "", (int)size, line);
        line += size + (line[size] != '\0');
    }
    return buffer_string(&inert);
}

/* A file rather than a pipe, so that the command need not read it. It lies above the descriptors that the child sets.
 */
static int file_of(const char *content)
{
    int fd = memfd_create("notice", MFD_CLOEXEC);
    if (fd < 0)
        return -1;
    int moved = fd_write_at(fd, content, strlen(content), 0) ? fcntl(fd, F_DUPFD_CLOEXEC, JSON_FD + 1) : -1;
    close(fd);
    return moved;
}

static char **environment_for(struct arena *arena, const struct notice *notice)
{
    char **variables = NULL;
    size_t count = 0;
    const char *const own[][2] = {
        {"ID", notice->id}, {"TITLE", notice->title}, {"LINK", notice->link}, {"JSON", "/dev/fd/3"}};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        ARENA_PUSH(arena, variables, count,
                   arena_printf(arena, PREFIX "%s=%s", own[i][0], notice_line(arena, own[i][1], LINE_BYTES)));
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, PREFIX, strlen(PREFIX)) != 0)
            ARENA_PUSH(arena, variables, count, *variable);
    ARENA_PUSH(arena, variables, count, NULL);
    return variables;
}

static pid_t start(const char *command, char **environment, int text_fd, int json_fd)
{
    pid_t pid = fork();
    if (!pid) {
        signal(SIGPIPE, SIG_DFL);
        if (!setpgid(0, 0) && !prctl(PR_SET_PDEATHSIG, SIGKILL) && dup2(text_fd, STDIN_FILENO) >= 0 &&
            dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 && dup2(json_fd, JSON_FD) >= 0)
            execve("/bin/sh", (char *[]){"sh", "-c", (char *)command, NULL}, environment);
        _exit(CANNOT_RUN);
    }
    if (pid > 0)
        setpgid(pid, pid); /* here too, so that the group exists before it may be killed */
    return pid;
}

static struct attempt await(struct arena *arena, pid_t pid, double timeout_s)
{
    int64_t start_ns = clock_monotonic_ns();
    int status = 0;
    pid_t found;
    while (!(found = waitpid(pid, &status, WNOHANG))) {
        int64_t waited_ns = clock_monotonic_ns() - start_ns;
        if (interrupt_pending() || (double)waited_ns > timeout_s * 1e9) {
            kill(-pid, SIGKILL);
            waitpid(pid, NULL, 0);
            return (struct attempt){FATE_MAY_PASS, arena_printf(arena, "the command took over %g seconds", timeout_s)};
        }
        nanosleep(&(struct timespec){.tv_nsec = MIN_OF(200000 + waited_ns / 16, 50000000)}, NULL);
    }
    if (found < 0)
        return (struct attempt){FATE_REFUSED, "the command's exit code was lost"};
    if (WIFSIGNALED(status))
        return (struct attempt){FATE_MAY_PASS, arena_printf(arena, "signal %d ended the command", WTERMSIG(status))};
    int code = WEXITSTATUS(status);
    if (code == CANNOT_RUN || code == NOT_FOUND)
        return (struct attempt){FATE_REFUSED, "the shell cannot find or run the command"};
    return (struct attempt){code ? FATE_MAY_PASS : FATE_DELIVERED,
                            arena_printf(arena, "the command exited with %d", code)};
}

struct attempt hook_attempt(struct arena *arena, const struct channel *channel, const struct notice *notice)
{
    int text_fd = file_of(inert_text(arena, notice)), json_fd = file_of(notice_as_json(arena, notice, time(NULL)));
    pid_t pid =
        text_fd < 0 || json_fd < 0 ? -1 : start(channel->command, environment_for(arena, notice), text_fd, json_fd);
    int failure = errno;
    if (text_fd >= 0)
        close(text_fd);
    if (json_fd >= 0)
        close(json_fd);
    if (pid < 0)
        return (struct attempt){FATE_MAY_PASS, arena_printf(arena, "cannot start the command: %s", strerror(failure))};
    return await(arena, pid, channel->timeout_s);
}
