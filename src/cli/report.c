/* `msprof-cluster report`: run the modes that the documents need, or take finished results, and write them. */
#include "report/report.h"
#include "cli/cluster.h"
#include "cli/spread.h"

#define NEEDED_MODES "diagnose,bottleneck,operator_shares"
#define INSTANCE_MODES "bottleneck,operator_shares" /* ranks of different instances are not peers */
#define LINK_MODE "communication_matrix"

static const struct flag REPORT_FLAGS[] = {
    {"format", FLAG_TEXT, "FORMAT[,FORMAT...]", "html", "The documents to write: html, md or pdf"},
    {"lang", FLAG_CHOICE, "en|zh", NULL, "Their language (default: the reader's browser's, or else the locale's)"},
    {"timeline_ranks", FLAG_TEXT, "RANKS", NULL,
     "The ranks whose timelines the page holds, such as 0,5-7, or none (default: the suspects and a healthy one)"},
    {"timeline_events", FLAG_INT, "N", NULL, "Thin those timelines to this many marks in all (default: 500000)",
     .least = 1},
    {0},
};

static bool request_from_flags(const struct invocation *invocation, struct report_request *request, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    const char *ranks = settings_text(flags, "timeline_ranks");
    struct rank_set *set = ranks ? ARENA_NEW(arena, struct rank_set) : NULL;
    *request = (struct report_request){.formats = report_formats_parse(arena, settings_text(flags, "format"), error),
                                       .language = settings_text(flags, "lang"),
                                       .timeline_ranks = set,
                                       .timeline_events = (size_t)settings_int(flags, "timeline_events"),
                                       .scratch_folder = resources_from_flags(flags).scratch_folder};
    if (!request->formats)
        return error_prefix(error, "--format");
    return !ranks || !strcmp(ranks, "none") || rank_set_parse(arena, ranks, set, error) ||
           error_prefix(error, "--timeline_ranks %s", ranks);
}

/* The results that -d names: their database, or its folder. NULL for profiles. */
static const char *database_named(struct arena *arena, const char *path)
{
    const char *inside = path_join(arena, path, RESULTS_DATABASE);
    if (path_exists(inside))
        return inside;
    const struct text *name = text_of(arena, path_name(path));
    return text_starts_with(name, "cluster_analysis") && text_ends_with(name, ".db") ? path : NULL;
}

static enum exit_code report_results(const struct invocation *invocation, struct report_request *request)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    const char *output = settings_text(flags, "output_path");
    struct error error;
    if (settings_given(flags, "mode") || settings_given(flags, "rank_list") || settings_given(flags, "step_id") ||
        settings_given(flags, "csv") || settings_given(flags, "each_capture") || invocation->mode_argument_count ||
        spread_is_wanted(flags)) {
        error_set_kind(&error, ERROR_USAGE,
                       "%s holds finished results, so flags that shape an analysis do not apply: give -d the profiles",
                       request->database);
        return cluster_fail(invocation, &error);
    }
    request->folder = output ? path_join(arena, output, RESULTS_FOLDER) : path_parent(arena, request->database);
    struct finished finished = {.outcome.job = &(struct job){request->database, request->folder}};
    if (!report_write(arena, request, &finished.documents, &error))
        return cluster_fail(invocation, &error);
    finished.written = &(struct written){0};
    return cluster_conclude(invocation, &finished);
}

/* NULL if the choice does not have it. */
static const struct mode_request *mode_in(const struct mode_choice *choice, const char *name)
{
    for (size_t i = 0; i < choice->count; i++)
        if (!strcmp(choice->modes[i].recipe->name, name))
            return &choice->modes[i];
    return NULL;
}

/* The user's modes, and as many of the report's own as the data supports. */
static bool make_plan(struct invocation *invocation, struct plan *plan, struct error *error)
{
    struct setting *modes = settings_find(&invocation->flags, "mode");
    struct mode_choice theirs = {0};
    if (modes->is_given && !mode_choice_parse(invocation, modes->value, &theirs, error))
        return false;
    if (!theirs.count || !theirs.modes[0].recipe->reads_runs) {
        /* These two write the links' tables, or the same ones as the mode that does. */
        bool has_links = mode_in(&theirs, "all") || mode_in(&theirs, "communication_time");
        modes->value = arena_printf(invocation->arena, NEEDED_MODES "%s%s%s", has_links ? "" : "," LINK_MODE,
                                    theirs.count ? "," : "", theirs.count ? modes->value : "");
    }
    if (!plan_from_flags(invocation, plan, error))
        return false;
    if (!theirs.count && !(mode_choice_parse(invocation, "bubble", &plan->for_runs, error) &&
                           mode_choice_parse(invocation, INSTANCE_MODES, &plan->for_instances, error)))
        return false;
    for (struct mode_request *mode = plan->choice.modes; mode < plan->choice.modes + plan->choice.count; mode++) {
        const struct mode_request *asked = mode_in(&theirs, mode->recipe->name);
        mode->if_supported = !asked || asked->if_supported;
    }
    return true;
}

static enum exit_code run_report(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const char *path = settings_text(&invocation->flags, "profiling_path");
    struct report_request request;
    struct plan plan;
    struct error error;
    if (!request_from_flags(invocation, &request, &error))
        return cluster_fail(invocation, &error);
    if (path && (request.database = database_named(arena, path)))
        return report_results(invocation, &request);
    if (request.language)
        ARENA_PUSH(arena, invocation->mode_arguments, invocation->mode_argument_count,
                   (struct mode_argument){"lang", request.language});
    if (!make_plan(invocation, &plan, &error))
        return cluster_fail(invocation, &error);
    plan.report = &request;
    return cluster_run(invocation, &plan, NULL);
}

const struct command report_command = {
    .name = "report",
    .usage = "-d DIR|cluster_analysis.db [--format html,md,pdf] [-o OUT] [FLAGS]",
    .summary = "Diagnose a job, and write the answer as one page to send on, or as Markdown or PDF",
    .groups = {{"The report", REPORT_FLAGS},
               {"What to analyze", REPORTED_ANALYSIS_FLAGS},
               {"The run", RUN_FLAGS},
               {"Resources", RESOURCE_FLAGS},
               {"The cache", CACHE_FLAGS},
               {"Several nodes", SPREAD_FLAGS}},
    .takes_mode_flags = true,
    .run = run_report,
};
