/* Which module each of the framework's operators ran in. */
#pragma once

#include "base/select.h"

struct nesting {
    /* In the order of time: name and parent (the names of those around it, as A/B), neither null; startNs, endNs; and
     * isBackward, which holds inside a backward module too. */
    struct table *modules;
    uint32_t *of_operator; /* the innermost module; NO_ROW if there is none, or if it and its parent have no name */
};

/* `modules` is as read_modules gives it. `operators` has opStartNs and opEndNs, in any order. */
struct nesting nest_operators(struct arena *arena, const struct table *modules, const struct table *operators);
