/* Whether a capture's files are still changing, and whether they have changed since it was last tried. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/interrupt.h"
#include "coordinator/nightly/finds.h"
#include "profile/search.h"

enum { DEEPEST = 8 };

struct tally {
    struct arena *scratch;
    time_t now;
    uint64_t sum; /* of hashes, so that the order of the profiles does not show */
    double quiet_s;
};

/* A folder's time counts for quiet, since a copy that keeps its files' times still changes that. */
static void add_path(struct tally *tally, const char *path, size_t depth)
{
    struct stat status;
    if (interrupt_pending() || (depth ? lstat(path, &status) : stat(path, &status)))
        return;
    tally->quiet_s = fmin(tally->quiet_s, fabs(difftime(tally->now, status.st_mtime)));
    if (!S_ISDIR(status.st_mode)) {
        int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_mode};
        tally->sum += XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(facts, sizeof facts));
        return;
    }
    struct arena_mark mark = arena_mark(tally->scratch);
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    if (depth < DEEPEST && folder_list(tally->scratch, path, &entries, &count, &ignored))
        for (size_t i = 0; i < count; i++)
            if (strcmp(entries[i].name, RESULTS_FOLDER) != 0)
                add_path(tally, path_join(tally->scratch, path, entries[i].name), depth + 1);
    arena_rewind(tally->scratch, mark);
}

struct find_state find_examine(struct arena *arena, const struct find *find)
{
    struct tally tally = {arena, time(NULL), .quiet_s = INFINITY};
    for (size_t i = 0; i < find->count; i++)
        add_path(&tally, find->profiles[i].path, 0);
    return (struct find_state){arena_printf(arena, "%016llx", (unsigned long long)tally.sum), tally.quiet_s};
}
