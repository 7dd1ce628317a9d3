/* A recipe is one mode: tables in, tables out. It has no code for files, threads or formats.
 * To add one, write its file (summary/hccl_sum.c is a model) and name it in recipes/catalog.c. */
#pragma once

#include "recipes/mapper.h"
#include "recipes/reducer.h"

enum { MOST_NEEDS = 16, MOST_ROUNDS = 6, MOST_RESULTS = 16 };

/* `map` runs on each rank, anywhere and in any order; then `reduce` runs once. Either may be NULL. They fail by
 * returning false with their `error` set: a map's failure leaves that rank out, and a reduce's fails the mode. */
struct round {
    const struct need *needs[MOST_NEEDS];
    bool (*map)(struct mapper *mapper);
    bool (*reduce)(struct reducer *reducer);
    bool writes_files; /* the map has effects besides its partial, so it is never cached or run twice at once */
    /* Lets --shard_by device split the round. The map then runs on each device's piece (`devices.is_piece`). This gets
     * the pieces' tables, end to end, as `inputs`, reads nothing else, and emits what the whole rank's map would. */
    bool (*join)(struct mapper *mapper);
    bool reads_chip; /* the map uses profile/chip.h, so that file is part of its cache key */
};

struct recipe {
    const char *name;
    const char *question; /* that it answers, in one line */
    int version;          /* raise it when a map's output changes */
    const char *folder;   /* for its CSV files and notebook, below cluster_analysis_output */
    const struct flag *flags;
    const char *after;       /* "a, b": modes that run with it, and whose results its reduce can read */
    const char *side_input;  /* the flag that names an input which it cannot run without, such as a baseline */
    bool reads_runs;         /* its shards are the runs of PyPTO kernels, not ranks, so it runs alone */
    bool runs_only_if_named; /* its output is as large as the profiles, so -m everything leaves it out */
    bool joins_instances;    /* it takes a server's prefill and decode instances as one capture: profile/instances.h */
    const struct result_spec *results[MOST_RESULTS]; /* those with fixed names */
    struct round rounds[MOST_ROUNDS];

    /* For a recipe that is made at run time; all NULL for a built-in one. */
    const void *data;
    const char *source; /* a SQL recipe's text, which travels with the job; NULL for a shared object */
    const char *digest; /* of that text or shared object, in hex: part of the cache key */
};

/* What messages call one of its shards. */
static inline const char *recipe_shard_word(const struct recipe *recipe)
{
    return recipe->reads_runs ? "run" : "rank";
}

static inline size_t recipe_round_count(const struct recipe *recipe)
{
    size_t count = 0;
    while (count < MOST_ROUNDS && (recipe->rounds[count].map || recipe->rounds[count].reduce))
        count++;
    return count;
}
