/* The way down of a device task: the framework's operator, then the CANN call that launched it. */
#pragma once

#include "recipes/recipe.h"

/* All optional. A round that calls dispatch_read lists them. */
extern const struct need DISPATCH_CALLS, DISPATCH_LINKS, DISPATCH_OPERATORS;

struct dispatch {
    const struct table *calls, *links, *operators;
};

bool dispatch_read(struct mapper *mapper, struct dispatch *dispatch);
/* A small part, with all that joining these events needs. */
struct dispatch dispatch_narrow(struct arena *arena, const struct dispatch *dispatch, const struct table *events);
/* `events`, which have a `connectionId`, with `callStartNs`, `callEndNs` and `operatorEndNs`; these are null where
 * unknown. As in SQL, an event is repeated if several operators claim it. */
struct table *dispatch_join(struct arena *arena, const struct dispatch *dispatch, const struct table *events);

/* Whether dispatch_join would leave any of the events without a call, and any without an operator. */
struct dispatch_holes {
    bool in_calls, in_operators;
};
struct dispatch_holes dispatch_find_holes(struct arena *arena, const struct dispatch *dispatch,
                                          const struct table *events);
