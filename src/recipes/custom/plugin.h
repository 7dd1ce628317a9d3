/* Recipes in shared objects. What they may call is include/msprof-cluster/recipe.h. */
#pragma once

#include "recipes/custom/draft.h"

/* What a shared object has declared so far. It is its recipe's `data`. */
struct plugin {
    struct draft draft;
    size_t round_count, need_count; /* the needs of the last round */
    struct named_need {
        const char *name;
        const struct need *need;
    } * needs;
    size_t named_count;
    struct error *error; /* the first mistake in its declarations */
    bool has_failed;
};

/* With `digest`, a file that has another is refused before any of its code runs. NULL on failure. */
const struct recipe *plugin_load(struct arena *arena, const char *name, const char *path, const char *digest,
                                 struct error *error);
