/* The comma-separated lists that name columns: "Rank, -SumNs", "OpName=opName:text, depth?", "total=sum(ns)". */
#pragma once

#include "base/arena.h"

/* One item: [-][ALIAS=][FUNCTION(]NAME[)][:TYPE][?]. A function is recognised only if `with_functions`. */
struct name_item {
    const char *name;
    const char *alias;           /* `name` when none is given */
    const char *function, *type; /* NULL when none is given */
    bool descending, optional;
};

struct name_list {
    struct name_item *items;
    size_t count;
};

/* NULL and "" give the empty list. */
struct name_list names_parse(struct arena *arena, const char *list, bool with_functions);

/* The candidate most like `name`, for "did you mean"; NULL when none is near. Case and - versus _ are ignored. */
const char *names_nearest(const char *name, const char *const *candidates, size_t count);

/* Whether a column holds nanoseconds, which its name tells by ending in Ns. */
bool name_is_duration(const char *name);
