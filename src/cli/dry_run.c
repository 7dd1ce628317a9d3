#include "cli/dry_run.h"

#include "cli/plan.h"
#include "cli/progress_bar.h"
#include "cli/summary.h"
#include "profile/archives.h"

const struct flag RANK_FLAGS[] = {
    {"profiling_path", FLAG_PATH, "DIR", NULL, "The folder with the ranks' profiles, or one rank's folder",
     .letter = 'd'},
    {"rank_list", FLAG_TEXT, "RANKS", NULL, "The ranks to read, such as 0-7,64"},
    {"allow_partial", FLAG_SWITCH, .help = "Exit with 0, not 3, when some ranks were left out"},
    {0},
};

const struct flag STEP_FLAGS[] = {
    {"step_id", FLAG_INT, "STEP", NULL, "Only this step (default, or -1: the whole capture)", .least = EVERY_STEP},
    {0},
};

static bool choose_ranks(const struct invocation *invocation, bool one_rank, struct analysis_request *request,
                         struct error *error)
{
    const char *list = settings_text(&invocation->flags, "rank_list");
    struct rank_set *set = ARENA_NEW(invocation->arena, struct rank_set);
    if (list ? !strcmp(list, "all") : !one_rank || !request->capture->rank_count)
        return true;
    request->rank_list = set;
    if (list)
        return rank_set_parse(invocation->arena, list, set, error) || error_prefix(error, "--rank_list %s", list);
    *set = rank_set_of(invocation->arena, &request->capture->ranks[0].rank, 1);
    return true;
}

static bool find_capture(const struct invocation *invocation, struct analysis_request *request, struct outcome *outcome,
                         struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *path = settings_text(&invocation->flags, "profiling_path");
    const struct setting *step = settings_find(&invocation->flags, "step_id");
    struct search search;
    struct captures captures;
    if (!path)
        return error_set_kind(error, ERROR_USAGE, "give the folder with the profiles: -d DIR; see --help");
    if (!search_with_archives(arena, path, request->resources.threads, request->resources.scratch_folder, &search,
                              error) ||
        !captures_find(arena, &search, request->resources.scratch_folder, &captures, error))
        return false;
    struct job *job = ARENA_NEW(arena, struct job);
    *job = (struct job){search.root, path_join(arena, search.root, RESULTS_FOLDER),
                        step && step->is_given ? settings_int(&invocation->flags, "step_id") : EVERY_STEP};
    request->job = job;
    request->capture = captures.items;
    for (size_t i = 0; i < search.note_count + captures.items->note_count; i++)
        ARENA_PUSH(arena, outcome->notes, outcome->note_count,
                   i < search.note_count ? search.notes[i] : captures.items->notes[i - search.note_count]);
    if (captures.count > 1)
        ARENA_PUSH(arena, outcome->notes, outcome->note_count,
                   arena_printf(arena, "there are %zu captures here. This is %s; give another's folder to -d",
                                captures.count, *captures.items->name ? captures.items->name : "."));
    return true;
}

enum exit_code dry_run(const struct invocation *invocation, const struct mode_request *mode, bool one_rank,
                       const struct results **results)
{
    struct arena *arena = invocation->arena;
    struct analysis_request *request = ARENA_NEW(arena, struct analysis_request);
    *request = (struct analysis_request){
        .modes = mode, .mode_count = 1, .resources = resources_from_flags(&invocation->flags)};
    request->executor = thread_executor_create(arena, &request->resources);
    request->progress = progress_bar_create(arena);
    struct finished finished = {0};
    struct error error;
    run_stats_start(&finished.stats);
    bool ok = find_capture(invocation, request, &finished.outcome, &error) &&
              choose_ranks(invocation, one_rank, request, &error) &&
              analysis_run(arena, request, &finished.outcome, &finished.stats, &error);
    progress_bar_erase(request->progress);
    finished.failure = ok ? finished.outcome.modes->failure : &error;
    summary_print_problems(arena, &finished);
    *results = finished.failure ? NULL : &finished.outcome.modes->results;
    if (finished.failure)
        return exit_code_of(finished.failure);
    return outcome_is_whole(&finished.outcome) || settings_given(&invocation->flags, "allow_partial") ? EXIT_COMPLETE
                                                                                                      : EXIT_PARTIAL;
}
