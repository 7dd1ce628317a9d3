/* What a recipe's map sees: one rank's tables, and a place to put its own. */
#pragma once

#include "base/flag.h"
#include "base/intervals.h"
#include "profile/rank.h"
#include "proto/partial.h"
#include "recipes/job.h"

/* Which rows --step_id keeps. */
enum step_filter { STEP_IGNORED, STEP_STARTS_IN, STEP_LIES_IN };

/* Columns that a round reads. Declaring them lets several modes share one scan. Unless the need is optional, the
 * map runs only on ranks where the table has these columns and some rows; the others are told what they lack. */
struct need {
    const char *table;
    const char *columns; /* as for rank_read */
    enum step_filter step;
    bool optional;
    bool in_batches; /* it is read with map_batches, which then does the checking */
    bool by_device;  /* in a piece of a rank, only the rows of that piece's devices: see `join` in recipes/recipe.h */
};

struct device_range {
    bool is_piece; /* if not, the shard is the whole rank */
    int64_t least, greatest;
};

struct mapper {
    struct arena *arena; /* lasts until the map's partial is made */
    int64_t rank;
    const struct settings *flags;
    struct error *error;
    const struct job *job;
    const struct recipe *recipe;
    const struct location *location;
    const struct table_list *inputs; /* what the reduce before this round sent */
    struct device_range devices;

    /* For the functions below. */
    struct rank *profile;
    struct reading *reading;
    struct interval step;
    struct emitted *emitted;
    size_t emitted_count;
    struct edits *edits; /* see recipes/edit.h */
};

/* One of the round's needs; if it is not optional, this cannot fail. An optional table that the rank lacks is empty.
 * NULL, with the error set, if the table is damaged. Do not write to the cells; adding columns is fine. */
struct table *map_read(struct mapper *mapper, const struct need *need);
/* For a long table that the map only folds: one or more batches, each gone after its call but for its texts.
 * `scratch` is reset after each. Not for optional needs. False, with the error set, as for any need that is not met. */
typedef void batch_visitor(void *context, struct arena *scratch, const struct table *batch);
bool map_batches(struct mapper *mapper, const struct need *need, batch_visitor *visit, void *context);
/* The time of the step that --step_id chose, or all time. False, with the error set, if the rank has no such step. */
bool map_step(struct mapper *mapper, struct interval *step);

/* Every rank that emits a table of this name gives it the same columns. */
void map_emit(struct mapper *mapper, const char *name, const struct table *table);
/* For a table that grows with the profile: the reduce takes it in partitions, with equal `key`s together. */
void map_emit_keyed(struct mapper *mapper, const char *name, const struct table *table, const char *key);

/* A warning for the user. Leave the rank out: equal notes from several ranks are merged. */
#define map_note(mapper, ...) reading_note((mapper)->reading, __VA_ARGS__)
/* `return map_lacks(...)` leaves the rank out because its profile has nothing for this mode. */
#define map_lacks(mapper, ...) error_set_kind((mapper)->error, ERROR_LACKING, __VA_ARGS__)

/* For the worker: announces a round's needs, and later checks them and runs the map. */
struct round;
void round_expect(const struct round *round, const struct job *job, struct rank *profile);
bool round_map(const struct round *round, struct mapper *mapper);
