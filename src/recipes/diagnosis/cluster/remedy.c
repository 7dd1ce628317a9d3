#include "recipes/diagnosis/cluster/remedy.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "recipes/diagnosis/cluster/hosts.h"
#include "recipes/diagnosis/cluster/replay.h"
#include "recipes/diagnosis/cluster/survey.h"

static struct table *of_kind(struct arena *arena, const struct table *remedies, enum remedy first, enum remedy last)
{
    return table_between(arena, remedies, "remedy", first, last);
}

/* A remedy with no name is for all of the step's kernels. */
static bool cut_kernels(struct mapper *mapper, const struct activity *activity, const struct table *remedies,
                        struct table *cuts)
{
    if (!remedies->row_count)
        return true;
    const struct table *kernels = survey_named_kernels(mapper, activity);
    if (!kernels)
        return false;
    const uint32_t *named = table_lookup(mapper->arena, kernels, remedies, "step, name");
    const uint32_t *any = table_lookup(mapper->arena, kernels, remedies, "step");
    const struct text **names = table_texts(remedies, "name");
    const double *shares = table_reals(remedies, "amount");
    const int64_t *ns = table_ints(kernels, "ns"), *ends = table_ints(kernels, "endNs");
    /* Kernels on several streams overlap, and only the time that they cover can be saved. */
    double sum = 0;
    for (size_t row = 0; row < kernels->row_count; row++)
        sum += (double)ns[row];
    double covered = fmin(1, (double)intervals_length(activity->compute) / fmax(sum, 1));
    for (size_t row = 0; row < kernels->row_count; row++) {
        uint32_t remedy = named[row] == NO_ROW && any[row] != NO_ROW && !names[any[row]] ? any[row] : named[row];
        if (remedy != NO_ROW && isfinite(shares[remedy]))
            TABLE_APPEND(cuts, INT(ends[row]), REAL(covered * shares[remedy] * (double)ns[row]));
    }
    return true;
}

static void cut_gaps(struct arena *arena, const struct activity *activity, const struct table *remedies,
                     struct table *cuts)
{
    for (size_t row = 0; row < remedies->row_count; row++) {
        size_t at = activity_find_step(activity, table_ints(remedies, "step")[row]);
        if (at == activity->steps->row_count)
            continue;
        double amount = table_reals(remedies, "amount")[row], sum = 0;
        const struct table *gaps = longest_gaps(
            arena, activity, at, table_ints(remedies, "remedy")[row] == REMEDY_ALL_GAPS ? INFINITY : amount);
        const double *weights = table_reals(gaps, "weight");
        const int64_t *ends = table_ints(gaps, "endNs");
        for (size_t i = 0; i < gaps->row_count; i++)
            sum += weights[i];
        for (size_t i = 0; i < gaps->row_count; i++)
            TABLE_APPEND(cuts, INT(ends[i]), REAL(weights[i] * fmin(amount / sum, 1)));
    }
}

static bool mend_links(struct mapper *mapper, const struct activity *activity, const struct table *remedies,
                       struct table *edits)
{
    struct arena *arena = mapper->arena;
    struct transfers transfers;
    table_add_ints(edits, "moving");
    if (!remedies->row_count)
        return true;
    if (!transfers_read(mapper, activity, &transfers))
        return false;
    struct table *rows = transfers.rows;
    const struct table *rates = table_list_find(mapper->inputs, "rates");
    const int64_t *ops = table_ints(rows, "op"), *bytes = table_ints(rows, "bytes"), *ns = table_ints(rows, "ns");
    const int64_t *slot_of = table_ints(activity->operators, "slot");
    int64_t *slots = table_add_ints(rows, "slot"), *mended = table_add_ints(rows, "mended");
    for (size_t row = 0; row < rows->row_count; row++)
        slots[row] = slot_of[ops[row]];
    const uint32_t *remedy = table_lookup(arena, rows, remedies, "slot, peer"),
                   *class = table_lookup(arena, rows, rates, TRANSFER_CLASS);
    const double *shares = table_reals(remedies, "amount"), *rate = table_reals(rates, "rate");
    for (size_t row = 0; row < rows->row_count; row++) {
        double wanted = remedy[row] == NO_ROW  ? INFINITY
                        : class[row] == NO_ROW ? (double)ns[row] * (1 - shares[remedy[row]])
                                               : (double)bytes[row] * rate[class[row]];
        mended[row] = (int64_t)fmin(wanted, (double)ns[row]);
    }
    table_add_column(edits, "moving", COLUMN_INT,
                     (union cell *)transfers_busiest(arena, rows, mended, edits->row_count));
    return true;
}

static void add_redone(struct arena *arena, const struct activity *activity, bool is_wanted, struct table *edits)
{
    table_add_constant(edits, "redone", INT(0));
    if (!is_wanted)
        return;
    struct table *operators = table_select(arena, activity->operators, "slot, count, retry, startNs, endNs");
    const int64_t *starts = table_ints(operators, "startNs"), *ends = table_ints(operators, "endNs"),
                  *retries = table_ints(operators, "retry");
    int64_t *clean = table_add_ints(operators, "clean"), *redone = table_ints(edits, "redone");
    for (size_t row = 0; row < operators->row_count; row++)
        clean[row] = retries[row] == 1 ? NULL_INT : ends[row] - starts[row];
    struct groups like = groups_find(arena, operators, "slot, count");
    const double *usual =
        table_reals(groups_aggregate(arena, &like, operators, "slot, count", "usual=median(clean)"), "usual");
    for (size_t row = 0; row < operators->row_count; row++)
        if (retries[row] == 1)
            redone[row] = (int64_t)fmax((double)(ends[row] - starts[row]) - usual[like.of_row[row]], 0);
}

static bool emit_scenario(struct mapper *mapper, const struct activity *activity, const struct table *remedies)
{
    struct arena *arena = mapper->arena;
    struct table *cuts = table_new(arena, "cuts", "endNs, weight:real");
    struct table *edits = table_with_rows(arena, "edits", activity->operators->row_count);
    if (!cut_kernels(mapper, activity, of_kind(arena, remedies, REMEDY_KERNELS, REMEDY_KERNELS), cuts) ||
        !mend_links(mapper, activity, of_kind(arena, remedies, REMEDY_LINK, REMEDY_LINK), edits))
        return false;
    cut_gaps(arena, activity, of_kind(arena, remedies, REMEDY_LONGEST_GAPS, REMEDY_ALL_GAPS), cuts);
    add_redone(arena, activity, of_kind(arena, remedies, REMEDY_RETRANSMITS, REMEDY_RETRANSMITS)->row_count, edits);
    struct pieces pieces = pieces_of_table(arena, cuts);
    chain_add_sums(edits, activity, pieces, "cut", "cutAtEnd");
    struct table *total = table_new(arena, "total", "cut:real");
    TABLE_APPEND(total, REAL(pieces.count ? pieces.sums[pieces.count - 1] : 0));
    size_t number = (size_t)table_ints(remedies, "scenario")[0];
    map_emit(mapper, replay_edits_name(arena, number), edits);
    map_emit(mapper, replay_total_name(arena, number), total);
    return true;
}

bool remedy_map(struct mapper *mapper)
{
    struct activity activity;
    if (!activity_read(mapper, &activity))
        return false;
    size_t count;
    const struct table *own =
        table_between(mapper->arena, table_list_find(mapper->inputs, "remedies"), "rank", mapper->rank, mapper->rank);
    struct table **scenarios = table_split(mapper->arena, own, "scenario", &count);
    for (size_t i = 0; i < count; i++)
        if (!emit_scenario(mapper, &activity, scenarios[i]))
            return false;
    return true;
}
