/* The file of a SQL recipe: queries, under comment lines that start with "-- @". docs/recipes.md has the format. */
#pragma once

#include "recipes/recipe.h"

enum { SQL_RECIPE_FORMAT = 1, LARGEST_SQL_RECIPE = 1 << 20 };

/* NULL, with a usage error that starts with "NAME.sql:LINE", if the text is no recipe. */
const struct recipe *sql_file_parse(struct arena *arena, const char *name, const char *text, size_t size,
                                    struct error *error);
