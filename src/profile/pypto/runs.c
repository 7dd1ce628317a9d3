#include "profile/pypto/runs.h"

#include <stdlib.h>
#include <string.h>

static int compare_oldest_first(const void *first, const void *second)
{
    const struct location *a = first, *b = second;
    return a->stamp != b->stamp ? (a->stamp > b->stamp) - (a->stamp < b->stamp) : strverscmp(a->path, b->path);
}

/* A run's own folder stands for that run alone. */
static void keep_run_at_root(struct arena *arena, struct search *search)
{
    for (size_t i = 0; search->run_count > 1 && i < search->run_count; i++) {
        if (!strcmp(search->runs[i].path, search->root)) {
            ARENA_PUSH(arena, search->notes, search->note_count,
                       arena_printf(arena,
                                    "this folder has a " BUBBLE_LOG " of its own, so the %zu below it %s not read",
                                    search->run_count - 1, search->run_count == 2 ? "is" : "are"));
            search->runs[0] = search->runs[i];
            search->run_count = 1;
        }
    }
}

bool runs_find(struct arena *arena, struct search *search, struct captures *captures, struct error *error)
{
    if (!search->run_count)
        return error_set(error,
                         "no " BUBBLE_LOG " in or below %s. Either the kernel was built without "
                         "debug_options={\"runtime_debug_mode\": 1}, or this is the wrong place: output/ is under the "
                         "folder from which the kernel was run",
                         search->archive_folder ? search->archive_folder : search->root);
    keep_run_at_root(arena, search);
    qsort(search->runs, search->run_count, sizeof *search->runs, compare_oldest_first);
    for (size_t i = 0; i < search->run_count; i++)
        search->runs[i].rank = (int64_t)i;
    struct capture *capture = ARENA_NEW(arena, struct capture);
    *capture =
        (struct capture){"", search->runs, search->run_count, .stamp = search->runs[search->run_count - 1].stamp};
    *captures = (struct captures){capture, 1};
    return true;
}
