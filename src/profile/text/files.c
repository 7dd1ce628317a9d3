#include "profile/text/files.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "profile/text/loose.h"

struct place {
    const char *folder, *name; /* a * stands for the time of the export, perhaps after a slice's number */
};

#define FRAMEWORK "ASCEND_PROFILER_OUTPUT"
#define MSPROF "mindstudio_profiler_output"

static const struct place PLACES[2][TEXT_KIND_COUNT] = {
    {{FRAMEWORK, "trace_view.json"},
     {FRAMEWORK, "kernel_details.csv"},
     {FRAMEWORK, "communication.json"},
     {FRAMEWORK, "communication_matrix.json"},
     {FRAMEWORK, "step_trace_time.csv"},
     {".", "profiler_metadata.json"},
     {FRAMEWORK, "memory_record.csv"},
     {FRAMEWORK, "op_statistic.csv"},
     {FRAMEWORK, "api_statistic.csv"},
     {FRAMEWORK, "operator_details.csv"}},
    {{MSPROF, "msprof_*.json"},
     {MSPROF, "op_summary_*.csv"},
     {"analyze", "communication.json"},
     {"analyze", "communication_matrix.json"},
     {"analyze", "step_trace_time.csv"},
     {".", "profiler_metadata.json"},
     {FRAMEWORK, "memory_record.csv"},
     {MSPROF, "op_statistic_*.csv"},
     {MSPROF, "api_statistic_*.csv"}},
};

struct candidate {
    const char *name;
    long long slice, stamp; /* -1 for none */
};

const char *text_kind_name(enum text_kind kind, enum layout layout)
{
    return PLACES[layout == LAYOUT_MSPROF][kind].name;
}

static bool take_number(const char **at, const char *prefix, long long *number)
{
    size_t size = strlen(prefix);
    if (strncasecmp(*at, prefix, size) != 0 || !strspn(*at + size, "0123456789"))
        return false;
    *number = strtoll(*at + size, (char **)at, 10);
    return true;
}

static bool matches(const char *pattern, struct candidate *candidate)
{
    const char *star = strchr(pattern, '*'), *at = candidate->name;
    if (!star)
        return !strcasecmp(pattern, at);
    size_t stem = (size_t)(star - 1 - pattern);
    if (strncasecmp(pattern, at, stem) != 0)
        return false;
    for (at += stem; take_number(&at, "_slice_", &candidate->slice) || take_number(&at, "_", &candidate->stamp);)
        continue;
    return !strcasecmp(at, star + 1);
}

/* Whether `other` is a later export of the same slice, or a later export that was not sliced in the same way. */
static bool is_replaced(const struct candidate *candidate, const struct candidate *other)
{
    if (other->slice == candidate->slice)
        return other->stamp > candidate->stamp || (other->stamp == candidate->stamp && other > candidate);
    return other->stamp > candidate->stamp && other->slice <= 0;
}

static int compare_slices(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return a->slice != b->slice ? (a->slice > b->slice) - (a->slice < b->slice) : strcmp(a->name, b->name);
}

static size_t choose(struct arena *arena, const char *folder, const struct folder_entry *entries, size_t entry_count,
                     const char *pattern, const char ***paths)
{
    struct candidate *candidates = NULL;
    size_t count = 0, chosen = 0;
    for (size_t i = 0; i < entry_count; i++) {
        struct candidate candidate = {entries[i].name, -1, -1};
        if (matches(pattern, &candidate))
            ARENA_PUSH(arena, candidates, count, candidate);
    }
    if (count > 1)
        qsort(candidates, count, sizeof *candidates, compare_slices);
    for (size_t i = 0; i < count; i++) {
        size_t other = 0;
        while (other < count && !is_replaced(&candidates[i], &candidates[other]))
            other++;
        if (other == count)
            ARENA_PUSH(arena, *paths, chosen, path_join(arena, folder, candidates[i].name));
    }
    return chosen;
}

bool text_files_find(struct arena *arena, const struct location *location, struct text_files *files,
                     struct error *error)
{
    const struct place *places = PLACES[location->layout == LAYOUT_MSPROF];
    const char *folder = NULL;
    struct folder_entry *entries = NULL;
    size_t count = 0;
    *files = (struct text_files){0};
    if (location_is_loose(arena, location)) {
        loose_files_find(arena, location->path, files, NULL);
        return true;
    }
    for (size_t kind = 0; kind < TEXT_KIND_COUNT && places[kind].name; kind++) {
        if (!kind || strcmp(places[kind].folder, places[kind - 1].folder) != 0) {
            folder =
                *places[kind].folder == '.' ? location->path : path_join(arena, location->path, places[kind].folder);
            if (!folder_list(arena, folder, &entries, &count, error)) {
                if (path_exists(folder))
                    return false;
                count = 0;
            }
        }
        files->of[kind].count = choose(arena, folder, entries, count, places[kind].name, &files->of[kind].paths);
    }
    return true;
}
