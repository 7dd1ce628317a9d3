/* The operators' times, as the documents show them. A table is empty where the results lack it. */
#pragma once

#include "report/source.h"

/* Side, Class, Operator, Count, TotalNs and MaxNs, over all ranks and longest first. Past `most_of_side`, a class's
 * operators are put together under a null. */
struct table *facts_shares(struct stored *stored, size_t most_of_side);
/* Rank, Row (of `shares`), Count, TotalNs and MaxNs, for as many whole ranks as fit in `most_rows`, the suspects first.
 */
struct table *facts_shares_by_rank(const struct report_source *source, const struct table *shares, size_t most_rows);
