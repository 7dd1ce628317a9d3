#include "report/pdf.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/quote.h"

enum { TIMEOUT_S = 180, MOST_PDF_BYTES = 1 << 30, LAST_WORDS_BYTES = 300 };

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

static pid_t start(struct arena *arena, const char *browser, const char *folder, const char *language, int log_fd)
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
                           arena_printf(arena, "file://%s/report.html#print-%s", url_quote(arena, folder), language),
                           geteuid() ? NULL : "--no-sandbox", /* it refuses to start as root otherwise */
                           NULL};
    return process_start(&(struct process_plan){words, NULL, log_fd, log_fd, SIGKILL});
}

/* Its helpers are in its process group, and are ended with it. */
static bool await(pid_t pid, struct error *error)
{
    bool has_ended = process_await(pid, TIMEOUT_S, true);
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL); /* it may not have its group yet */
    waitpid(pid, NULL, 0);
    return interrupt_check(error) && (has_ended || error_set(error, "it did not finish in %d s", TIMEOUT_S));
}

static bool take_pdf(const char *folder, int log_fd, struct buffer *pdf, struct error *error)
{
    const size_t tail = 16;
    struct arena *arena = pdf->arena;
    pdf->bytes = file_read(arena, path_join(arena, folder, "report.pdf"), MOST_PDF_BYTES, &pdf->size, error);
    if (pdf->bytes && pdf->size >= tail && memmem(pdf->bytes + pdf->size - tail, tail, "%%EOF", 5))
        return true;
    const char *words = process_last_words(arena, log_fd, LAST_WORDS_BYTES);
    return error_set(error, "it wrote no whole PDF%s%s", *words ? ", and said: " : "", utf8_clean(arena, words, true));
}

static bool print_in(const char *folder, const char *browser, const struct buffer *html, const char *language,
                     struct buffer *pdf, struct error *error)
{
    struct arena *arena = pdf->arena;
    if (!file_write(path_join(arena, folder, "report.html"), html->bytes, html->size, error))
        return false;
    int log_fd = open(path_join(arena, folder, "log"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    pid_t pid = log_fd < 0 ? -1 : start(arena, browser, folder, language, log_fd);
    bool ok = pid < 0 ? error_errno(error, errno, "it cannot be run")
                      : await(pid, error) && take_pdf(folder, log_fd, pdf, error);
    if (log_fd >= 0)
        close(log_fd);
    return ok;
}

bool pdf_print(const char *browser, const struct buffer *html, const char *language, const char *scratch_folder,
               struct buffer *pdf, struct error *error)
{
    const char *folder = folder_temporary(pdf->arena, scratch_folder, "msprof-cluster-pdf");
    const char *absolute = folder ? path_resolve(pdf->arena, folder) : NULL;
    if (!absolute)
        return error_errno(error, errno, "cannot make a folder in %s", scratch_folder);
    return print_in(absolute, browser, html, language, pdf, error) || error_prefix(error, "%s", browser);
}
