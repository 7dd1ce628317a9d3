/* The peer's report of calibrate_npu_gpu: each module's operators on the GPU and on the NPU, the costliest first.
 * Its matching is kept as it is; module_matches.h has ours. */
#pragma once

#include "base/table.h"

/* From a table like module_stats's: one row for each parent, module and op, with count, kernels, totalUs and meanUs. */
struct table *sum_by_operator(struct arena *arena, const struct table *stats);
/* The report's columns, from two such tables. A cell that one side lacks is null. */
struct table *side_by_side(struct arena *arena, const struct table *gpu, const struct table *npu, bool is_fuzzy);
/* As the peer's database has it: a null is a space, and a column that has one is all text. */
struct table *with_spaces_for_nulls(struct arena *arena, const struct table *report);
/* Without each "Ascend", which vLLM Ascend adds to the names of the classes that it replaces. */
const struct text *without_vendor(struct arena *arena, const struct text *name);
