#include "recipes/communication/matrix_links.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "recipes/communication/analyzer.h"

#define LINK "step, group_name, src_member, dst_member"
#define SUMS "transit_size=sum(transit_size), transit_time=sum(transit_time)"

static void add_ranks(struct arena *arena, struct table *links, const char *name, const char *on,
                      const struct table *members)
{
    const uint32_t *rows = table_lookup(arena, links, members, on);
    const int64_t *known = table_ints(members, "rank");
    int64_t *ranks = table_add_ints(links, name);
    for (size_t row = 0; row < links->row_count; row++)
        ranks[row] = rows[row] == NO_ROW ? NULL_INT : known[rows[row]];
}

struct table *links_merge(struct arena *arena, const struct table *links, const struct link_rules *rules)
{
    struct table *merged = table_aggregate(
        arena, links, LINK ", hccl_op_name",
        rules->is_text ? "type=first(type), transport_type=last(transport_type), op_name=last(op_name), " SUMS
                       : "type=first(type), transport_type=first(transport_type), op_name=first(op_name), " SUMS);
    const struct table *members = table_join(
        arena, rules->members, table_distinct(arena, table_select(arena, merged, "group_name"), "group_name"),
        "group_name", JOIN_SEMI);
    add_ranks(arena, merged, "src_rank", "group_name, src_member=member", members);
    add_ranks(arena, merged, "dst_rank", "group_name, dst_member=member", members);
    return merged;
}

static bool is_not_sample(const struct text *name, const char *unused)
{
    (void)unused;
    return !text_contains(name, "top") && !text_contains(name, "middle") && !text_contains(name, "bottom");
}

static void add_extreme(struct arena *arena, struct table *totals, const struct table *transfers, const char *which,
                        const char *function)
{
    const struct table *found = table_aggregate(arena, transfers, LINK, arena_printf(arena, "row=%s(rate)", function));
    const uint32_t *of_total = table_lookup(arena, totals, found, LINK);
    const int64_t *rows = table_ints(found, "row");
    const struct text **names = table_texts(transfers, "op_name"),
                      **name = table_add_texts(totals, arena_printf(arena, "%s_op", which));
    const double *rates = table_reals(transfers, "rate");
    double *rate = table_add_reals(totals, arena_printf(arena, "%s_bandwidth", which));
    for (size_t row = 0; row < totals->row_count; row++) {
        if (of_total[row] != NO_ROW) {
            name[row] = names[rows[of_total[row]]];
            rate[row] = rates[rows[of_total[row]]];
        }
    }
}

struct table *links_total(struct arena *arena, const struct table *merged)
{
    struct table *totals = table_aggregate(arena, table_where(arena, merged, "hccl_op_name", is_not_sample, NULL), LINK,
                                           "type=first(type), src_rank=first(src_rank), dst_rank=first(dst_rank), "
                                           "transport_type=first(transport_type), op_name=first(op_name), " SUMS);
    table_add_constant(totals, "hccl_op_name", TEXT(text_of(arena, TOTAL_NAME)));

    struct table *transfers = table_select(arena, merged, LINK ", op_name");
    const double *sizes = table_reals(merged, "transit_size"), *times = table_reals(merged, "transit_time");
    const struct text **names = table_texts(merged, "op_name");
    double *rates = table_add_reals(transfers, "rate");
    for (size_t row = 0; row < merged->row_count; row++)
        if (names[row] && names[row]->size && times[row] > 0)
            rates[row] = sizes[row] / times[row];
    transfers = table_drop_nulls(arena, transfers, "rate");
    add_extreme(arena, totals, transfers, "fastest", "argmax");
    add_extreme(arena, totals, transfers, "slowest", "argmin");
    return totals;
}
