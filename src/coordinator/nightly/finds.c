#include "coordinator/nightly/finds.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "base/group.h"
#include "base/interrupt.h"
#include "base/join.h"
#include "base/machine.h"
#include "base/select.h"
#include "profile/capture.h"
#include "profile/unpack.h"

struct finder {
    struct arena *arena;
    struct finds finds;
};

/* A stamp is the digits YYYYMMDDhhmmssfff. */
static int64_t stamp_ms(int64_t stamp)
{
    int day = (int)(stamp / 1000000000), time = (int)(stamp / 1000 % 1000000);
    struct tm parts = {.tm_year = day / 10000 - 1900,
                       .tm_mon = day / 100 % 100 - 1,
                       .tm_mday = day % 100,
                       .tm_hour = time / 10000,
                       .tm_min = time / 100 % 100,
                       .tm_sec = time % 100};
    return (int64_t)timegm(&parts) * 1000 + stamp % 1000;
}

static int64_t stamp_of_file(const char *path)
{
    struct stat status;
    struct tm parts;
    char digits[32];
    if (stat(path, &status) || !localtime_r(&status.st_mtime, &parts) ||
        strftime(digits, sizeof digits, "%Y%m%d%H%M%S000", &parts) != strlen("YYYYMMDDhhmmssfff"))
        return 0;
    return strtoll(digits, NULL, 10);
}

/* Such as 2026-01-31, 2026_01_31 or 20260131. NULL if there is none. */
static const char *date_in(struct arena *arena, const char *name)
{
    for (const char *at = name; (at = strstr(at, "20")); at++) {
        char digits[9] = "";
        const char *end = at;
        for (size_t i = 0; i < 8 && isdigit((unsigned char)*end); i++) {
            digits[i] = *end++;
            end += (i == 3 || i == 5) && (*end == '-' || *end == '_');
        }
        long date = strtol(digits, NULL, 10), month = date / 100 % 100, day = date % 100;
        if (digits[7] && (at == name || !isdigit((unsigned char)at[-1])) && !isdigit((unsigned char)*end) &&
            month >= 1 && month <= 12 && day >= 1 && day <= 31)
            return arena_printf(arena, "%.4s-%.2s-%.2s", digits, digits + 4, digits + 6);
    }
    return NULL;
}

/* A folder that is named after a night says which, even if its job ran past midnight. */
static void add_find(struct finder *self, const char *folder, struct location *profiles, size_t count,
                     bool shares_folder)
{
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        profiles[i].stamp = profiles[i].stamp ? profiles[i].stamp : stamp_of_file(profiles[i].path);
        first = MIN_OF(first, profiles[i].stamp);
    }
    const char *digits = arena_printf(self->arena, "%017lld", (long long)first);
    const char *day = arena_printf(self->arena, "%.4s-%.2s-%.2s", digits, digits + 4, digits + 6);
    const char *named = shares_folder ? NULL : date_in(self->arena, path_name(folder));
    ARENA_PUSH(
        self->arena, self->finds.items, self->finds.count,
        (struct find){folder, profiles, count, shares_folder, named ? named : day,
                      arena_printf(self->arena, "%s %.2s:%.2s:%.2s", day, digits + 8, digits + 10, digits + 12)});
}

static bool repeats_a_rank(const struct location *profiles, size_t count)
{
    struct arena *arena = arena_create();
    struct table *ranks = table_new(arena, "ranks", "rank, host:text, device");
    for (const struct location *each = profiles; each < profiles + count; each++)
        if (each->has_rank_id)
            TABLE_APPEND(ranks, INT(each->rank), TEXT(NULL), INT(NULL_INT));
        else if (each->host_uid && each->device >= 0)
            TABLE_APPEND(ranks, INT(NULL_INT), TEXT(text_of(arena, each->host_uid)), INT(each->device));
    bool repeats = groups_find(arena, ranks, "rank, host, device").count < ranks->row_count;
    arena_destroy(arena);
    return repeats;
}

static int compare_stamps(const void *first, const void *second)
{
    const struct location *a = first, *b = second;
    return a->stamp != b->stamp ? (a->stamp > b->stamp) - (a->stamp < b->stamp) : strcmp(a->path, b->path);
}

/* The profiler adds each night's ranks to the same folder. They are parted at the longest pauses, until no rank is
 * twice in one part. The profiles are in the order of their stamps, and `times_ms` has those. */
static void part_nights(struct finder *self, const char *folder, struct location *profiles, const int64_t *times_ms,
                        size_t count)
{
    size_t cut = 0;
    int64_t longest = 0;
    for (size_t i = 1; i < count; i++) {
        if (times_ms[i] - times_ms[i - 1] > longest) {
            longest = times_ms[i] - times_ms[i - 1];
            cut = i;
        }
    }
    if (!cut || !repeats_a_rank(profiles, count)) {
        add_find(self, folder, profiles, count, true);
        return;
    }
    part_nights(self, folder, profiles, times_ms, cut);
    part_nights(self, folder, profiles + cut, times_ms + cut, count - cut);
}

static struct table *list_parents(struct arena *arena, const struct location *profiles, size_t count)
{
    struct table *parents = table_new(arena, "parents", "parent:text");
    for (size_t i = 0; i < count; i++)
        TABLE_APPEND(parents, TEXT(text_of(arena, path_parent(arena, profiles[i].path))));
    return parents;
}

/* Discovery keeps only the newest of a rank's profiles in one folder. This takes the older ones back in. */
static void add_capture(struct finder *self, const struct search *search, const struct table *parents,
                        const struct capture *capture, bool shares_folder)
{
    struct arena *arena = self->arena;
    const char *folder = path_join(arena, search->root, capture->name);
    struct location *profiles = NULL;
    size_t count = 0, own_count = capture->rank_count + capture->stray_count;
    for (size_t i = 0; i < own_count; i++)
        ARENA_PUSH(arena, profiles, count,
                   i < capture->rank_count ? capture->ranks[i] : capture->strays[i - capture->rank_count]);
    if (parents) {
        const uint32_t *matches = table_lookup(arena, parents, list_parents(arena, profiles, count), "parent");
        profiles = NULL;
        count = 0;
        for (size_t i = 0; i < search->count; i++)
            if (matches[i] != NO_ROW)
                ARENA_PUSH(arena, profiles, count, search->locations[i]);
    }
    if (count == own_count || !repeats_a_rank(profiles, count)) {
        add_find(self, folder, profiles, count, shares_folder || count != own_count);
        return;
    }
    qsort(profiles, count, sizeof *profiles, compare_stamps);
    int64_t *times_ms = ARENA_ARRAY(arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        times_ms[i] = stamp_ms(profiles[i].stamp);
    part_nights(self, folder, profiles, times_ms, count);
}

static void add_search(struct finder *self, struct search *search, bool is_part_of_folder)
{
    struct arena *arena = self->arena;
    struct captures captures;
    struct error none_here;
    if (!captures_find(arena, search, machine_scratch_folder(), &captures, &none_here))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < captures.count; i++)
        kept += captures.items[i].rank_count + captures.items[i].stray_count;
    const struct table *parents = kept < search->count ? list_parents(arena, search->locations, search->count) : NULL;
    for (const struct capture *each = captures.items; each < captures.items + captures.count; each++) {
        bool shares_folder = is_part_of_folder || strchr(each->name, '*');
        for (const struct capture *other = captures.items; other < captures.items + captures.count; other++)
            shares_folder |= other != each && (!*each->name || path_below(other->name, each->name));
        add_capture(self, search, parents, each, shares_folder);
    }
}

/* As for -d, the archives in a folder are one capture. */
static void add_archives(struct finder *self, const char *folder, const char *const *paths, size_t count)
{
    struct location *profiles = ARENA_ZEROS(self->arena, struct location, count);
    for (size_t i = 0; i < count; i++)
        profiles[i].path = paths[i];
    add_find(self, folder, profiles, count, false);
}

/* A glob may match ranks and not captures. They are kept in `ranks` until all are known. */
static void add_match(struct finder *self, const char *match, struct search *ranks)
{
    struct arena *arena = self->arena;
    const char *path = path_resolve(arena, match);
    struct stat status;
    struct search search;
    struct error error;
    if (!path || stat(path, &status))
        return;
    if (!S_ISDIR(status.st_mode) && path_is_archive(path)) {
        add_archives(self, path, &path, 1);
    } else if (!search_profiles(arena, path, machine_cpus(), &search, &error)) {
        if (error.kind == ERROR_FAILED) /* and not just a file that is no profile */
            ARENA_PUSH(arena, self->finds.problems, self->finds.problem_count, arena_strdup(arena, error.message));
    } else if (search.count == 1 &&
               (location_is_rank_name(path_name(search.root)) || search.locations[0].layout == LAYOUT_MSMONITOR) &&
               !strcmp(search.locations[0].path, path)) {
        ARENA_PUSH(arena, ranks->locations, ranks->count, search.locations[0]);
        ranks->root = ranks->root ? ranks->root : path_parent(arena, path);
        while (!path_below(path, ranks->root))
            ranks->root = path_parent(arena, ranks->root);
    } else if (search.count) {
        add_search(self, &search, false);
    } else if (search.archive_count) {
        add_archives(self, path, search.archives, search.archive_count);
    }
}

static int compare_finds(const void *first, const void *second)
{
    const struct find *a = first, *b = second;
    int order = strcmp(a->night, b->night);
    order = order ? order : strcmp(a->captured_at, b->captured_at);
    order = order ? order : strverscmp(a->folder, b->folder);
    return order ? order : compare_stamps(a->profiles, b->profiles);
}

struct finds finds_list(struct arena *arena, const char *pattern)
{
    struct finder self = {arena};
    struct search ranks = {0};
    glob_t matches = {0};
    if (path_exists(pattern))
        add_match(&self, pattern, &ranks);
    else if (!glob(pattern, GLOB_BRACE | GLOB_TILDE, NULL, &matches))
        for (size_t i = 0; i < matches.gl_pathc && !interrupt_pending(); i++)
            add_match(&self, matches.gl_pathv[i], &ranks);
    globfree(&matches);
    if (ranks.count)
        add_search(&self, &ranks, true);
    struct finds finds = self.finds;
    if (finds.count)
        qsort(finds.items, finds.count, sizeof *finds.items, compare_finds);
    return finds;
}

const char *profile_anchor(struct arena *arena, const struct location *profile)
{
    return arena_printf(arena, "%s@%lld", profile->path, (long long)profile->stamp);
}
