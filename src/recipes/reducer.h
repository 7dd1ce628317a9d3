/* What a recipe's reduce sees: the tables that the round's maps emitted, and a place to put results. */
#pragma once

#include "base/flag.h"
#include "base/ranks.h"
#include "profile/capture.h"
#include "proto/store.h"
#include "recipes/job.h"
#include "recipes/result.h"

/* One for each mode, kept from round to round. Whatever it hands out lasts until the run ends. */
struct reducer {
    struct arena *arena;
    const struct settings *flags;
    struct error *error;
    const struct job *job;
    const struct recipe *recipe;
    const struct capture *capture; /* every rank that was found, whatever --rank_list says */
    struct rank_set ranks;         /* those whose map succeeded in this round; with no map, those still in the run */
    size_t threads;
    const char *scratch_folder;
    void *state; /* the recipe's own, for its later rounds */

    /* For the functions below. */
    const struct partial **partials; /* one for each of `ranks`, when the round has a map */
    size_t partial_count;
    const struct store *store;
    uint64_t memory_bytes;
    const struct results **earlier;
    size_t earlier_count;
    struct results results;
    struct table_list sent;
    struct rank_set *chosen;
};

/* --- The maps' tables. Rows come in the order of the ranks. These give NULL if no rank emitted the table. */

/* Whole: for tables that stay small however long the capture is. */
struct table *reduce_gather(struct reducer *reducer, const char *name);
/* One rank's, in an arena of the caller's choice. */
struct table *reduce_of_rank(const struct reducer *reducer, struct arena *arena, const char *name, int64_t rank);
/* For walking a long table that has no key: at most `count` of one rank's rows, from `first` on. */
struct table *reduce_rows_of_rank(const struct reducer *reducer, struct arena *arena, const char *name, int64_t rank,
                                  size_t first, size_t count);
/* The same for each of `ranks`, as one table. Every rank must have emitted these rows. */
struct table *reduce_gather_rows(const struct reducer *reducer, struct arena *arena, const char *name,
                                 const size_t *firsts, const size_t *counts);

/* Runs on several threads at once, so it allocates only from `arena`, and only reads `context`. What it returns must
 * have the key columns, and what it makes of one key must not depend on which other keys share the partition. */
typedef struct table *partition_combiner(struct arena *arena, const struct table *partition, const void *context);
/* Combines a keyed table one partition at a time. The results are put together, ordered by the key. */
struct table *reduce_partitions(struct reducer *reducer, const char *name, partition_combiner *combine,
                                const void *context);

/* The same for several tables at once, which need not have the key: a partition's subtotals, for example. Each of
 * `tables` gets the rows of all partitions, whose number and order vary with the resources, so add up only integers and
 * sort the outcome. False if no rank emitted the table. */
typedef void partition_folder(struct arena *arena, const struct table *partition, const void *context,
                              struct table **tables);
bool reduce_fold(struct reducer *reducer, const char *name, partition_folder *fold, const void *context,
                 struct table **tables, size_t count);

/* A result of a mode in the recipe's `after`, or NULL if it made none. */
struct table *reduce_earlier(struct reducer *reducer, const char *table);

/* --- The next round. Without a choice it maps every rank that --rank_list selects and that has not been left out. */

void reduce_send(struct reducer *reducer, const char *name, const struct table *table);
/* Any of the capture's ranks. */
void reduce_choose_ranks(struct reducer *reducer, const int64_t *ranks, size_t count);

/* --- Results. `spec` must last as long as the run. As with the peer, a table with no rows is not written. */

void reduce_result(struct reducer *reducer, const struct result_spec *spec, const struct table *table);
/* Streams an emitted table to the writers, rank by rank. */
void reduce_pass(struct reducer *reducer, const struct result_spec *spec, const char *name);
/* The same, with these columns of it, as for table_select. */
void reduce_pass_columns(struct reducer *reducer, const struct result_spec *spec, const char *name,
                         const char *columns);
/* The same, ordered by one column such as "-SumNs", and then as emitted. Only that order is held. */
void reduce_pass_sorted(struct reducer *reducer, const struct result_spec *spec, const char *name, const char *key);
/* Streams what `combine` makes of a keyed table. The rows come in an order that depends on their keys alone. `context`
 * must last as long as the run, and the caller must know that there will be some rows. */
void reduce_pass_partitions(struct reducer *reducer, const struct result_spec *spec, const char *name,
                            partition_combiner *combine, const void *context);
/* Written whatever --export_type is: look at job->exports. */
void reduce_file(struct reducer *reducer, const char *path, const char *bytes, size_t size);
/* The same, for a long file. `fill` runs later, on any thread, so it only reads `context` and the ranks' tables. */
void reduce_file_spooled(struct reducer *reducer, const char *path, spool_filler *fill, const void *context);
/* The same, for a table as CSV. */
void reduce_file_csv(struct reducer *reducer, const char *path, const struct table *table);

/* Adds to the short answer. `table` may be NULL; its columns that end in Ns are shown as durations. */
void reduce_say(struct reducer *reducer, const struct table *table, const char *format, ...) PRINTF_LIKE(3);
/* A warning. */
void reduce_note(struct reducer *reducer, const char *format, ...) PRINTF_LIKE(2);
/* `return reduce_lacks(...)` fails the mode because the profiles have nothing for it. */
#define reduce_lacks(reducer, ...) error_set_kind((reducer)->error, ERROR_LACKING, __VA_ARGS__)
