#include "recipes/time/dispatch.h"

#include "base/cpu.h"
#include "base/group.h"
#include "base/join.h"
#include "base/select.h"

const struct need DISPATCH_CALLS = {"CANN_API", "connectionId, callStartNs=startNs, callEndNs=endNs", .optional = true};
const struct need DISPATCH_LINKS = {"CONNECTION_IDS", "link=id, connectionId", .optional = true};
const struct need DISPATCH_OPERATORS = {"PYTORCH_API", "link=connectionId, operatorEndNs=endNs", .optional = true};

bool dispatch_read(struct mapper *mapper, struct dispatch *dispatch)
{
    return (dispatch->calls = map_read(mapper, &DISPATCH_CALLS)) &&
           (dispatch->links = map_read(mapper, &DISPATCH_LINKS)) &&
           (dispatch->operators = map_read(mapper, &DISPATCH_OPERATORS));
}

/* The rows of `many` that share a key with `few`, and almost no others: one pass, against a flag for the low digits of
 * each key that is wanted. */
static const struct table *narrow(struct arena *arena, const struct table *many, const struct table *few,
                                  const char *key)
{
    enum { SLOTS = 1 << 15 };
    bool *is_wanted = ARENA_ZEROS(arena, bool, SLOTS);
    const int64_t *wanted = table_ints(few, key), *keys = table_ints(many, key);
    for (size_t row = 0; row < few->row_count; row++)
        is_wanted[(uint64_t)wanted[row] % SLOTS] |= wanted[row] != NULL_INT;
    uint32_t *rows = NULL;
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t row = 0, end = few->row_count ? many->row_count : 0; row < end; row++)
        if (UNLIKELY(is_wanted[(uint64_t)keys[row] % SLOTS]))
            ARENA_PUSH(arena, rows, count, (uint32_t)row);
    return table_take(arena, many, rows, count);
}

struct dispatch dispatch_narrow(struct arena *arena, const struct dispatch *dispatch, const struct table *events)
{
    const struct table *links = narrow(arena, dispatch->links, events, "connectionId");
    return (struct dispatch){.calls = narrow(arena, dispatch->calls, events, "connectionId"),
                             .links = links,
                             .operators = narrow(arena, dispatch->operators, links, "link")};
}

struct table *dispatch_join(struct arena *arena, const struct dispatch *dispatch, const struct table *events)
{
    static const char *const TIMES[] = {"callStartNs", "callEndNs", "operatorEndNs"};
    struct dispatch near = dispatch_narrow(arena, dispatch, events);
    struct table *joined = table_join(arena, events, near.calls, "connectionId", JOIN_LEFT);
    joined = table_join(arena, joined, near.links, "connectionId", JOIN_LEFT);
    joined = table_join(arena, joined, near.operators, "link", JOIN_LEFT);
    /* Leaving out stray times keeps every difference, and the difference of two, within 64 bits. */
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        int64_t *times = table_ints(joined, TIMES[i]);
        for (size_t row = 0; row < joined->row_count; row++)
            times[row] = (uint64_t)times[row] < INT64_MAX / 2 ? times[row] : NULL_INT;
    }
    return joined;
}

static bool has_null(const struct table *table, const char *column)
{
    return table_drop_nulls(table->arena, table_select(table->arena, table, column), column)->row_count <
           table->row_count;
}

struct dispatch_holes dispatch_find_holes(struct arena *arena, const struct dispatch *dispatch,
                                          const struct table *events)
{
    struct arena_mark mark = arena_mark(arena);
    events = table_select(arena, events, "connectionId");
    const uint32_t *call = table_lookup(arena, events, dispatch->calls, "connectionId");
    bool *keep = ARENA_ARRAY(arena, bool, events->row_count);
    for (size_t row = 0; row < events->row_count; row++)
        keep[row] = call[row] == NO_ROW;
    const struct table *uncalled = table_filter(arena, events, keep);
    struct dispatch without_calls = {table_slice(arena, dispatch->calls, 0, 0), dispatch->links, dispatch->operators};
    uncalled = table_distinct(arena, uncalled, "connectionId");
    struct dispatch_holes holes = {uncalled->row_count > 0,
                                   has_null(dispatch_join(arena, &without_calls, uncalled), "operatorEndNs")};
    /* That usually settles it. If not, the rest have calls, whose ids are dense and so quick to join. */
    if (!holes.in_operators) {
        for (size_t row = 0; row < events->row_count; row++)
            keep[row] = !keep[row] && (!row || call[row] != call[row - 1]);
        events = table_join(arena, table_filter(arena, events, keep), dispatch->links, "connectionId", JOIN_LEFT);
        holes.in_operators =
            has_null(table_join(arena, events, dispatch->operators, "link", JOIN_LEFT), "operatorEndNs");
    }
    arena_rewind(arena, mark);
    return holes;
}
