/* Putting records in order of time. They are written when they end, so they mostly are already. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum { LARGEST_SORTED_ITEM = 128 };

/* A stable sort of structs whose first member is a uint64_t, or an int64_t that is not negative. */
void sort_by_time(struct arena *arena, void *items, size_t count, size_t item_size);
