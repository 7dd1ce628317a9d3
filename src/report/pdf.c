#include "report/pdf.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/quote.h"

enum { TIMEOUT_S = 180, POLLS_A_SECOND = 50, MOST_PDF_BYTES = 1 << 30, MOST_LOG_BYTES = 16 << 20 };

static const char *on_path(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) ? NULL : name;
    const char *path = getenv("PATH");
    char *rest = arena_strdup(arena, path ? path : "");
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder && !access(path_join(arena, folder, name), X_OK))
            return path_join(arena, folder, name);
    return NULL;
}

const char *pdf_find_browser(struct arena *arena)
{
    static const char *const NAMES[] = {"chromium", "chromium-browser", "google-chrome", "microsoft-edge"};
    const char *named = getenv(BROWSER_VARIABLE), *found = NULL;
    if (named && *named)
        return on_path(arena, named);
    for (size_t i = 0; i < COUNT_OF(NAMES) && !found; i++)
        found = on_path(arena, NAMES[i]);
    return found;
}

static const char *file_url(struct arena *arena, const char *path)
{
    struct buffer url = {.arena = arena};
    buffer_puts(&url, "file://");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_printf(&url, isalnum(*at) || strchr("/._-", *at) ? "%c" : "%%%02X", *at);
    return buffer_string(&url);
}

/* In a process group of its own, so that its helpers can be ended with it. Returns 0 or an error number. */
static int start(struct arena *arena, const char *browser, const char *folder, const char *language, pid_t *pid)
{
    const char *words[] = {browser,
                           "--headless",
                           "--disable-gpu",
                           "--disable-dev-shm-usage",
                           "--no-first-run",
                           "--disable-background-networking",
                           "--disable-component-update",
                           "--disable-sync",
                           "--disable-quic",
                           "--no-pdf-header-footer",
                           "--print-to-pdf-no-header", /* its name before version 111 */
                           arena_printf(arena, "--user-data-dir=%s/profile", folder),
                           arena_printf(arena, "--print-to-pdf=%s/report.pdf", folder),
                           arena_printf(arena, "%s/report.html#print-%s", file_url(arena, folder), language),
                           geteuid() ? NULL : "--no-sandbox", /* it refuses to start as root otherwise */
                           NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path_join(arena, folder, "log"), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawn(pid, browser, &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* It is reaped only after its group has been killed, so that the group's number cannot be another's by then. */
static bool await(pid_t pid, struct error *error)
{
    siginfo_t ended = {0};
    for (int polls = 0; polls < TIMEOUT_S * POLLS_A_SECOND && !interrupt_pending(); polls++) {
        if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / POLLS_A_SECOND}, NULL);
    }
    kill(-pid, SIGKILL);
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR) {
    }
    return interrupt_check(error) && (ended.si_pid || error_set(error, "it did not finish in %d s", TIMEOUT_S));
}

static const char *last_words(struct arena *arena, const char *folder)
{
    size_t size = 0;
    char *log = file_read(arena, path_join(arena, folder, "log"), MOST_LOG_BYTES, &size, &(struct error){0});
    while (log && size && log[size - 1] == '\n')
        log[--size] = 0;
    if (!log || !size)
        return "";
    const char *line = strrchr(log, '\n');
    return arena_printf(arena, ", and said: %.300s", utf8_clean(arena, line ? line + 1 : log, true));
}

static bool print_in(const char *folder, const char *browser, const struct buffer *html, const char *language,
                     struct buffer *pdf, struct error *error)
{
    struct arena *arena = pdf->arena;
    pid_t pid;
    if (!file_write(path_join(arena, folder, "report.html"), html->bytes, html->size, error))
        return false;
    int failure = start(arena, browser, folder, language, &pid);
    if (failure)
        return error_errno(error, failure, "it cannot be run");
    if (!await(pid, error))
        return false;
    pdf->bytes = file_read(arena, path_join(arena, folder, "report.pdf"), MOST_PDF_BYTES, &pdf->size, error);
    const size_t tail = 16;
    if (!pdf->bytes || pdf->size < tail || !memmem(pdf->bytes + pdf->size - tail, tail, "%%EOF", 5))
        return error_set(error, "it wrote no whole PDF%s", last_words(arena, folder));
    return true;
}

bool pdf_print(const char *browser, const struct buffer *html, const char *language, const char *scratch_folder,
               struct buffer *pdf, struct error *error)
{
    char *folder = path_join(pdf->arena, scratch_folder, "msprof-cluster-pdf-XXXXXX");
    if (!mkdtemp(folder))
        return error_errno(error, errno, "cannot make a folder in %s", scratch_folder);
    const char *absolute = path_resolve(pdf->arena, folder);
    bool ok = print_in(absolute ? absolute : folder, browser, html, language, pdf, error);
    path_remove(folder, &(struct error){0});
    return ok || error_prefix(error, "%s", browser);
}
