#include "recipes/communication/analyzer.h"

#include <inttypes.h>

#include "base/group.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"

const struct need METADATA = {"META_DATA", "name:text, value:text", .optional = true};
static const struct need STEP_NAMES = {"StepTraceTime", "step:text", .optional = true};
static const struct need STARTS = {"CommAnalyzerTime", "hccl_op_name:text, group_name:text, start_timestamp:real",
                                   .optional = true};

bool all_text_only(const struct reducer *reducer)
{
    const struct capture *capture = reducer->capture;
    for (size_t i = 0; i < capture->rank_count; i++)
        if (!is_text_only(&capture->ranks[i]) && rank_set_has(reducer->ranks, capture->ranks[i].rank))
            return false;
    return true;
}

bool metadata_read(struct mapper *mapper, const char *name, const struct text **value)
{
    *value = NULL;
    if (is_analysis_only(mapper->location))
        return true;
    const struct table *metadata = map_read(mapper, &METADATA);
    for (size_t row = 0; metadata && !*value && row < metadata->row_count; row++)
        if (text_is(table_texts(metadata, "name")[row], name))
            *value = table_texts(metadata, "value")[row];
    return metadata != NULL;
}

/* Sends and receives are point to point. This runs for each operator, so it looks only where a word could be. */
static bool is_p2p_name(const struct text *name)
{
    for (const char *at = name->chars; *at && strncmp(at, "__", 2) != 0; at++) {
        char lower = (char)(*at | 0x20);
        if (lower == 's' ? !strncasecmp(at, "send", 4)
                         : lower == 'r' && (!strncasecmp(at, "recv", 4) || !strncasecmp(at, "receive", 7)))
            return true;
    }
    return false;
}

static bool fill_blanks(struct table *table, const char *column, const struct text *filler)
{
    const struct text **cells = table_texts(table, column);
    size_t row = 0;
    while (row < table->row_count && cells[row] && cells[row]->size)
        row++;
    if (row == table->row_count)
        return false;
    const struct text **filled = table_add_texts(table, column);
    for (row = 0; row < table->row_count; row++)
        filled[row] = cells[row] && cells[row]->size ? cells[row] : filler;
    return true;
}

static void fill_types(struct arena *arena, struct table *table)
{
    const struct text *none = text_of(arena, ""), *p2p = text_of(arena, "p2p"),
                      *collective = text_of(arena, "collective");
    if (!fill_blanks(table, "type", none))
        return;
    const struct text **types = table_texts(table, "type"), **names = table_texts(table, "hccl_op_name");
    for (size_t row = 0; row < table->row_count; row++)
        if (types[row] == none)
            types[row] = is_p2p_name(names[row]) ? p2p : collective;
}

static bool names_steps(const struct table *table)
{
    const struct text **steps = table_texts(table, "step");
    for (size_t row = 0; row < table->row_count; row++)
        if (!text_is(steps[row], STEP_PREFIX))
            return true;
    return false;
}

/* MindStudio Insight shows an empty page unless the communication and the step times name a step alike. */
static bool borrow_step_name(struct mapper *mapper, struct table *table)
{
    if (mapper->location->layout == LAYOUT_MSPROF)
        return true;
    const struct table *steps = map_read(mapper, &STEP_NAMES);
    if (steps && steps->row_count == 1)
        table_add_constant(
            table, "step",
            TEXT(text_printf(mapper->arena, STEP_PREFIX "%s", text_chars(table_texts(steps, "step")[0]))));
    return steps != NULL;
}

struct table *rows_of_named_step(struct mapper *mapper, const struct table *table, const char *prefix)
{
    struct arena *arena = mapper->arena;
    int64_t wanted = mapper->job->step_id;
    struct table *rows = table_where(arena, table, "step", text_is, arena_printf(arena, "%s%" PRId64, prefix, wanted));
    if (rows->row_count)
        return rows;
    const struct table *steps = table_distinct(arena, table_select(arena, table, "step"), "step");
    struct rank_set ids = {0};
    for (size_t row = 0, skip = strlen(prefix); row < steps->row_count; row++) {
        const struct text *step = steps->columns[0].texts[row];
        int64_t id;
        if (text_starts_with(step, prefix) && number_parse_int(step->chars + skip, step->size - skip, &id))
            ARENA_PUSH(arena, ids.items, ids.count, id);
    }
    error_set_kind(mapper->error, ERROR_USAGE, "there is no step %" PRId64 "; the steps are %s", wanted,
                   ids.count ? rank_set_format(arena, rank_set_of(arena, ids.items, ids.count)) : "not numbered");
    return NULL;
}

/* Where the tables know no steps, an operator belongs to the step in which it starts. */
static struct table *rows_of_timed_step(struct mapper *mapper, const struct table *table)
{
    struct arena *arena = mapper->arena;
    struct interval step;
    struct table *starts = map_step(mapper, &step) ? map_read(mapper, &STARTS) : NULL;
    if (!starts)
        return NULL;
    fill_blanks(starts, "group_name", text_of(arena, ""));
    const double *start_us = table_reals(starts, "start_timestamp");
    bool *keep = ARENA_ARRAY(arena, bool, starts->row_count);
    for (size_t row = 0; row < starts->row_count; row++)
        keep[row] = start_us[row] >= (double)step.start_ns / 1e3 && start_us[row] <= (double)step.end_ns / 1e3;
    struct table *rows =
        table_join(arena, table, table_filter(arena, starts, keep), "hccl_op_name, group_name", JOIN_SEMI);
    table_add_constant(rows, "step", TEXT(text_printf(arena, STEP_PREFIX "%" PRId64, mapper->job->step_id)));
    return rows;
}

struct table *analyzer_read(struct mapper *mapper, const struct need *need)
{
    struct arena *arena = mapper->arena;
    struct table *table = map_read(mapper, need);
    if (!table || !table->row_count)
        return table;
    fill_blanks(table, "hccl_op_name", text_of(arena, ""));
    fill_blanks(table, "group_name", text_of(arena, ""));
    fill_blanks(table, "step", text_of(arena, STEP_PREFIX));
    fill_types(arena, table);
    if (!names_steps(table) && !borrow_step_name(mapper, table))
        return NULL;
    if (mapper->job->step_id == EVERY_STEP)
        return table;
    if (!names_steps(table))
        return rows_of_timed_step(mapper, table);
    struct table *rows = rows_of_named_step(mapper, table, STEP_PREFIX);
    return rows || !need->optional ? rows : table_slice(arena, table, 0, 0);
}
