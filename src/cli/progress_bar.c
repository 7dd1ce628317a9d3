#include "cli/progress_bar.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/machine.h"
#include "cli/terminal.h"

enum { WIDTH = 30, REDRAW_NS = 100000000 };

struct bar {
    struct progress progress;
    int64_t started_ns, drawn_ns;
    bool is_shown;
    const char *record_file;
    uint64_t wave;
};

void progress_bar_erase(struct progress *progress)
{
    struct bar *bar = (struct bar *)progress;
    if (bar && bar->is_shown) {
        fputs("\r\033[K", stderr);
        bar->is_shown = false;
    }
}

static void report(struct progress *progress, size_t done, size_t total, double work_done)
{
    struct bar *bar = (struct bar *)progress;
    int64_t now_ns = clock_monotonic_ns();
    if (done == total) {
        progress_bar_erase(progress);
        return;
    }
    if (!done)
        bar->started_ns = now_ns;
    else if (done > 1 && now_ns - bar->drawn_ns < REDRAW_NS)
        return;
    char filled[WIDTH + 1] = "", eta[32] = "--:--";
    memset(filled, '#', (size_t)(MIN_OF(work_done, 1) * WIDTH));
    if (work_done > 0) {
        long long left_s = llround((double)(now_ns - bar->started_ns) * (1 - work_done) / work_done / 1e9);
        snprintf(eta, sizeof eta, "%lld:%02lld", left_s / 60, left_s % 60);
    }
    fprintf(stderr, "\r[%-*s] %zu/%zu ranks  ETA %s\033[K", WIDTH, filled, done, total, eta);
    bar->drawn_ns = now_ns;
    bar->is_shown = true;
}

static void keep_record(struct progress *progress, size_t done, size_t total, double work_done)
{
    (void)work_done;
    struct bar *bar = (struct bar *)progress;
    int64_t now_ns = clock_monotonic_ns();
    if (!total || (done && done < total && now_ns - bar->drawn_ns < REDRAW_NS))
        return;
    bar->wave += !done;
    bar->drawn_ns = now_ns;
    int fd = open(bar->record_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0) {
        fd_write_at(fd, &(struct progress_record){bar->wave, done, total}, sizeof(struct progress_record), 0);
        close(fd);
    }
}

void progress_record_read(const char *path, struct progress_record *record)
{
    struct progress_record found;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (fd_read_at(fd, &found, sizeof found, 0) == sizeof found && found.done <= found.total)
        *record = found;
    close(fd);
}

struct progress *progress_bar_create(struct arena *arena)
{
    const char *record_file = getenv(PROGRESS_VARIABLE);
    if (!record_file && !terminal_is_interactive(stderr))
        return NULL;
    struct bar *bar = ARENA_NEW(arena, struct bar);
    *bar = (struct bar){{record_file ? keep_record : report}, .record_file = record_file};
    return &bar->progress;
}
