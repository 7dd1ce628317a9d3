#include "recipes/time/dispatch.h"

#include "base/join.h"

const struct need DISPATCH_CALLS = {"CANN_API", "connectionId, callStartNs=startNs, callEndNs=endNs", .optional = true};
const struct need DISPATCH_LINKS = {"CONNECTION_IDS", "link=id, connectionId", .optional = true};
const struct need DISPATCH_OPERATORS = {"PYTORCH_API", "link=connectionId, operatorEndNs=endNs", .optional = true};

bool dispatch_read(struct mapper *mapper, struct dispatch *dispatch)
{
    return (dispatch->calls = map_read(mapper, &DISPATCH_CALLS)) &&
           (dispatch->links = map_read(mapper, &DISPATCH_LINKS)) &&
           (dispatch->operators = map_read(mapper, &DISPATCH_OPERATORS));
}

struct table *dispatch_join(struct arena *arena, const struct dispatch *dispatch, const struct table *events)
{
    static const char *const TIMES[] = {"callStartNs", "callEndNs", "operatorEndNs"};
    struct table *joined = table_join(arena, events, dispatch->calls, "connectionId", JOIN_LEFT);
    joined = table_join(arena, joined, dispatch->links, "connectionId", JOIN_LEFT);
    joined = table_join(arena, joined, dispatch->operators, "link", JOIN_LEFT);
    /* Leaving out stray times keeps every difference, and the difference of two, within 64 bits. */
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        int64_t *times = table_ints(joined, TIMES[i]);
        for (size_t row = 0; row < joined->row_count; row++)
            times[row] = (uint64_t)times[row] < INT64_MAX / 2 ? times[row] : NULL_INT;
    }
    return joined;
}
