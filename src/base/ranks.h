/* Sets of rank numbers as users write them: "0-7,64". */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum { MOST_RANKS_LISTED = 1 << 20 };

/* Ascending, each once. */
struct rank_set {
    int64_t *items;
    size_t count;
};

bool rank_set_parse(struct arena *arena, const char *list, struct rank_set *set, struct error *error);
/* From numbers in any order. */
struct rank_set rank_set_of(struct arena *arena, const int64_t *ranks, size_t count);
/* Its place in the set, or the set's count if it is not there. */
size_t rank_set_index(struct rank_set set, int64_t rank);
bool rank_set_has(struct rank_set set, int64_t rank);
/* For messages: a long list ends in "... (N in all)". */
const char *rank_set_format(struct arena *arena, struct rank_set set);
