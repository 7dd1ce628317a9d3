/* The executors of a job array, which meet in a folder and use no socket. Each `map` process runs a share of one wave
 * and writes a part file. `reduce` replays the waves from those files; at the first that has not been mapped, it leaves
 * a plan for the next array and pauses. docs/protocol.md has the formats. */
#pragma once

#include "coordinator/executor.h"
#include "worker/fingerprint.h"

#define PARTS_PLAN "next.plan"

struct parts {
    const char *folder;
    struct fingerprint run; /* of the flags that shape the results */
    bool changes_input;     /* some round writes files, so an early wave's ranks may rightly have changed since */
    const char *recipe_path;
    struct resources resources;
};

/* Waves are counted from 1, and called rounds in file names and messages. */
struct part_id {
    int64_t round, index, count;
};

/* Maps share `index` of `count` of the first wave that it is given, and pauses. */
struct executor *parts_mapper_create(struct arena *arena, const struct parts *parts, int64_t index, int64_t count);
/* The same for the wave that this run's plan describes. `*round` is 0, and nothing is done, if there is no such plan.
 */
bool parts_map_plan(struct arena *arena, const struct parts *parts, int64_t index, int64_t count, int64_t *round,
                    struct error *error);

struct executor *parts_reducer_create(struct arena *arena, const struct parts *parts);
/* The round that it has reached. */
int64_t parts_reducer_round(const struct executor *executor);
/* Removes the plan, once the chain has ended. */
void parts_close(struct arena *arena, const struct parts *parts);
