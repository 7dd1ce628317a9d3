/* cluster_time_compare_summary: cluster_time_summary's figures beside those of an earlier run. */
#include "base/aggregate.h"
#include "base/file.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "profile/db/database.h"
#include "recipes/recipe.h"

#define SUMMARY "ClusterTimeSummary"

enum { SHOWN = 3 };

static const struct flag FLAGS[] = {
    {"bp", FLAG_PATH, "DIR", NULL, "The baseline: where an earlier cluster_time_summary put cluster_analysis_output"},
    {0},
};

static const struct figure {
    const char *column, *label;
} FIGURES[] = {
    {"stepTime", "Step"},
    {"computation", "Computing"},
    {"communicationNotOverlapComputation", "Communication, not overlapped"},
    {"communicationOverlapComputation", "Communication, overlapped"},
    {"communication"},
    {"free", "Idle"},
    {"communicationWaitStageTime"},
    {"communicationTransmitStageTime"},
    {"memory"},
    {"memoryNotOverlapComputationCommunication", "Copies, not overlapped"},
};

static const struct result_spec COMPARISON = {"ClusterTimeCompareSummary",
                                              "cluster_time_compare_summary.csv",
                                              "Each figure of ClusterTimeSummary, the baseline's for the same rank and "
                                              "step, and the difference, in microseconds.",
                                              {CHART_LINE, "rank", "stepTimeDiff", "step"}};

/* --bp may also name the results folder or the database itself. */
static const char *find_database(struct arena *arena, const char *given)
{
    static const char *const BELOW[] = {RESULTS_FOLDER "/cluster_analysis.db", "cluster_analysis.db"};
    for (size_t i = 0; i < COUNT_OF(BELOW); i++)
        if (path_exists(path_join(arena, given, BELOW[i])))
            return path_join(arena, given, BELOW[i]);
    return text_ends_with(text_of(arena, given), ".db") && path_exists(given) ? given : NULL;
}

static const struct table *read_baseline(struct reducer *reducer, const char *path)
{
    struct arena *arena = reducer->arena;
    struct reading *reading = ARENA_NEW(arena, struct reading);
    *reading = (struct reading){arena, 1, reducer->scratch_folder};
    struct database *database = database_open(arena, path, reading, reducer->error);
    const struct schema *schema = database ? database_schema(database, SUMMARY, reducer->error) : NULL;
    if (!schema)
        return NULL;
    struct buffer columns = {.arena = arena};
    buffer_puts(&columns, "rank, step");
    for (const struct figure *figure = FIGURES; figure < FIGURES + COUNT_OF(FIGURES); figure++) {
        size_t place = schema_find(schema, figure->column);
        bool is_integer = place != NO_COLUMN && schema_is_integer(&schema->columns[place]);
        buffer_printf(&columns, ", %sBase=%s:%s", figure->column, figure->column, is_integer ? "int" : "real");
    }
    return database_read(database, SUMMARY, buffer_string(&columns), reducer->error);
}

static void add_difference(struct table *table, const char *column)
{
    struct arena *arena = table->arena;
    const struct table *pair = table_select(arena, table, arena_printf(arena, "%s:real, %sBase:real", column, column));
    double *differences = table_add_reals(table, arena_printf(arena, "%sDiff", column));
    for (size_t row = 0; row < table->row_count; row++)
        differences[row] = pair->columns[0].reals[row] - pair->columns[1].reals[row];
}

/* The mean of a column of microseconds, in nanoseconds. */
static double mean_ns(struct arena *arena, const struct table *table, const char *column, const char *suffix)
{
    return 1000 * table_reals(table_aggregate(arena, table, NULL, arena_printf(arena, "us=mean(%s%s)", column, suffix)),
                              "us")[0];
}

static void say_changes(struct reducer *reducer, const struct table *table)
{
    struct arena *arena = reducer->arena;
    struct table *parts =
        table_new(arena, "parts", "Part:text, BaselineNs:real, NowNs:real, ChangeNs:real, Change(%):real");
    for (const struct figure *figure = FIGURES; figure < FIGURES + COUNT_OF(FIGURES); figure++) {
        double before = mean_ns(arena, table, figure->column, "Base"), now = mean_ns(arena, table, figure->column, "");
        if (figure->label)
            TABLE_APPEND(parts, TEXT(text_of(arena, figure->label)), REAL(before), REAL(now), REAL(now - before),
                         REAL(before > 0 ? (now - before) / before * 100 : NULL_REAL));
    }
    reduce_say(reducer, parts, "The mean step, against the baseline:");
    struct table *ranks = table_aggregate(arena, table, "rank", "ChangeNs=mean(computationDiff)");
    double *change = table_reals(ranks, "ChangeNs"), *size = table_add_reals(ranks, "size");
    for (size_t row = 0; row < ranks->row_count; row++)
        size[row] = fabs(change[row] *= 1000);
    reduce_say(reducer, table_select(arena, table_top(arena, ranks, "-size, rank", SHOWN), "Rank=rank, ChangeNs"),
               "The ranks whose computing changed most, for each step:");
}

static const char *steps_of(struct arena *arena, const struct table *table)
{
    table = table_drop_nulls(arena, table, "step");
    return table->row_count ? rank_set_format(arena, rank_set_of(arena, table_ints(table, "step"), table->row_count))
                            : "none";
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const char *given = settings_text(reducer->flags, "bp"), *path = find_database(arena, given);
    const struct table *baseline = path ? read_baseline(reducer, path) : NULL;
    if (!baseline && (!path || reducer->error->kind == ERROR_LACKING))
        return error_set_kind(reducer->error, ERROR_USAGE,
                              "--bp %s holds no " SUMMARY "; run -m cluster_time_summary on the baseline first, with "
                              "its results going there",
                              given);
    if (!baseline)
        return error_prefix(reducer->error, "--bp %s", given);
    const struct table *current = reduce_earlier(reducer, SUMMARY);
    if (!current)
        return reduce_lacks(reducer, "cluster_time_summary has no result to compare");

    struct table *table = table_join(arena, current, baseline, "rank, step", JOIN_INNER);
    struct buffer columns = {.arena = arena};
    buffer_puts(&columns, "rank, step");
    for (const struct figure *figure = FIGURES; figure < FIGURES + COUNT_OF(FIGURES); figure++) {
        const char *name = figure->column, *base = arena_printf(arena, "%sBase", name);
        bool is_integer =
            table_column(table, name)->type == COLUMN_INT && table_column(table, base)->type == COLUMN_INT;
        add_difference(table, name);
        buffer_printf(&columns, ", %s, %s, %sDiff%s", name, base, name, is_integer ? ":int" : "");
    }
    if (!table->row_count)
        return reduce_lacks(reducer, "no rank has a step in both: the steps are %s here and %s in the baseline",
                            steps_of(arena, current), steps_of(arena, baseline));
    if (table->row_count < current->row_count)
        reduce_note(reducer, "%zu of %zu rows are not compared, since the baseline lacks their rank or step",
                    current->row_count - table->row_count, current->row_count);
    reduce_result(reducer, &COMPARISON, table_select(arena, table, buffer_string(&columns)));
    say_changes(reducer, table);
    return true;
}

const struct recipe cluster_time_compare_summary_recipe = {
    .name = "cluster_time_compare_summary",
    .question = "Which part of the step grew or shrank since a baseline, and on which ranks?",
    .version = 1,
    .folder = "ClusterTimeCompareSummary",
    .flags = FLAGS,
    .after = "cluster_time_summary",
    .side_input = "bp",
    .results = {&COMPARISON},
    .rounds = {{.reduce = reduce}},
};
