/* Events that lie in one another, such as the calls of a thread. Each table has startNs and endNs, with no nulls. */
#pragma once

#include "base/intervals.h"
#include "base/table.h"

/* The rows of each value of the column `lane` together, by their starts and then the longest first, so that a row
 * follows those around it. Stable. With a NULL `lane` there is one. */
uint32_t *spans_order(struct arena *arena, const struct table *spans, const char *lane);

/* For each row, the last one of its lane before it in that `order` that ends no sooner, or NO_ROW. */
uint32_t *spans_parents(struct arena *arena, const struct table *spans, const char *lane, const uint32_t *order);

/* The time that any row covers. */
struct intervals spans_covered(struct arena *arena, const struct table *spans);
