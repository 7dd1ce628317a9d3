/* `msprof-cluster collect`: copy ranks off the nodes' own disks, before those are wiped. */
#include "worker/collect.h"

#include "cli/progress_bar.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "cli/venue.h"

static const struct flag FLAGS[] = {
    {"profiling_path", FLAG_PATH, "DIR", NULL, "The folder with the ranks' profiles", .letter = 'd'},
    {"output_path", FLAG_PATH, "OUT", NULL, "Where the copies go: a folder that every node sees", .letter = 'o'},
    {"rank_list", FLAG_TEXT, "RANKS", "all", "The ranks to copy, such as 0-7,64"},
    {0},
};

static bool copy_ranks(const struct invocation *invocation, struct finished *finished, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    struct plan plan = {settings_text(flags, "profiling_path"), settings_text(flags, "output_path"),
                        .resources = resources_from_flags(flags)};
    struct venue *venue = ARENA_NEW(arena, struct venue);
    if (!plan.profiling_path || !plan.output_path)
        return error_set_kind(error, ERROR_USAGE, "give -d DIR and -o OUT; see --help");
    if (!rank_list_from_flags(invocation, &plan.rank_list, error) || !venue_open(invocation, &plan, NULL, venue, error))
        return false;
    struct job *job = ARENA_NEW(arena, struct job);
    struct mode_request *mode = ARENA_NEW(arena, struct mode_request);
    *job = (struct job){venue->search.root, plan.output_path, EVERY_STEP};
    mode->recipe = &collect_recipe;
    struct analysis_request request = {.job = job,
                                       .capture = venue->captures.items,
                                       .rank_list = plan.rank_list,
                                       .modes = mode,
                                       .mode_count = 1,
                                       .resources = plan.resources,
                                       .executor = venue->executor,
                                       .progress = progress_bar_create(arena)};
    finished->outcome = (struct outcome){.notes = venue->search.notes, .note_count = venue->search.note_count};
    if (venue->captures.count > 1)
        ARENA_PUSH(arena, finished->outcome.notes, finished->outcome.note_count,
                   arena_printf(arena,
                                "there are %zu captures here, and only %s is copied; give another's folder to -d",
                                venue->captures.count, *request.capture->name ? request.capture->name : "."));
    bool ok = analysis_run(arena, &request, &finished->outcome, &finished->stats, error);
    progress_bar_erase(request.progress);
    return ok;
}

static enum exit_code run_collect(struct invocation *invocation)
{
    struct finished finished = {0};
    struct error error;
    if (!copy_ranks(invocation, &finished, &error))
        return command_fail(&error);
    const struct mode_outcome *mode = finished.outcome.modes;
    summary_print_problems(invocation->arena, &finished);
    if (mode->failure)
        return EXIT_FAILED;
    size_t copied = mode->rank_count - mode->left_out_count;
    terminal_print(stdout, STYLE_PLAIN,
                   arena_printf(invocation->arena, "%zu rank%s in %s", copied, copied == 1 ? " is" : "s are",
                                finished.outcome.job->results_folder));
    putchar('\n');
    return mode->left_out_count ? EXIT_PARTIAL : EXIT_COMPLETE;
}

const struct command collect_command = {
    .name = "collect",
    .usage = "-d DIR -o OUT [--rank_list RANKS] [--slurm --node_local] [FLAGS]",
    .summary = "Copy chosen ranks' profiles off the nodes' own disks",
    .groups = {{"What to copy", FLAGS}, {"Several nodes", SPREAD_FLAGS}, {"Resources", RESOURCE_FLAGS}},
    .run = run_collect,
};
