/* Where a rank stands in the parallel job: its pipeline stage, and its index along each axis. */
#pragma once

#include "base/ranks.h"
#include "base/table.h"

/* From CommunicationGroupMapping and CommunicationGroupMembers: rank_id and stage, ascending by rank. Ranks are in one
 * stage if collectives join them that do not reach along a pipeline. It is empty unless there are groups named pp. */
struct table *stages_find(struct arena *arena, const struct table *mapping, const struct table *members);

struct parallelism {
    int64_t tp, cp, dp, pp; /* all 0 where they are not known, or do not make up the job */
    bool peer_agrees;       /* whether the peer would work the indexes out too */
    const char *json;       /* the arguments other than the rank, as Python writes them; NULL if there are none */
};

/* From a rank's distributed_args, which may be NULL. */
struct parallelism parallelism_parse(struct arena *arena, const struct text *arguments, struct rank_set ranks);
/* Adds dp_index, pp_index, tp_index and cp_index for the column rank_id, in Megatron's order of ranks. */
void parallelism_add_indexes(const struct parallelism *sizes, struct table *table);
