/* operator_shares: how the device's and the host's time divide among operators and their classes. */
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/inference/activity.h"
#include "recipes/spans.h"

#define KEY "Side, Class, Operator"
#define SUMS "Count=sum(Count), TotalNs=sum(TotalNs), MaxNs=max(MaxNs)"

static const struct need FRAMEWORK = {"PYTORCH_API", "startNs, endNs, name:text, globalTid?", STEP_STARTS_IN,
                                      .optional = true};
static const struct need CALLS = {"CANN_API", "startNs, endNs, name:text, globalTid?", STEP_STARTS_IN,
                                  .optional = true};

static const struct result_spec ALL_RANKS = {"OperatorShares",
                                             "shares.csv",
                                             "Each operator's time over all ranks, and its share of its side's.",
                                             {CHART_BAR, "Operator", "TotalNs"}};
static const struct result_spec BY_RANK = {"OperatorSharesByRank", "shares_by_rank.csv",
                                           "Each operator's time on each rank."};

static void append(struct table *shares, const char *side, enum op_class class, const struct text *name,
                   const struct table *sums, size_t row)
{
    struct arena *arena = shares->arena;
    TABLE_APPEND(shares, TEXT(text_of(arena, side)), TEXT(text_of(arena, op_class_name(class))),
                 TEXT(name ? name : text_of(arena, "(unnamed)")), INT(table_ints(sums, "count")[row]),
                 INT(table_ints(sums, "total")[row]), INT(table_ints(sums, "most")[row]));
}

static const struct table *sums_by(struct arena *arena, const struct table *events, const char *keys)
{
    return table_aggregate(arena, events, keys, "count=size(ns), total=sum(ns), most=max(ns)");
}

static void add_device(struct table *shares, const struct table *events)
{
    struct arena *arena = shares->arena;
    struct table *counted =
        table_between(arena, table_select(arena, events, "startNs, endNs, kind, class, isCounted"), "isCounted", 1, 1);
    const int64_t *starts = table_ints(counted, "startNs"), *ends = table_ints(counted, "endNs");
    int64_t *ns = table_add_ints(counted, "ns");
    for (size_t row = 0; row < counted->row_count; row++)
        ns[row] = ends[row] - starts[row];
    const struct table *sums = sums_by(arena, counted, "kind, class");
    for (size_t row = 0; row < sums->row_count; row++)
        append(shares, "device", (enum op_class)table_ints(sums, "class")[row], table_texts(sums, "kind")[row], sums,
               row);
}

/* Adds `ns`. Each moment of a thread goes to the call that began last of those that are open, so that nested calls add
 * up to the time that they cover. */
static void add_own_times(struct arena *arena, struct table *calls)
{
    const int64_t *starts = table_ints(calls, "startNs"), *ends = table_ints(calls, "endNs");
    const int64_t *threads = table_ints(calls, "globalTid");
    const uint32_t *order = spans_order(arena, calls, "globalTid");
    int64_t *own = ARENA_ZEROS(arena, int64_t, calls->row_count), now = 0;
    uint32_t *open = ARENA_ARRAY(arena, uint32_t, calls->row_count);
    size_t depth = 0;
    for (size_t i = 0; i <= calls->row_count; i++) {
        bool goes_on = i < calls->row_count && depth && threads[order[i]] == threads[open[0]];
        int64_t until = goes_on ? starts[order[i]] : INT64_MAX;
        while (depth) {
            uint32_t inmost = open[depth - 1];
            int64_t end = MAX_OF(now, MIN_OF(ends[inmost], until));
            own[inmost] += end - now;
            now = end;
            if (ends[inmost] > until)
                break;
            depth--;
        }
        if (i < calls->row_count)
            now = starts[open[depth++] = order[i]];
    }
    table_add_column(calls, "ns", COLUMN_INT, (union cell *)own);
}

/* Python names a method with its object's address, which would make another operator of it on each rank. */
static const struct text *without_address(struct arena *arena, const struct text *name)
{
    const char *address = text_starts_with(name, "<") ? strstr(name->chars, " at 0x") : NULL;
    return address ? text_printf(arena, "%.*s>", (int)(address - name->chars), name->chars) : name;
}

static bool add_host(struct mapper *mapper, struct table *shares)
{
    struct arena *arena = mapper->arena;
    const struct table *parts[2];
    if (!(parts[0] = timed_read(mapper, &FRAMEWORK)) || !(parts[1] = timed_read(mapper, &CALLS)))
        return false;
    struct table *calls = table_concat(arena, parts, COUNT_OF(parts));
    add_own_times(arena, calls);
    const struct table *sums = sums_by(arena, calls, "name");
    const struct text **names = table_texts(sums, "name");
    for (size_t row = 0; row < sums->row_count; row++)
        if (!text_starts_with(names[row], "ProfilerStep#")) /* its own time is that between the calls */
            append(shares, "host", op_classify_host(text_chars(names[row])), without_address(arena, names[row]), sums,
                   row);
    return true;
}

static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct table *shares = table_new(arena, "shares", "Side:text, Class:text, Operator:text, Count, TotalNs, MaxNs");
    struct device_work work;
    if (!device_work_read(mapper, &work))
        return false;
    add_device(shares, work.events);
    if (!add_host(mapper, shares))
        return false;
    if (!shares->row_count)
        return map_lacks(mapper,
                         "it has no kernels, collectives or host calls. They are recorded with %s, in the database, "
                         "trace_view.json or kernel_details.csv",
                         table_recorded_by("TASK"));
    shares = table_sort(arena, table_aggregate(arena, shares, KEY, SUMS), "Side, -TotalNs, Operator, Class");
    table_add_constant(shares, "Rank", INT(mapper->rank));
    map_emit(mapper, "shares", table_select(arena, shares, "Rank, " KEY ", Count, TotalNs, MaxNs"));
    return true;
}

/* A few ranks at a time, so that the cluster's rows are never held together. */
static struct table *add_up(const struct reducer *reducer)
{
    enum { RANKS_AT_ONCE = 256 };
    struct arena *held = NULL;
    struct table *sums = NULL;
    for (size_t first = 0; first < reducer->ranks.count; first += RANKS_AT_ONCE) {
        struct arena *scratch = arena_temporary(reducer->arena), *next = arena_temporary(reducer->arena);
        const struct table *parts[RANKS_AT_ONCE + 1] = {sums};
        size_t count = sums != NULL;
        for (size_t i = first; i < MIN_OF(first + RANKS_AT_ONCE, reducer->ranks.count); i++) {
            struct table *own = reduce_of_rank(reducer, scratch, "shares", reducer->ranks.items[i]);
            own = table_select(scratch, own, KEY ", Count, TotalNs, MaxNs");
            table_add_constant(own, "Ranks", INT(1));
            parts[count++] = own;
        }
        sums = table_aggregate(scratch, table_concat(scratch, parts, count), KEY, "Ranks=sum(Ranks), " SUMS);
        sums = table_copy(next, sums);
        arena_destroy(scratch);
        arena_destroy(held);
        held = next;
    }
    sums = table_copy(reducer->arena, sums);
    arena_destroy(held);
    return sums;
}

static void add_shares(struct arena *arena, struct table *sums)
{
    struct groups sides = groups_find(arena, sums, "Side");
    const int64_t *wholes = table_ints(groups_aggregate(arena, &sides, sums, "Side", "ns=sum(TotalNs)"), "ns");
    const int64_t *totals = table_ints(sums, "TotalNs");
    double *shares = table_add_reals(sums, "Share");
    for (size_t row = 0; row < sums->row_count; row++)
        shares[row] = (double)totals[row] / (double)wholes[sides.of_row[row]];
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *sums = table_sort(arena, add_up(reducer), "Side, -TotalNs, Operator, Class");
    add_shares(arena, sums);
    reduce_result(reducer, &ALL_RANKS, sums);
    reduce_pass(reducer, &BY_RANK, "shares");

    struct table *classes = table_aggregate(arena, sums, "Side, Class", "Count=sum(Count), TotalNs=sum(TotalNs)");
    reduce_say(reducer, table_sort(arena, classes, "Side, -TotalNs"), "Time by class, over all ranks:");
    return true;
}

const struct recipe operator_shares_recipe = {
    .name = "operator_shares",
    .question = "How do the device's and the host's time divide among operators and their classes?",
    .version = 1,
    .folder = "OperatorShares",
    .joins_instances = true,
    .results = {&ALL_RANKS, &BY_RANK},
    .rounds = {{{DEVICE_WORK_NEEDS, &FRAMEWORK, &CALLS}, map, reduce}},
};
