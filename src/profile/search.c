#include "profile/search.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/interrupt.h"
#include "base/overlap.h"
#include "profile/text/loose.h"
#include "profile/unpack.h"

enum { DEEPEST = 12, FOLDERS_A_THREAD = 16 };

struct visit {
    const char *path;
    bool is_rank;
    struct location location;
    struct folder_entry *entries;
    size_t entry_count;
    const char *failure;
};

struct level {
    struct visit *visits;
    size_t count;
    struct arena **arenas;
};

struct walk {
    struct arena *arena;
    struct search *search;
    const char **link_targets;
    size_t link_count;
    const char **folders; /* that are no rank's, but may hold loose files */
    size_t folder_count;
};

static void visit_folder(void *context, size_t index, size_t thread)
{
    const struct level *level = context;
    struct visit *visit = &level->visits[index];
    struct arena *arena = level->arenas[thread];
    struct error error;
    if (interrupt_pending())
        return;
    visit->is_rank = location_is_rank_name(path_name(visit->path));
    if (!visit->is_rank && !folder_list(arena, visit->path, &visit->entries, &visit->entry_count, &error))
        visit->failure = arena_strdup(arena, error.message);
    visit->is_rank |= location_is_rank_content(visit->entries, visit->entry_count);
    if (visit->is_rank)
        visit->location = location_of_folder(arena, visit->path);
}

/* A link is followed unless it leads to what is searched anyway, or back above it. */
static bool leads_somewhere_new(struct walk *walk, const char *path)
{
    const char *target = path_resolve(walk->arena, path);
    if (!target)
        return true;
    if (path_below(target, walk->search->root) || path_below(walk->search->root, target))
        return false;
    for (size_t i = 0; i < walk->link_count; i++)
        if (path_below(target, walk->link_targets[i]))
            return false;
    ARENA_PUSH(walk->arena, walk->link_targets, walk->link_count, target);
    return true;
}

static void take_entry(struct walk *walk, const char *folder, const struct folder_entry *entry, struct level *next)
{
    struct search *search = walk->search;
    const char *path = path_join(walk->arena, folder, entry->name);
    struct location location;
    /* Hidden folders hold snapshots and half-made copies; a broken link to a rank is a rank that is missing. */
    if (entry->name[0] == '.' || !strcmp(entry->name, RESULTS_FOLDER))
        return;
    if (entry->is_folder || (entry->is_link && location_is_rank_name(entry->name))) {
        if (!entry->is_link || leads_somewhere_new(walk, path))
            ARENA_PUSH(walk->arena, next->visits, next->count, (struct visit){.path = path});
    } else if (location_of_file(path, &location)) {
        ARENA_PUSH(walk->arena, search->locations, search->count, location);
    } else if (!strcmp(entry->name, BUBBLE_LOG)) {
        ARENA_PUSH(walk->arena, search->runs, search->run_count, location_of_run(walk->arena, path));
    } else if (path_is_archive(path)) {
        ARENA_PUSH(walk->arena, search->archives, search->archive_count, path);
    } else if (!search->file_count++) {
        search->example = path;
    }
}

static void take_visit(struct walk *walk, const struct visit *visit, struct level *next)
{
    struct search *search = walk->search;
    if (visit->is_rank) {
        ARENA_PUSH(walk->arena, search->locations, search->count, visit->location);
        return;
    }
    search->folder_count++;
    if (visit->entry_count && strcmp(path_name(visit->path), RESULTS_FOLDER) != 0)
        ARENA_PUSH(walk->arena, walk->folders, walk->folder_count, visit->path);
    if (visit->failure)
        ARENA_PUSH(walk->arena, search->notes, search->note_count, visit->failure);
    for (size_t i = 0; i < visit->entry_count; i++)
        take_entry(walk, visit->path, &visit->entries[i], next);
}

/* A rank's database or output folder stands for the rank, and a run's log for the run. NULL for any other file. */
static const char *folder_meant(struct arena *arena, const char *path, bool is_folder)
{
    const char *folder = is_folder ? path : path_parent(arena, path);
    if (!strcmp(path_name(folder), "ASCEND_PROFILER_OUTPUT"))
        return path_parent(arena, folder);
    return is_folder || location_is_rank_name(path_name(folder)) || !strcmp(path_name(path), BUBBLE_LOG) ? folder
                                                                                                         : NULL;
}

static bool walk_levels(struct walk *walk, size_t threads, struct error *error)
{
    struct arena *arena = walk->arena;
    size_t most = overlap_most_threads(threads);
    struct level level = {.arenas = ARENA_ZEROS(arena, struct arena *, most)};
    ARENA_PUSH(arena, level.visits, level.count, (struct visit){.path = walk->search->root});
    for (size_t depth = 0; level.count && depth <= DEEPEST; depth++) {
        for (size_t thread = 0; thread < MIN_OF(most, level.count); thread++)
            if (!level.arenas[thread])
                level.arenas[thread] = thread ? arena_child(arena) : arena;
        overlap_for(MIN_OF(threads, level.count / FOLDERS_A_THREAD + 1), most, level.count, visit_folder, &level);
        if (!depth && level.visits[0].failure)
            return error_set(error, "%s", level.visits[0].failure);
        struct level next = {.arenas = level.arenas};
        for (size_t i = 0; i < level.count; i++)
            take_visit(walk, &level.visits[i], &next);
        level = next;
    }
    if (level.count)
        ARENA_PUSH(arena, walk->search->notes, walk->search->note_count,
                   arena_printf(arena, "folders over %d levels down, such as %s, were not searched", DEEPEST,
                                level.visits[0].path));
    bool is_loose = !walk->search->count && !walk->search->run_count && !walk->search->archive_count;
    for (size_t i = 0; is_loose && i < walk->folder_count && !interrupt_pending(); i++)
        loose_search(arena, walk->folders[i], walk->search);
    return interrupt_check(error);
}

bool search_profiles(struct arena *arena, const char *path, size_t threads, struct search *search, struct error *error)
{
    *search = (struct search){0};
    struct stat status;
    const char *resolved = path_resolve(arena, path);
    if (!resolved || stat(resolved, &status)) {
        error_errno(error, errno, "cannot open %s", path);
        error->kind = ERROR_USAGE;
        return false;
    }
    struct location location;
    if (!S_ISDIR(status.st_mode) && location_of_file(resolved, &location)) {
        search->root = path_parent(arena, resolved);
        ARENA_PUSH(arena, search->locations, search->count, location);
        return true;
    }
    if (!(search->root = folder_meant(arena, resolved, S_ISDIR(status.st_mode)))) {
        search->root = path_parent(arena, resolved);
        loose_search(arena, resolved, search);
        return search->count || error_set_kind(error, ERROR_USAGE,
                                               "%s is a file, and not like " LOOSE_FILES
                                               "; give the folder that holds the ranks' profiles",
                                               path);
    }
    return walk_levels(&(struct walk){.arena = arena, .search = search}, threads, error);
}
