/* A recipe whose map and reduce are queries. */
#pragma once

#include "recipes/custom/draft.h"
#include "recipes/custom/sandbox.h"

struct named_query {
    const char *name;
    struct query query;
};

struct sql_recipe {
    struct draft draft;
    struct named_query *maps, *reduces; /* each reduce makes the draft's result of the same number */
    size_t map_count, reduce_count;
};

/* Completes a recipe whose draft and queries are filled in, and checks the queries as far as that needs no tables. */
const struct recipe *sql_recipe_finish(struct sql_recipe *sql, struct error *error);

/* A recipe of one query, whose rows are the table `map` to `reduce`. Its one result, which may have no rows, is that of
 * `reduce`, or with NULL that table itself. */
const struct recipe *sql_recipe_of_query(struct arena *arena, const char *map, const char *reduce, struct error *error);
