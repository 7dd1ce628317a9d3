#include "profile/capture.h"

#include <stdlib.h>
#include <string.h>

#include "profile/identity.h"
#include "profile/text/loose.h"

struct sorter {
    struct arena *arena;
    const char *scratch_folder;
};

/* The captures below one folder, named from that folder. */
struct found {
    struct capture *items;
    size_t count;
};

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct location *)a)->path, ((const struct location *)b)->path);
}

/* Ranks with an id come first. Those without differ unless their host and device are known to be the same. */
static int compare_identities(const struct location *a, const struct location *b)
{
    if (a->has_rank_id || b->has_rank_id)
        return a->has_rank_id != b->has_rank_id ? b->has_rank_id - a->has_rank_id
                                                : (a->rank > b->rank) - (a->rank < b->rank);
    int order = strcmp(a->host_uid ? a->host_uid : "", b->host_uid ? b->host_uid : "");
    order = order ? order : (a->device > b->device) - (a->device < b->device);
    return order || (a->host_uid && a->device >= 0) ? order : compare_paths(a, b);
}

static int compare_newest_first(const void *first, const void *second)
{
    const struct location *a = first, *b = second;
    int order = compare_identities(a, b);
    return order ? order : a->stamp != b->stamp ? (a->stamp < b->stamp) - (a->stamp > b->stamp) : compare_paths(b, a);
}

static void add_note(struct arena *arena, struct capture *capture, const char *note)
{
    ARENA_PUSH(arena, capture->notes, capture->note_count, note);
}

/* The ranks that lie directly in one folder. */
static struct capture capture_of_siblings(struct arena *arena, struct location *ranks, size_t count)
{
    struct capture capture = {.name = "", .ranks = ranks};
    qsort(ranks, count, sizeof *ranks, compare_newest_first);
    int64_t *repeated = NULL;
    size_t repeat_count = 0;
    const char *example = NULL;
    for (size_t i = 0; i < count; i++) {
        if (capture.rank_count && !compare_identities(&ranks[capture.rank_count - 1], &ranks[i])) {
            ARENA_PUSH(arena, repeated, repeat_count, ranks[i].rank);
            example = example ? example : ranks[i].path;
        } else {
            ranks[capture.rank_count++] = ranks[i];
        }
    }
    if (repeat_count)
        add_note(arena, &capture,
                 arena_printf(arena, "rank %s was profiled more than once; the newest is used, and not %s%s",
                              rank_set_format(arena, rank_set_of(arena, repeated, repeat_count)), example,
                              repeat_count > 1 ? " and the like" : ""));
    return capture;
}

/* False if a rank occurs in two of them. */
static bool try_merge(struct arena *arena, const struct capture *parts, size_t count, struct capture *merged)
{
    *merged = (struct capture){0};
    for (const struct capture *part = parts; part < parts + count; part++) {
        for (size_t i = 0; i < part->rank_count; i++)
            ARENA_PUSH(arena, merged->ranks, merged->rank_count, part->ranks[i]);
        for (size_t i = 0; i < part->note_count; i++)
            add_note(arena, merged, part->notes[i]);
    }
    if (merged->rank_count)
        qsort(merged->ranks, merged->rank_count, sizeof *merged->ranks, compare_newest_first);
    for (size_t i = 1; i < merged->rank_count; i++)
        if (!compare_identities(&merged->ranks[i - 1], &merged->ranks[i]))
            return false;
    return true;
}

static const char *below_first_folder(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : "";
}

static int compare_inner_names(const void *first, const void *second)
{
    const struct capture *a = first, *b = second;
    int order = strcmp(below_first_folder(a->name), below_first_folder(b->name));
    return order ? order : strcmp(a->name, b->name);
}

/* Joins the captures of sibling folders that have the same name within them, where their ranks do not clash. */
static struct found merge_siblings(struct arena *arena, struct found found)
{
    struct found result = {0};
    struct capture merged;
    if (found.count < 2)
        return found;
    if (try_merge(arena, found.items, found.count, &merged)) {
        merged.name = "";
        ARENA_PUSH(arena, result.items, result.count, merged);
        return result;
    }
    qsort(found.items, found.count, sizeof *found.items, compare_inner_names);
    for (size_t first = 0, end; first < found.count; first = end) {
        const char *inner = below_first_folder(found.items[first].name);
        for (end = first + 1; end < found.count && !strcmp(below_first_folder(found.items[end].name), inner);)
            end++;
        if (end - first > 1 && try_merge(arena, found.items + first, end - first, &merged)) {
            merged.name = path_join(arena, "*", inner);
            ARENA_PUSH(arena, result.items, result.count, merged);
        } else {
            for (size_t i = first; i < end; i++)
                ARENA_PUSH(arena, result.items, result.count, found.items[i]);
        }
    }
    return result;
}

/* The locations are sorted by path, and share its first `prefix` characters, which end in a slash. */
static struct found find_below(struct arena *arena, const struct location *locations, size_t count, size_t prefix)
{
    struct found found = {0};
    struct location *direct = NULL;
    size_t direct_count = 0;
    for (size_t first = 0, end; first < count; first = end) {
        const char *path = locations[first].path, *slash = strlen(path) > prefix ? strchr(path + prefix, '/') : NULL;
        end = first + 1;
        if (!slash) {
            ARENA_PUSH(arena, direct, direct_count, locations[first]);
            continue;
        }
        size_t inner_prefix = (size_t)(slash + 1 - path);
        while (end < count && !strncmp(locations[end].path, path, inner_prefix))
            end++;
        struct found inner = find_below(arena, locations + first, end - first, inner_prefix);
        for (size_t i = 0; i < inner.count; i++) {
            const char *folder = arena_strndup(arena, path + prefix, inner_prefix - prefix - 1);
            inner.items[i].name = path_join(arena, folder, inner.items[i].name);
            ARENA_PUSH(arena, found.items, found.count, inner.items[i]);
        }
    }
    if (direct_count)
        ARENA_PUSH(arena, found.items, found.count, capture_of_siblings(arena, direct, direct_count));
    return merge_siblings(arena, found);
}

/* One framework profile with no id is rank -1. Otherwise those without are numbered on from the last id. */
static void number_ranks(struct arena *arena, struct capture *capture)
{
    size_t kept = 0, numbered = 0;
    int64_t next = 0;
    for (size_t i = 0; i < capture->rank_count; i++) {
        struct location rank = capture->ranks[i];
        capture->stamp = MAX_OF(capture->stamp, rank.stamp);
        if (!rank.has_rank_id && (rank.problem || (rank.form == FORM_RAW && capture->ranks[0].has_rank_id))) {
            rank.problem = rank.problem ? rank.problem : "it has neither a rank id nor parsed results";
            ARENA_PUSH(arena, capture->strays, capture->stray_count, rank);
            continue;
        }
        if (!rank.has_rank_id && (capture->rank_count > 1 || rank.layout == LAYOUT_MSPROF)) {
            rank.rank = next;
            numbered++;
        }
        next = rank.rank + 1;
        capture->ranks[kept++] = rank;
    }
    capture->rank_count = kept;
    if (numbered && kept > 1)
        add_note(arena, capture,
                 arena_printf(arena,
                              "%zu of the profiles have no rank id; they are numbered from %lld, by host and device",
                              numbered, (long long)next - (long long)numbered));
}

static void note_absent_ranks(const struct sorter *sorter, struct capture *capture)
{
    if (!capture->rank_count || !capture->ranks[capture->rank_count - 1].has_rank_id)
        return;
    for (size_t i = 0; i < MIN_OF(capture->rank_count, (size_t)2) && !capture->world_size; i++)
        capture->world_size = identity_world_size(&capture->ranks[i], sorter->scratch_folder);
    int64_t size = MAX_OF(capture->world_size, capture->ranks[capture->rank_count - 1].rank + 1);
    struct rank_set absent = {0};
    size_t at = 0;
    for (int64_t rank = 0; rank < size && size <= MOST_RANKS_LISTED; rank++) {
        if (at < capture->rank_count && capture->ranks[at].rank == rank)
            at++;
        else
            ARENA_PUSH(sorter->arena, absent.items, absent.count, rank);
    }
    capture->absent = absent;
    if (absent.count)
        add_note(sorter->arena, capture,
                 arena_printf(sorter->arena, "%zu of the job's ranks %s here; there is no profile of %s", at,
                              at == 1 ? "is" : "are", rank_set_format(sorter->arena, absent)));
}

static size_t count_parsed(const struct capture *capture)
{
    size_t count = 0;
    for (size_t i = 0; i < capture->rank_count; i++)
        count += !capture->ranks[i].problem && (capture->ranks[i].form != FORM_RAW || capture->ranks[i].size_bytes);
    return count;
}

/* A capture is whole if it has all of its job's ranks, or as many as any other has. */
static int compare_best_first(const void *first, const void *second, void *most_parsed)
{
    const struct capture *pair[] = {first, second};
    bool whole[2];
    for (size_t i = 0; i < 2; i++) {
        size_t parsed = count_parsed(pair[i]);
        whole[i] = parsed == *(size_t *)most_parsed || (pair[i]->world_size && (int64_t)parsed >= pair[i]->world_size);
    }
    if (whole[0] != whole[1])
        return whole[1] - whole[0];
    return pair[0]->stamp != pair[1]->stamp ? (pair[0]->stamp < pair[1]->stamp ? 1 : -1)
                                            : strverscmp(pair[1]->name, pair[0]->name);
}

static void keep_one_layout(struct arena *arena, struct search *search)
{
    enum layout chosen = LAYOUT_MSMONITOR;
    for (size_t i = 0; i < search->count; i++)
        chosen = MIN_OF(chosen, search->locations[i].layout);
    size_t kept = 0;
    const char *other = NULL;
    for (size_t i = 0; i < search->count; i++) {
        if (search->locations[i].layout == chosen)
            search->locations[kept++] = search->locations[i];
        else
            other = search->locations[i].path;
    }
    if (other)
        ARENA_PUSH(arena, search->notes, search->note_count,
                   arena_printf(arena, "only the %s profiles are analyzed, and not %zu of another profiler, such as %s",
                                layout_name(chosen), search->count - kept, other));
    search->count = kept;
}

bool captures_find(struct arena *arena, struct search *search, const char *scratch_folder, struct captures *captures,
                   struct error *error)
{
    if (!search->count && search->run_count)
        return error_set(error, "no profile of a rank here, but a PyPTO kernel's " BUBBLE_LOG ": use --mode bubble");
    if (!search->count)
        return error_set(error,
                         "no profile in %s: found %zu folders and %zu other files%s%s. Expected a folder for each rank "
                         "(*_ascend_pt, *_ascend_ms or PROF_*), msmonitor_*.db files, or files like " LOOSE_FILES,
                         search->root, search->folder_count - 1, search->file_count,
                         search->example ? ", such as " : "",
                         search->example ? path_below(search->example, search->root) : "");
    struct sorter sorter = {arena, scratch_folder};
    keep_one_layout(arena, search);
    for (size_t i = 0; search->count > 1 && i < search->count; i++)
        if (!search->locations[i].has_rank_id)
            identity_complete(arena, &search->locations[i], scratch_folder);
    qsort(search->locations, search->count, sizeof *search->locations, compare_paths);
    size_t prefix = strlen(search->root) + (strcmp(search->root, "/") != 0);
    struct found found = find_below(arena, search->locations, search->count, prefix);
    size_t most_parsed = 0;
    for (size_t i = 0; i < found.count; i++) {
        number_ranks(arena, &found.items[i]);
        note_absent_ranks(&sorter, &found.items[i]);
        most_parsed = MAX_OF(most_parsed, count_parsed(&found.items[i]));
    }
    if (found.count > 1)
        qsort_r(found.items, found.count, sizeof *found.items, compare_best_first, &most_parsed);
    *captures = (struct captures){found.items, found.count};
    return true;
}

struct rank_set capture_ranks(struct arena *arena, const struct capture *capture)
{
    struct rank_set set = {ARENA_ARRAY(arena, int64_t, capture->rank_count), capture->rank_count};
    for (size_t i = 0; i < set.count; i++)
        set.items[i] = capture->ranks[i].rank;
    return set;
}
