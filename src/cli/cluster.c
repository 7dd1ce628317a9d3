/* `msprof-cluster [cluster]`: find the captures, analyze, write, and report. */
#include "cli/cluster.h"

#include <time.h>

#include "base/interrupt.h"
#include "cli/machine_output.h"
#include "cli/progress_bar.h"
#include "cli/summary.h"
#include "cli/venue.h"
#include "output/staging.h"
#include "profile/instances.h"
#include "report/verdict_markdown.h"

const struct flag RUN_FLAGS[] = {
    {"each_capture", FLAG_SWITCH, .help = "Where DIR holds several captures, analyze each into a folder of its own"},
    {"allow_partial", FLAG_SWITCH, .help = "Exit with 0, not 3, when some ranks or modes were left out"},
    {"json", FLAG_SWITCH, .help = "Print the outcome as JSON"},
    {"stats", FLAG_SWITCH, .help = "Print the time, memory and rows of each stage"},
    {0},
};

const struct flag PEER_FLAGS[] = {
    {"agent", FLAG_SWITCH, .help = "Print only JSON, in the form that msprof-analyze does"},
    {"force", FLAG_SWITCH, .help = "No effect: files' owners and sizes are never a reason to refuse them"},
    {"parallel_mode", FLAG_CHOICE, "concurrent", NULL, "No effect: see --jobs"},
    {0},
};

struct run {
    const struct invocation *invocation;
    struct plan plan;
    struct venue venue;
    struct run_stats stats;
    int64_t started_at;
};

static bool has(const struct run *run, const char *flag)
{
    const struct setting *setting = settings_find(&run->invocation->flags, flag);
    return setting && setting->is_given;
}

static void add_notes(struct arena *arena, struct outcome *outcome, const char *const *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARENA_PUSH(arena, outcome->notes, outcome->note_count, notes[i]);
}

static const char *shown_name(const struct capture *capture)
{
    return *capture->name ? capture->name : ".";
}

static const char *other_captures_note(struct arena *arena, const struct run *run)
{
    enum { MOST_NAMED = 10 };
    const struct captures *captures = &run->venue.captures;
    struct buffer note = {.arena = arena};
    buffer_printf(&note,
                  "there are %zu captures here. This is %s, the newest whole one; not analyzed:", captures->count,
                  shown_name(&captures->items[0]));
    for (size_t i = 1; i < MIN_OF(captures->count, (size_t)MOST_NAMED); i++)
        buffer_printf(&note, "%s %s", i > 1 ? "," : "", shown_name(&captures->items[i]));
    buffer_printf(&note, "%s. Give one's folder to -d, or add --each_capture",
                  captures->count > MOST_NAMED ? ", ..." : "");
    return buffer_string(&note);
}

/* With --each_capture, the captures' own folders are repeated below the output folder. */
static const char *results_folder(struct arena *arena, const struct run *run, const struct capture *capture)
{
    const struct search *search = &run->venue.search;
    const char *folder = search->archive_folder ? search->archive_folder : search->root;
    folder = run->plan.output_path ? run->plan.output_path : folder;
    if (has(run, "each_capture")) {
        char *name = arena_strdup(arena, capture->name);
        for (char *star = name; (star = strchr(star, '*'));)
            *star = '_';
        folder = path_join(arena, folder, name);
    }
    return path_join(arena, folder, RESULTS_FOLDER);
}

/* Why nothing should be written: a mode's flags were wrong, or no mode has results. NULL otherwise. */
static const struct error *blocking_failure(const struct outcome *outcome)
{
    bool has_results = false;
    for (size_t i = 0; i < outcome->mode_count; i++) {
        if (outcome->modes[i].failure && outcome->modes[i].failure->kind == ERROR_USAGE)
            return outcome->modes[i].failure;
        has_results |= !outcome->modes[i].failure;
    }
    return has_results ? NULL : outcome->modes[0].failure;
}

static struct analysis_request request_for(struct arena *arena, const struct run *run, const struct capture *capture)
{
    const struct plan *plan = &run->plan;
    struct job *job = ARENA_NEW(arena, struct job);
    *job = (struct job){run->venue.search.root, results_folder(arena, run, capture), plan->step_id, plan->exports,
                        run->venue.search.archive_facts};
    return (struct analysis_request){.job = job,
                                     .capture = capture,
                                     .rank_list = plan->rank_list,
                                     .modes = plan->choice.modes,
                                     .mode_count = plan->choice.count,
                                     .resources = plan->resources,
                                     .executor = run->venue.executor,
                                     .progress = has(run, "agent") ? NULL : progress_bar_create(arena)};
}

static bool write_documents(struct arena *arena, const struct plan *plan, struct finished *finished,
                            struct error *error)
{
    struct report_request request = *plan->report;
    request.folder = finished->outcome.job->results_folder;
    request.database = path_join(arena, request.folder, RESULTS_DATABASE);
    request.capture = finished->outcome.capture;
    request.job = finished->outcome.job;
    request.threads = plan->resources.threads;
    request.memory_bytes = plan->resources.memory_bytes;
    return report_write(arena, &request, &finished->documents, error) ||
           error_prefix(error, "the results were written, but not the report");
}

static const struct error *analyze(struct arena *arena, struct run *run, const struct capture *capture,
                                   struct finished *finished)
{
    const struct plan *plan = &run->plan;
    struct error *error = ARENA_NEW(arena, struct error);
    struct analysis_request request = request_for(arena, run, capture);
    bool ok = staging_check(arena, request.job->results_folder, error) &&
              analysis_run(arena, &request, &finished->outcome, &run->stats, error);
    progress_bar_erase(request.progress);
    if (request.executor->release && !has(run, "each_capture"))
        request.executor->release(request.executor);
    if (!ok || blocking_failure(&finished->outcome))
        return ok ? blocking_failure(&finished->outcome) : error;
    outcome_add_reports(arena, &finished->outcome);
    finished->written = outcome_write(arena, &finished->outcome, plan->resources.threads, error);
    ok = finished->written && (!plan->report || write_documents(arena, plan, finished, error));
    run_stats_charge(&run->stats, STAGE_WRITE);
    return ok ? NULL : error;
}

static enum exit_code report(struct arena *arena, const struct run *run, struct finished *finished)
{
    bool is_partial = !finished_is_whole(finished) && !has(run, "allow_partial");
    finished->code = finished->failure ? exit_code_of(finished->failure) : is_partial ? EXIT_PARTIAL : EXIT_COMPLETE;
    finished->stats = run->stats;
    if (has(run, "agent")) {
        agent_print_finished(arena, finished);
        return finished->code;
    }
    summary_print_problems(arena, finished);
    if (has(run, "json"))
        json_print_finished(arena, finished);
    else if (!finished->failure)
        summary_print_answer(arena, finished);
    if (has(run, "stats") && !finished->failure)
        summary_print_stats(arena, &run->stats);
    return finished->code;
}

static enum exit_code run_capture(struct run *run, const struct capture *capture)
{
    struct arena *arena = arena_create();
    struct finished finished = {
        .outcome = {.capture = capture, .command = run->invocation->command_line, .started_at = run->started_at}};
    struct outcome *outcome = &finished.outcome;
    add_notes(arena, outcome, run->plan.choice.notes, run->plan.choice.note_count);
    add_notes(arena, outcome, run->venue.search.notes, run->venue.search.note_count);
    if (run->venue.captures.count > 1)
        add_notes(arena, outcome,
                  &(const char *){has(run, "each_capture") ? arena_printf(arena, "capture %s", shown_name(capture))
                                                           : other_captures_note(arena, run)},
                  1);
    add_notes(arena, outcome, capture->notes, capture->note_count);
    finished.failure = analyze(arena, run, capture, &finished);
    enum exit_code code = run->venue.executor->is_paused ? EXIT_COMPLETE : report(arena, run, &finished);
    arena_destroy(arena);
    run_stats_start(&run->stats);
    return code;
}

enum exit_code cluster_conclude(const struct invocation *invocation, struct finished *finished)
{
    return report(invocation->arena, &(struct run){invocation}, finished);
}

enum exit_code cluster_fail(const struct invocation *invocation, const struct error *error)
{
    return report(invocation->arena, &(struct run){invocation}, &(struct finished){.failure = error});
}

/* Settles the plan's modes too, where they depend on what is found. */
static bool open_venue(struct run *run, struct executor *executor, struct error *error)
{
    struct plan *plan = &run->plan;
    struct venue *venue = &run->venue;
    if (!venue_open(run->invocation, plan, executor, venue, error)) {
        if (!plan->for_runs.count || !venue->search.run_count || venue->search.count || venue->executor != executor)
            return false;
        plan->choice = plan->for_runs;
        return venue_open(run->invocation, plan, executor, venue, error);
    }
    size_t apart = venue->captures.count;
    if (plan->for_instances.count && !has(run, "each_capture"))
        captures_join_instances(run->invocation->arena, &venue->captures);
    if (venue->captures.count < apart)
        plan->choice = plan->for_instances;
    return true;
}

enum exit_code cluster_run(const struct invocation *invocation, const struct plan *plan, struct executor *executor)
{
    struct run run = {invocation, *plan, .started_at = time(NULL)};
    struct error error;
    run_stats_start(&run.stats);
    if (!open_venue(&run, executor, &error))
        return cluster_fail(invocation, &error);
    run_stats_charge(&run.stats, STAGE_DISCOVER);

    enum exit_code code = run_capture(&run, &run.venue.captures.items[0]);
    for (size_t i = 1; has(&run, "each_capture") && i < run.venue.captures.count; i++) {
        if (!interrupt_check(&error))
            return EXIT_FAILED;
        enum exit_code next = run_capture(&run, &run.venue.captures.items[i]);
        bool none_written = (code == EXIT_FAILED || code == EXIT_USAGE) && (next == EXIT_FAILED || next == EXIT_USAGE);
        if (next != code && !none_written)
            code = has(&run, "allow_partial") ? EXIT_COMPLETE : EXIT_PARTIAL;
    }
    return code;
}

enum exit_code cluster_map(const struct invocation *invocation, const struct plan *plan, struct executor *executor)
{
    struct run run = {invocation, *plan};
    struct error error;
    if (!venue_open(invocation, plan, executor, &run.venue, &error))
        return cluster_fail(invocation, &error);
    struct analysis_request request = request_for(invocation->arena, &run, &run.venue.captures.items[0]);
    request.progress = NULL;
    bool ok = analysis_run(invocation->arena, &request, &(struct outcome){0}, &run.stats, &error);
    return ok || executor->is_paused ? EXIT_COMPLETE : cluster_fail(invocation, &error);
}

static enum exit_code run_cluster(struct invocation *invocation)
{
    struct plan plan;
    struct error error;
    return plan_from_flags(invocation, &plan, &error) ? cluster_run(invocation, &plan, NULL)
                                                      : cluster_fail(invocation, &error);
}

const struct command cluster_command = {
    .name = "cluster",
    .usage = "-d DIR [-m MODE[,MODE...]] [-o OUT] [FLAGS]",
    .summary = "Analyze the profiles of an Ascend NPU job (the default command)",
    .groups = {{"What to analyze", ANALYSIS_FLAGS},
               {"The run", RUN_FLAGS},
               {"Resources", RESOURCE_FLAGS},
               {"The cache", CACHE_FLAGS},
               {"Several nodes", SPREAD_FLAGS},
               {"For scripts written for msprof-analyze", PEER_FLAGS}},
    .takes_mode_flags = true,
    .run = run_cluster,
};
