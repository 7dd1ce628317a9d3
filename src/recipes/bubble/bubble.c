/* bubble: where a PyPTO kernel's cores wait, and how its runs compare. Each run is a rank, from the oldest. */
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "profile/pypto/source.h"
#include "recipes/bubble/figures.h"
#include "recipes/bubble/report.h"
#include "recipes/recipe.h"

#define FOLDER "Bubble"

static const struct flag FLAGS[] = {FINDING_FLAGS, {0}};

static const struct need LOG_CORES = {
    "BUBBLE_CORES", "Core=core:text, Kind=kind:text, Tasks=tasks, WorkUs=workUs:real, WaitUs=waitUs:real, "
                    "ScheduleWaitUs=scheduleWaitUs:real, PredecessorWaitUs=predecessorWaitUs:real"};
static const struct need LOG_TASKS = {"BUBBLE_TASKS", "Task=task, label:text, core:text, scheduleWaitUs:real",
                                      .optional = true};
static const struct need NOTE = {"BUBBLE_NOTE", BUBBLE_NOTE_COLUMNS}, FILES = {"BUBBLE_FILES", BUBBLE_FILE_COLUMNS};

static const struct result_spec RUNS = {"BubbleRuns",
                                        "runs.csv",
                                        "Each run's kernel time, ratings and note, from the oldest.",
                                        {CHART_BAR, "Name", "KernelUs"}};
static const struct result_spec STATISTICS = {"BubbleStatistics", "statistics.csv",
                                              "Each run's figures for all cores, the AIC cores and the AIV cores."};
static const struct result_spec CORES = {"BubbleCores", "cores.csv", "How long each core worked and waited."};
static const struct result_spec TASKS = {"BubbleTasks", "tasks.csv", "The tasks that waited longest to be scheduled."};
static const struct result_spec VERDICT[] = VERDICT_SPECS("Bubble");

static void emit_with_run(struct mapper *mapper, const char *name, const struct table *table)
{
    struct table *numbered = table_with_rows(mapper->arena, name, table->row_count);
    table_add_constant(numbered, "Run", INT(mapper->rank));
    for (const struct column *column = table->columns; column < table->columns + table->column_count; column++)
        table_add_column(numbered, column->name, column->type, column->cells);
    map_emit(mapper, name, numbered);
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *cores = map_read(mapper, &LOG_CORES);
    cores_add_figures(cores);
    const struct table *statistics = cores_statistics(arena, cores), *note = map_read(mapper, &NOTE);
    struct table *run = statistics_rate(arena, statistics);
    if (isnan(table_reals(run, "Utilization")[0]) || isnan(table_reals(run, "BubbleRate")[0]))
        return map_lacks(mapper, BUBBLE_LOG " lists no AIC or AIV core that ran a task");
    table_add_constant(run, "Change", TEXT(table_texts(note, "change")[0]));
    table_add_constant(run, "Accuracy", TEXT(table_texts(note, "accuracy")[0]));
    /* A task may be listed twice: for the kernel, and for its core. */
    const struct table *tasks =
        table_aggregate(arena, map_read(mapper, &LOG_TASKS), "Task",
                        "Label=first(label), Core=first(core), ScheduleWaitUs=max(scheduleWaitUs)");
    emit_with_run(mapper, "run", run);
    emit_with_run(mapper, "statistics", statistics);
    emit_with_run(mapper, "cores", cores);
    emit_with_run(mapper, "tasks", table_sort(arena, tasks, "-ScheduleWaitUs, Task"));
    map_emit(mapper, "files", map_read(mapper, &FILES));
    return true;
}

/* "" for the folder that was searched. */
static const char *folder_of(const struct reducer *reducer, int64_t run)
{
    const char *path = reducer->capture->ranks[run].path, *below = path_below(path, reducer->job->root);
    return below ? below : path;
}

static const struct text *name_of(const struct reducer *reducer, int64_t run)
{
    const char *folder = folder_of(reducer, run);
    return text_of(reducer->arena, *folder ? folder : path_name(reducer->job->root));
}

static struct table *compare_runs(struct reducer *reducer, const struct table *thresholds)
{
    struct table *runs = reduce_gather(reducer, "run");
    const struct text **names = table_add_texts(runs, "Name");
    double *difference_us = table_add_reals(runs, "SincePreviousUs");
    double *since_previous = table_add_reals(runs, "SincePrevious"), *since_first = table_add_reals(runs, "SinceFirst");
    const double *kernel_us = table_reals(runs, "KernelUs");
    for (size_t row = 0; row < runs->row_count; row++)
        names[row] = name_of(reducer, table_ints(runs, "Run")[row]);
    for (size_t row = 1; row < runs->row_count; row++) {
        difference_us[row] = kernel_us[row] - kernel_us[row - 1];
        since_previous[row] = difference_us[row] / kernel_us[row - 1];
        since_first[row] = (kernel_us[row] - kernel_us[0]) / kernel_us[0];
    }
    runs_judge(runs, thresholds);
    return table_select(reducer->arena, runs,
                        "Run, Name, KernelUs, SincePreviousUs, SincePrevious, SinceFirst, Utilization, BubbleRate, "
                        "AicBalance, AivBalance, RatedBalance, AicPredecessorWaitUs, UtilizationStars, "
                        "BubbleRateStars, BalanceStars, Stars, Bottlenecks, TuneNext, Change, Accuracy");
}

static struct table *runs_left_out(const struct reducer *reducer)
{
    struct table *names = table_new(reducer->arena, "left out", "Name:text");
    for (int64_t run = 0; run < (int64_t)reducer->capture->rank_count; run++)
        if (!rank_set_has(reducer->ranks, run))
            TABLE_APPEND(names, TEXT(name_of(reducer, run)));
    return names;
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct findings *findings = findings_start(reducer);
    if (!findings)
        return false;
    const struct table *runs = compare_runs(reducer, findings->thresholds);
    reduce_result(reducer, &RUNS, runs);
    reduce_pass(reducer, &STATISTICS, "statistics");
    reduce_pass(reducer, &CORES, "cores");
    reduce_pass(reducer, &TASKS, "tasks");

    int64_t newest = table_ints(runs, "Run")[runs->row_count - 1];
    struct kernel_run run = {
        table_slice(arena, runs, runs->row_count - 1, 1), reduce_of_rank(reducer, arena, "cores", newest),
        reduce_of_rank(reducer, arena, "tasks", newest), reduce_of_rank(reducer, arena, "statistics", newest),
        reduce_of_rank(reducer, arena, "files", newest)};
    run_add_findings(findings, &run);
    findings->verdict.report_path = NULL;
    findings->verdict.is_quiet = true;
    findings_publish(findings, VERDICT, REPORT_TITLE);

    struct report report = {findings, &run, runs, runs_left_out(reducer), folder_of(reducer, newest)};
    const char *page = report_markdown(&report);
    reduce_file(reducer, FOLDER "/performance_analysis_report.md", page, strlen(page));
    reduce_say(reducer, NULL, "%s", report_line(&report));
    return true;
}

const struct recipe bubble_recipe = {
    .name = "bubble",
    .question = "Where do a PyPTO kernel's cores wait, and how do its runs compare?",
    .version = 1,
    .folder = FOLDER,
    .flags = FLAGS,
    .reads_runs = true,
    .results = {&RUNS, &STATISTICS, &CORES, &TASKS, VERDICT_RESULTS(VERDICT)},
    .rounds = {{{&LOG_CORES, &LOG_TASKS, &NOTE, &FILES}, map, reduce}},
};
