#include "cli/venue.h"

#include "cli/launches.h"
#include "coordinator/remote.h"
#include "profile/archives.h"
#include "profile/identity.h"
#include "profile/instances.h"
#include "profile/pypto/runs.h"
#include "profile/unpack.h"

static bool start_workers(const struct invocation *invocation, const struct plan *plan, const char *root,
                          struct hub_options *options, struct venue *venue, struct error *error)
{
    return launches_from_flags(invocation, plan, root, options, error) &&
           (venue->executor = remote_executor_create(invocation->arena, options, &plan->resources, error));
}

/* An unpacked copy lies in this process's scratch folder, and goes with it. Returns what cannot work on one, or NULL.
 */
static const char *needs_unpacked(const struct plan *plan, bool is_spread)
{
    for (size_t i = 0; i < plan->choice.count; i++)
        if (recipe_writes_files(plan->choice.modes[i].recipe))
            return plan->choice.modes[i].recipe->name;
    return is_spread ? "a job array, or workers with no shared --scratch" : NULL;
}

static bool reads_runs(const struct plan *plan)
{
    return plan->choice.count && plan->choice.modes[0].recipe->reads_runs;
}

static bool sort_found(struct arena *arena, const struct plan *plan, struct venue *venue, struct error *error)
{
    return reads_runs(plan)
               ? runs_find(arena, &venue->search, &venue->captures, error)
               : captures_find(arena, &venue->search, plan->resources.scratch_folder, &venue->captures, error);
}

static bool search_here(struct arena *arena, const struct plan *plan, bool is_spread, struct search *search,
                        struct error *error)
{
    const char *path = plan->profiling_path, *obstacle = needs_unpacked(plan, is_spread);
    /* Archives beside a kernel's runs are left alone. */
    if (reads_runs(plan) && search_profiles(arena, path, plan->resources.threads, search, error) && search->run_count)
        return true;
    if (!obstacle)
        return search_with_archives(arena, path, plan->resources.threads, plan->resources.scratch_folder, search,
                                    error);
    bool ok = search_profiles(arena, path, plan->resources.threads, search, error);
    if (ok ? search->archive_count && !search->count : path_is_archive(path) && path_exists(path))
        return error_set_kind(error, ERROR_USAGE, "for %s, unpack the archive first", obstacle);
    return ok;
}

static bool find_captures(const struct invocation *invocation, const struct plan *plan, struct venue *venue,
                          struct error *error)
{
    if (!sort_found(invocation->arena, plan, venue, error))
        return false;
    const struct setting *each = settings_find(&invocation->flags, "each_capture");
    bool joins = !each || !each->is_given;
    for (size_t i = 0; i < plan->choice.count; i++)
        joins &= plan->choice.modes[i].recipe->joins_instances;
    if (joins)
        captures_join_instances(invocation->arena, &venue->captures);
    return true;
}

static bool find_here(const struct invocation *invocation, const struct plan *plan, struct venue *venue,
                      struct error *error)
{
    struct arena *arena = invocation->arena;
    struct search *search = &venue->search;
    if (!search_here(arena, plan, venue->executor || spread_misses_scratch(&invocation->flags), search, error))
        return false;
    for (size_t i = 0; plan->shards_by_device && i < search->count; i++)
        identity_devices(arena, &search->locations[i], plan->resources.scratch_folder);
    return find_captures(invocation, plan, venue, error);
}

static bool find_on_nodes(const struct invocation *invocation, const struct plan *plan, struct venue *venue,
                          struct error *error)
{
    struct arena *arena = invocation->arena;
    struct search *search = &venue->search;
    struct hub_options options;
    struct blind_spots blind_spots;
    char *root = arena_strdup(arena, plan->profiling_path);
    for (char *end = strchr(root, '\0'); end > root + 1 && end[-1] == '/';)
        *--end = '\0';
    if (!start_workers(invocation, plan, root, &options, venue, error) ||
        !remote_search(venue->executor, arena, root,
                       MAX_OF(options.launch_count, (size_t)settings_int(&invocation->flags, "nodes")), search,
                       &blind_spots, error))
        return false;
    for (size_t i = 0; !plan->shards_by_device && i < search->count; i++)
        search->locations[i].devices = (struct rank_set){0};
    if (!find_captures(invocation, plan, venue, error))
        return false;
    /* A silent node may hold ranks of any capture. With --rank_list, strays are not reported, so it is a note. */
    for (size_t i = 0; i < blind_spots.count; i++) {
        for (size_t c = 0; c < venue->captures.count; c++) {
            struct capture *capture = &venue->captures.items[c];
            ARENA_PUSH(arena, capture->strays, capture->stray_count, blind_spots.items[i]);
        }
        if (plan->rank_list)
            ARENA_PUSH(arena, search->notes, search->note_count, blind_spots.items[i].problem);
    }
    return true;
}

bool venue_open(const struct invocation *invocation, const struct plan *plan, struct executor *executor,
                struct venue *venue, struct error *error)
{
    *venue = (struct venue){.executor = executor};
    if (executor)
        return find_here(invocation, plan, venue, error);
    if (!spread_prepare(invocation, plan, error))
        return false;
    if (settings_given(&invocation->flags, "node_local"))
        return find_on_nodes(invocation, plan, venue, error);
    if (!find_here(invocation, plan, venue, error))
        return false;
    if (spread_is_wanted(&invocation->flags))
        return start_workers(invocation, plan, venue->search.root, &(struct hub_options){0}, venue, error);
    venue->executor = thread_executor_create(invocation->arena, &plan->resources);
    return true;
}
