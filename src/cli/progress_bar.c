#include "cli/progress_bar.h"

#include "base/machine.h"
#include "cli/terminal.h"

enum { WIDTH = 30, REDRAW_NS = 100000000 };

struct bar {
    struct progress progress;
    int64_t started_ns, drawn_ns;
    bool is_shown;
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

struct progress *progress_bar_create(struct arena *arena)
{
    if (!terminal_is_interactive(stderr))
        return NULL;
    struct bar *bar = ARENA_NEW(arena, struct bar);
    bar->progress.report = report;
    return &bar->progress;
}
