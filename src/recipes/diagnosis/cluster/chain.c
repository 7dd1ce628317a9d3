#include "recipes/diagnosis/cluster/chain.h"

#include <stdlib.h>

#include "base/bisect.h"
#include "base/group.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/meetings.h"

/* An operator that ends in a shorter pause between two kernels only happened to end there. */
enum { SHORTEST_BLOCK_NS = 50000 };

static enum chain_kind kind_of(const struct text *name)
{
    switch (operator_kind_of(name)) {
    case OPERATOR_SEND:
        return CHAIN_SEND;
    case OPERATOR_RECEIVE:
        return CHAIN_RECEIVE;
    case OPERATOR_BATCH:
        return CHAIN_BATCH;
    default:
        return text_starts_with(name, "hcom_alltoall") ? CHAIN_ALL_TO_ALL : CHAIN_COLLECTIVE;
    }
}

/* A graph repeats its operators' names each time that it runs, so repeats are counted too. */
static void add_numbers(struct arena *arena, struct table *chain, const struct text **names)
{
    int64_t *kinds = table_add_ints(chain, "kind"), *numbers = table_add_ints(chain, "number");
    for (size_t row = 0; row < chain->row_count; row++) {
        kinds[row] = names[row] ? kind_of(names[row]) : CHAIN_COLLECTIVE;
        numbers[row] = (int64_t)((strtoull(operator_field(names[row], 1), NULL, 10) & 0xffffffff) |
                                 (strtoull(operator_field(names[row], 0), NULL, 10) & 0x3ff) << 32);
    }
    struct groups same = groups_find(arena, chain, "slot, number");
    int64_t *repeats = ARENA_ZEROS(arena, int64_t, same.count);
    for (size_t row = 0; row < chain->row_count; row++)
        numbers[row] |= (repeats[same.of_row[row]]++ & 0xfffff) << 42;
}

/* The profile does not say which operators the compute stream waited for. It did if the device had nothing else to do
 * when the operator ended. Returns the spans of such waiting. */
static struct pieces add_joins(struct arena *arena, struct table *chain, const struct activity *activity)
{
    const struct table *operators = activity->operators;
    size_t count = operators->row_count, next_kernel = 0, next_row = 0;
    const int64_t *starts = table_ints(operators, "startNs"), *ends = table_ints(operators, "endNs");
    const uint32_t *by_end = table_order(arena, operators, "endNs");
    struct intervals work = intervals_union(arena, activity->compute, activity->fused);
    struct pieces blocked = {ARENA_ARRAY(arena, int64_t, count), ARENA_ARRAY(arena, double, count)};
    int64_t *joins = table_add_ints(chain, "join"), last_join = INT64_MIN;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = by_end[i];
        while (next_kernel < work.count && work.items[next_kernel].start_ns < ends[row])
            next_kernel++;
        while (next_row < count && starts[next_row] < ends[row])
            next_row++;
        int64_t kernel_end = next_kernel ? work.items[next_kernel - 1].end_ns : INT64_MIN;
        int64_t since =
            MAX_OF(MAX_OF(kernel_end, last_join), next_row ? MAX_OF(starts[next_row - 1], starts[row]) : starts[row]);
        bool is_overlapped = kernel_end > starts[row];
        if (since > ends[row] || (is_overlapped && ends[row] - kernel_end < SHORTEST_BLOCK_NS))
            continue;
        joins[row] = (int64_t)MAX_OF(next_row, row + 1);
        last_join = blocked.ends_ns[blocked.count] = ends[row];
        blocked.sums[blocked.count++] = sum += (double)(ends[row] - since);
    }
    return blocked;
}

/* Without kernels, a step's computing is taken to be spread evenly over the time between its operators. */
static struct pieces computing(struct arena *arena, const struct activity *activity)
{
    struct pieces pieces = {0};
    size_t sum_count = 0;
    double sum = 0;
    bool has_kernels = activity->detail == DETAIL_KERNELS;
    int64_t origin_ns = activity_step(activity, 0).start_ns;
    for (size_t at = 0; at < (has_kernels ? 1 : activity->steps->row_count); at++) {
        struct intervals spans = has_kernels ? activity->compute : activity_gaps(arena, activity, at);
        double share = 1;
        if (activity->detail == DETAIL_STEP_TOTALS)
            share =
                fmin(1, (double)table_ints(activity->steps, "computeNs")[at] / (double)(intervals_length(spans) + 1));
        for (size_t i = 0; i < spans.count; i++) {
            if (spans.items[i].start_ns < origin_ns)
                continue;
            ARENA_PUSH(arena, pieces.ends_ns, pieces.count, spans.items[i].end_ns);
            ARENA_PUSH(arena, pieces.sums, sum_count,
                       sum += share * (double)(spans.items[i].end_ns - spans.items[i].start_ns));
        }
    }
    return pieces;
}

struct pieces pieces_of_table(struct arena *arena, const struct table *table)
{
    table = table_sort(arena, table, "endNs");
    struct pieces pieces = {table_ints(table, "endNs"), ARENA_ARRAY(arena, double, table->row_count), table->row_count};
    const double *weights = table_reals(table, "weight");
    for (size_t i = 0; i < pieces.count; i++)
        pieces.sums[i] = (i ? pieces.sums[i - 1] : 0) + weights[i];
    return pieces;
}

void chain_add_sums(struct table *chain, const struct activity *activity, struct pieces pieces, const char *at_start,
                    const char *at_end)
{
    const int64_t *starts = table_ints(activity->operators, "startNs"),
                  *ends = table_ints(activity->operators, "endNs");
    int64_t *start_sums = table_add_ints(chain, at_start), *end_sums = table_add_ints(chain, at_end);
    for (size_t row = 0, before = 0; row < chain->row_count; row++) {
        while (before < pieces.count && pieces.ends_ns[before] <= starts[row])
            before++;
        size_t within = before;
        if (within < pieces.count && pieces.ends_ns[within] <= ends[row])
            within += ints_count_at_most(pieces.ends_ns + within, pieces.count - within, ends[row]);
        start_sums[row] = before ? (int64_t)fmax(fmin(pieces.sums[before - 1], 0x1p60), -0x1p60) : 0;
        end_sums[row] = within ? (int64_t)fmax(fmin(pieces.sums[within - 1], 0x1p60), -0x1p60) : 0;
    }
}

struct table *chain_build(struct arena *arena, const struct activity *activity, const struct transfers *transfers)
{
    const struct table *operators = activity->operators;
    struct table *chain = table_select(arena, operators, "slot");
    add_numbers(arena, chain, table_texts(operators, "name"));
    const int64_t *starts_ns = table_ints(operators, "startNs"), *ends_ns = table_ints(operators, "endNs");
    int64_t origin_ns = activity_step(activity, 0).start_ns;
    int64_t *starts = table_add_ints(chain, "start"), *durations = table_add_ints(chain, "duration");
    int64_t *held = table_add_ints(chain, "held");
    for (size_t row = 0; row < chain->row_count; row++) {
        starts[row] = starts_ns[row] - origin_ns;
        durations[row] = ends_ns[row] - starts_ns[row];
        held[row] = MIN_OF(MAX_OF(transfers->longest_wait_ns[row], 0), durations[row]);
    }
    table_add_column(
        chain, "moving", COLUMN_INT,
        (union cell *)transfers_busiest(arena, transfers->rows, table_ints(transfers->rows, "ns"), chain->row_count));
    chain_add_sums(chain, activity, add_joins(arena, chain, activity), "blocked", "blockedAtEnd");
    chain_add_sums(chain, activity, computing(arena, activity), "compute", "computeAtEnd");
    return chain;
}
