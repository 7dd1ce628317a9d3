#include "report/facts/shares.h"

#include "base/buffer.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

#define OPERATOR_COLUMNS "Side:text, Class:text, Operator:text, Count, TotalNs, MaxNs"

struct table *facts_shares(struct stored *stored, size_t most_of_side)
{
    if (!stored_has(stored, "OperatorShares"))
        return table_new(stored->arena, "shares", OPERATOR_COLUMNS);
    return stored_query(
        stored, OPERATOR_COLUMNS,
        "SELECT Side, Class, CASE WHEN place <= %zu THEN Operator END, sum(Count), total(TotalNs), "
        "max(MaxNs) FROM (SELECT *, row_number() OVER (PARTITION BY Side ORDER BY TotalNs DESC, "
        "Operator) AS place FROM OperatorShares) GROUP BY 1, 2, 3 ORDER BY min(place) > %zu, 5 DESC, 1, 2, 3",
        most_of_side, most_of_side);
}

/* As a list for SQL. */
static const char *ranks_that_fit(const struct report_source *source, size_t most_rows)
{
    struct table *sizes =
        stored_query(source->stored, "Rank, rows", "SELECT Rank, count(*) FROM OperatorSharesByRank GROUP BY Rank");
    const int64_t *ranks = table_ints(sizes, "Rank"), *rows = table_ints(sizes, "rows");
    int64_t *needs = table_add_ints(sizes, "need"), total = 0;
    for (size_t i = 0; i < sizes->row_count; i++)
        needs[i] = rank_set_has(source->timeline_ranks, ranks[i]) ? 2 : rank_set_has(source->suspects, ranks[i]);
    const uint32_t *order = table_order(source->arena, sizes, "-need, Rank");
    struct buffer list = {.arena = source->arena};
    for (size_t i = 0; i < sizes->row_count && (total += rows[order[i]]) <= (int64_t)most_rows; i++)
        buffer_printf(&list, "%s%lld", i ? "," : "", (long long)ranks[order[i]]);
    return buffer_string(&list);
}

struct table *facts_shares_by_rank(const struct report_source *source, const struct table *shares, size_t most_rows)
{
    struct arena *arena = source->arena;
    struct table *own = !stored_has(source->stored, "OperatorSharesByRank")
                            ? table_new(arena, "own", "Rank, " OPERATOR_COLUMNS)
                            : stored_query(source->stored, "Rank, " OPERATOR_COLUMNS,
                                           "SELECT Rank, Side, Class, Operator, Count, TotalNs, MaxNs "
                                           "FROM OperatorSharesByRank WHERE Rank IN (%s)",
                                           ranks_that_fit(source, most_rows));
    /* A null key matches nothing, so only the rows of operators that were put together keep their class. */
    struct table *rests = table_select(arena, shares, "Side, Operator");
    const struct text **classes = table_add_texts(rests, "Class"), **names = table_texts(shares, "Operator");
    for (size_t row = 0; row < shares->row_count; row++)
        classes[row] = names[row] ? NULL : table_texts(shares, "Class")[row];
    const uint32_t *named = table_lookup(arena, own, shares, "Side, Class, Operator");
    const uint32_t *rest = table_lookup(arena, own, rests, "Side, Class");
    int64_t *rows = table_add_ints(own, "Row");
    for (size_t i = 0; i < own->row_count; i++)
        rows[i] = named[i] != NO_ROW ? named[i] : rest[i] != NO_ROW ? rest[i] : NULL_INT;
    own = table_drop_nulls(arena, table_select(arena, own, "Rank, Row, Count, TotalNs, MaxNs"), "Row");
    return table_sort(arena, own, "Row, Rank"); /* like numbers side by side compress best */
}
