/* Recipes in C for msprof-cluster. Build one as NAME.so, and it is the mode NAME:
 *
 *     cc -shared -fPIC $(pkg-config --cflags msprof-cluster) NAME.c -o NAME.so
 *
 * There is no library to link: the program that loads the recipe has these functions. They keep their meaning for as
 * long as MSPROF_CLUSTER_ABI stays the same, though later releases may add more. Every struct is opaque.
 *
 * Memory comes from arenas and is never freed by the recipe. Columns are named in lists such as
 * "Name=opName:text, durationNs": [-][ALIAS=]NAME[:int|real|text][?]. Asking for a column that a table lacks, or as
 * another type than it has, is a mistake in the recipe, and ends the program with a message. */
#ifndef MSPROF_CLUSTER_RECIPE_H
#define MSPROF_CLUSTER_RECIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#define MSPROF_CLUSTER_ENTRY extern "C" __attribute__((visibility("default")))
#else
#define MSPROF_CLUSTER_ENTRY extern __attribute__((visibility("default")))
#endif

#define MSPROF_CLUSTER_ABI 1
#define MSPROF_CLUSTER_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* NOLINTBEGIN(readability-redundant-declaration): the program checks these against its own */
struct arena;
struct mapper;
struct need;
struct recipe;
struct reducer;
struct result_spec;
struct settings;
struct table;
struct text;

/* The null integer. The null real is NaN, and the null text is NULL. */
#define NULL_INT INT64_MIN

#ifndef MSPROF_CLUSTER_HAS_ENUMS
/* Which rows --step_id keeps: all, those whose startNs is in the step, or those whose endNs is too. */
enum step_filter { STEP_IGNORED = 0, STEP_STARTS_IN = 1, STEP_LIES_IN = 2 };
/* SEMI keeps the left rows that have a match, and ANTI those that have none. */
enum join_kind { JOIN_INNER = 0, JOIN_LEFT = 1, JOIN_SEMI = 2, JOIN_ANTI = 3 };
#endif

/* --- Declaring the recipe: MSPROF_CLUSTER_RECIPE(recipe) { recipe_question(recipe, "..."); ... }
 * The body may run several times in one process, and should do nothing else. */

#define MSPROF_CLUSTER_RECIPE(parameter)                              \
    MSPROF_CLUSTER_ENTRY const int msprof_cluster_abi;                \
    MSPROF_CLUSTER_ENTRY void msprof_cluster_recipe(struct recipe *); \
    const int msprof_cluster_abi = MSPROF_CLUSTER_ABI;                \
    void msprof_cluster_recipe(struct recipe *(parameter))

/* Its line of help. */
void recipe_question(struct recipe *recipe, const char *question);
/* `type` is "int", "real", "text", "switch", or choices such as "a|b". `fallback` is the default as a user would write
 * it, or NULL. */
void recipe_flag(struct recipe *recipe, const char *name, const char *type, const char *fallback, const char *help);
/* A table in cluster_analysis.db, a CSV file and a section of the notebook. */
void recipe_result(struct recipe *recipe, const char *table, const char *about);
/* For the last result. `kind` is "bar" or "line"; the others are columns, and `series` may be NULL. */
void recipe_chart(struct recipe *recipe, const char *kind, const char *x, const char *y, const char *series);
/* `map` runs on each rank, on any thread or machine and in any order, and its output may be cached; then `reduce` runs
 * once. Either may be NULL. Rounds run in the order in which they are declared. */
void recipe_round(struct recipe *recipe, bool (*map)(struct mapper *), bool (*reduce)(struct reducer *));
/* Columns of a profile's table that the last round reads. As text, string ids give their strings; `durationNs` is
 * endNs - startNs; a column marked ? may be absent. A rank that lacks the table is left out, unless it is `optional`.
 */
void recipe_need(struct recipe *recipe, const char *name, const char *table, const char *columns, enum step_filter step,
                 bool optional);

/* --- The map. It returns true, or false from map_lacks, from map_fails or after map_read gave NULL. */

struct arena *map_arena(struct mapper *mapper);
int64_t map_rank(const struct mapper *mapper);
const struct settings *map_flags(const struct mapper *mapper);
const struct need *map_need(const struct mapper *mapper, const char *name);
/* NULL only if an optional table is damaged. Add columns to it if you like, but do not write to its cells. */
struct table *map_read(struct mapper *mapper, const struct need *need);
/* What the reduce before this round sent, or NULL. */
const struct table *map_input(const struct mapper *mapper, const char *name);
/* Every rank gives a table of this name the same columns. */
void map_emit(struct mapper *mapper, const char *name, const struct table *table);
/* For a table that grows with the profile, which the reduce takes with reduce_partitions. */
void map_emit_keyed(struct mapper *mapper, const char *name, const struct table *table, const char *key);
/* A warning; then leaving the rank out, because it has nothing for this mode or because it is damaged. */
void map_note(struct mapper *mapper, const char *format, ...) MSPROF_CLUSTER_PRINTF(2);
bool map_lacks(struct mapper *mapper, const char *format, ...) MSPROF_CLUSTER_PRINTF(2);
bool map_fails(struct mapper *mapper, const char *format, ...) MSPROF_CLUSTER_PRINTF(2);

/* --- The reduce. It returns true, or false from reduce_lacks or reduce_fails. */

struct arena *reduce_arena(struct reducer *reducer);
const struct settings *reduce_flags(const struct reducer *reducer);
/* An emitted table's rows from all ranks, in the ranks' order; NULL if none emitted it. */
struct table *reduce_gather(struct reducer *reducer, const char *name);
/* Runs on several threads at once: it allocates only from `arena`, and what it returns has the key's columns. */
typedef struct table *partition_combiner(struct arena *arena, const struct table *partition, const void *context);
/* Combines a keyed table a few keys at a time, and gives the results in the key's order; NULL if none emitted it. */
struct table *reduce_partitions(struct reducer *reducer, const char *name, partition_combiner *combine,
                                const void *context);
/* For the next round: a small table for its maps, and the ranks to run them on if not all. */
void reduce_send(struct reducer *reducer, const char *name, const struct table *table);
void reduce_choose_ranks(struct reducer *reducer, const int64_t *ranks, size_t count);
const struct result_spec *reduce_spec(const struct reducer *reducer, const char *table);
/* Once for each result: from a table, or streamed from the maps' tables of this name. With no rows it is not written.
 */
void reduce_result(struct reducer *reducer, const struct result_spec *spec, const struct table *table);
void reduce_pass(struct reducer *reducer, const struct result_spec *spec, const char *name);
/* A sentence of the answer on the terminal, with a small table under it unless that is NULL. */
void reduce_say(struct reducer *reducer, const struct table *table, const char *format, ...) MSPROF_CLUSTER_PRINTF(3);
void reduce_note(struct reducer *reducer, const char *format, ...) MSPROF_CLUSTER_PRINTF(2);
bool reduce_lacks(struct reducer *reducer, const char *format, ...) MSPROF_CLUSTER_PRINTF(2);
bool reduce_fails(struct reducer *reducer, const char *format, ...) MSPROF_CLUSTER_PRINTF(2);

/* --- Flags. One with no value gives NULL or 0. */

bool settings_given(const struct settings *settings, const char *name);
const char *settings_text(const struct settings *settings, const char *name);
int64_t settings_int(const struct settings *settings, const char *name);
double settings_real(const struct settings *settings, const char *name);

/* --- Memory and text. Allocation never gives NULL. */

void *arena_zalloc(struct arena *arena, size_t count, size_t item_size);
char *arena_printf(struct arena *arena, const char *format, ...) MSPROF_CLUSTER_PRINTF(2);
const struct text *text_of(struct arena *arena, const char *string);
/* "" for null. */
const char *text_chars(const struct text *text);
/* These are false for null. */
bool text_is(const struct text *text, const char *string);
bool text_starts_with(const struct text *text, const char *prefix);
bool text_contains(const struct text *text, const char *part);

/* --- Cells. Names are not copied: pass literals, or strings from the arena. */

size_t table_row_count(const struct table *table);
int64_t *table_ints(const struct table *table, const char *name);
double *table_reals(const struct table *table, const char *name);
const struct text **table_texts(const struct table *table, const char *name);
/* A table with no columns yet. */
struct table *table_with_rows(struct arena *arena, const char *name, size_t row_count);
/* Each adds a column of nulls, and returns its cells to fill. */
int64_t *table_add_ints(struct table *table, const char *name);
double *table_add_reals(struct table *table, const char *name);
const struct text **table_add_texts(struct table *table, const char *name);

/* --- Operations. Each gives a new table, which may share cells with its input: write only to columns that you add. */

/* Picks, orders, renames and converts columns. */
struct table *table_select(struct arena *arena, const struct table *table, const char *columns);
struct table *table_slice(struct arena *arena, const struct table *table, size_t first, size_t count);
/* `keep` has an item for each row. */
struct table *table_filter(struct arena *arena, const struct table *table, const bool *keep);
/* `test` is such as text_contains. */
struct table *table_where(struct arena *arena, const struct table *table, const char *column,
                          bool (*test)(const struct text *, const char *), const char *argument);
struct table *table_drop_nulls(struct arena *arena, const struct table *table, const char *columns);
struct table *table_concat(struct arena *arena, const struct table *const *tables, size_t count);
/* The first row for each value of the keys. */
struct table *table_distinct(struct arena *arena, const struct table *table, const char *keys);
/* By keys such as "Rank, -SumNs". Stable, with nulls last. */
struct table *table_sort(struct arena *arena, const struct table *table, const char *keys);
struct table *table_top(struct arena *arena, const struct table *table, const char *keys, size_t count);
/* `on` is such as "globalTaskId" or "left=right, Rank". Other columns must have different names. */
struct table *table_join(struct arena *arena, const struct table *left, const struct table *right, const char *on,
                         enum join_kind kind);
/* The keys, then outputs such as "totalNs=sum(ns)": size, count, sum, mean, median, min, max, first, last. */
struct table *table_aggregate(struct arena *arena, const struct table *table, const char *keys, const char *outputs);

/* Exact statistics of an integer column: the keys, then at least the columns of DESCRIBED. */
#define DESCRIBED "Count, MeanNs, StdNs, MinNs, Q1Ns, MedianNs, Q3Ns, MaxNs, SumNs"
struct table *table_describe(struct arena *arena, const struct table *table, const char *keys, const char *value);
/* The same, and a column `run` with each group's values packed. Emit that, and the reduce gets the statistics over all
 * ranks from table_describe_runs. */
struct table *table_describe_with_runs(struct arena *arena, const struct table *table, const char *keys,
                                       const char *value);
struct table *table_describe_runs(struct arena *arena, const struct table *table, const char *keys);
/* NOLINTEND(readability-redundant-declaration) */

#ifdef __cplusplus
}
#endif
#endif
