/* What a host was doing while its device was idle. */
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/hosts.h"
#include "recipes/spans.h"

static const struct need COLLECTIONS = {"GC_RECORD", "startNs, endNs", .optional = true};
static const struct need FRAMEWORK = {"PYTORCH_API", "startNs, endNs, name:text", .optional = true};
static const struct need CALLS = {"CANN_API", "startNs, endNs, name:text", .optional = true};
static const struct need RANGES = {"MSTX_EVENTS", "startNs, endNs, name=message:text", .optional = true};

/* More gaps than this are a slow host, not a pause. */
enum { MOST_PAUSES = 8 };

struct table *longest_gaps(struct arena *arena, const struct activity *activity, size_t at, double excess_ns)
{
    struct intervals gaps = activity_gaps(arena, activity, at);
    struct table *table = table_with_rows(arena, "gaps", gaps.count);
    int64_t *starts = table_add_ints(table, "startNs"), *ends = table_add_ints(table, "endNs");
    double *weights = table_add_reals(table, "weight");
    for (size_t i = 0; i < gaps.count; i++)
        weights[i] = (double)((ends[i] = gaps.items[i].end_ns) - (starts[i] = gaps.items[i].start_ns));
    table = table_sort(arena, table, "-weight");
    weights = table_reals(table, "weight");
    size_t count = 0;
    for (; count < table->row_count && excess_ns > 0; count++)
        excess_ns -= weights[count] = fmin(weights[count], excess_ns);
    return table_slice(arena, table, 0, count);
}

static struct intervals covered(struct arena *arena, const struct table *events)
{
    return spans_covered(arena, table_between(arena, events, "startNs", 1, INT64_MAX));
}

static bool contains_in_any_case(const struct text *text, const char *part)
{
    return strcasestr(text_chars(text), part) != NULL;
}

static bool lacks_in_any_case(const struct text *text, const char *part)
{
    return !contains_in_any_case(text, part);
}

static struct intervals named(struct arena *arena, const struct table *events, const char *part)
{
    return covered(arena, table_where(arena, events, "name", contains_in_any_case, part));
}

/* The task queue is first in, first out: the nth operator that leaves it is the nth that entered. */
static struct intervals queued(struct arena *arena, const struct table *framework)
{
    const struct table *in =
        table_sort(arena, table_where(arena, framework, "name", text_starts_with, "Enqueue"), "endNs");
    const struct table *out =
        table_sort(arena, table_where(arena, framework, "name", text_starts_with, "Dequeue"), "startNs");
    if (in->row_count != out->row_count)
        return (struct intervals){0};
    return intervals_from(arena, table_ints(in, "endNs"), table_ints(out, "startNs"), in->row_count);
}

/* For each stall before STALL_PYTHON, when the host was in it. */
static bool read_doings(struct mapper *mapper, struct intervals doings[STALL_PYTHON], bool *has_framework)
{
    struct arena *arena = mapper->arena;
    const struct need *const needs[] = {&COLLECTIONS, &FRAMEWORK, &CALLS, &RANGES};
    const struct table *tables[COUNT_OF(needs)];
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (!(tables[i] = map_read(mapper, needs[i])))
            return false;
    doings[STALL_GC] = covered(arena, tables[0]);
    doings[STALL_DATA] =
        intervals_union(arena, named(arena, tables[1], "dataloader"), named(arena, tables[3], "dataloader"));
    doings[STALL_SYNC] = named(arena, tables[2], "synchronize");
    doings[STALL_LAUNCH] = covered(arena, table_where(arena, tables[2], "name", lacks_in_any_case, "synchronize"));
    doings[STALL_QUEUE] = queued(arena, tables[1]);
    *has_framework = tables[1]->row_count > 0;
    return true;
}

static enum stall explain_pauses(struct arena *arena, const struct intervals doings[STALL_PYTHON],
                                 struct intervals pauses)
{
    enum stall stall = 0;
    while (stall < STALL_PYTHON &&
           intervals_length(intervals_intersect(arena, pauses, doings[stall])) <= intervals_length(pauses) / 2)
        stall++;
    return stall;
}

bool hosts_map(struct mapper *mapper, const struct activity *activity, const struct table *chosen)
{
    struct arena *arena = mapper->arena;
    struct intervals doings[STALL_PYTHON];
    bool has_framework;
    chosen = table_between(arena, chosen, "rank", mapper->rank, mapper->rank);
    if (!chosen->row_count)
        return true;
    if (!read_doings(mapper, doings, &has_framework))
        return false;
    struct table *stalls = table_new(arena, "stalls", "row, excess:real, stall, startNs, endNs");
    for (size_t row = 0; row < chosen->row_count; row++) {
        size_t at = activity_find_step(activity, table_ints(chosen, "step")[row]);
        double excess = table_reals(chosen, "excess")[row];
        const struct table *gaps =
            at < activity->steps->row_count ? longest_gaps(arena, activity, at, excess / 2) : NULL;
        if (!gaps || !gaps->row_count)
            continue;
        enum stall stall = STALL_UNKNOWN;
        if (activity->detail == DETAIL_KERNELS)
            stall =
                gaps->row_count > MOST_PAUSES ? STALL_GAPS : explain_pauses(arena, doings, spans_covered(arena, gaps));
        TABLE_APPEND(stalls, INT(table_ints(chosen, "row")[row]), REAL(excess),
                     INT(stall == STALL_PYTHON && !has_framework ? STALL_UNKNOWN : stall),
                     INT(table_ints(gaps, "startNs")[0]), INT(table_ints(gaps, "endNs")[0]));
    }
    map_emit(mapper, "stalls", stalls);
    return true;
}
