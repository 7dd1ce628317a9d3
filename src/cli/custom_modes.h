/* Users' recipes among the modes. They are looked for only when one is named or the modes are listed. */
#pragma once

#include "cli/mode_choice.h"

/* What one word of --mode means: a built-in mode, a recipe on the path, or a recipe's file. NULL on failure, which
 * includes a clash with a built-in mode or with one of `chosen`. */
const struct recipe *mode_find(const struct invocation *invocation, const char *word, const struct mode_choice *chosen,
                               struct error *error);
/* Adds the recipes on the path to the catalog, with a warning for each that cannot be used. */
void custom_modes_add(struct invocation *invocation);
/* The same, and the files that --mode names, from words that have not been parsed and may be wrong. */
void custom_modes_add_for_help(struct invocation *invocation, char *const *words, size_t count);
