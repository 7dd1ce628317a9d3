/* A recipe's text is refused with its file's name, or gives a recipe that a worker can rebuild. */
#include <stdlib.h>

#include "recipes/custom/finder.h"
#include "recipes/custom/sql_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct error error;
    const struct recipe *recipe = sql_file_parse(arena, "fuzzed", (const char *)data, size, &error);
    if (recipe ? !recipe->results[0] || !recipe_rebuild(arena, "fuzzed", recipe->source, recipe->digest, NULL, &error)
               : strncmp(error.message, "fuzzed.sql:", strlen("fuzzed.sql:")) != 0)
        abort();
    arena_destroy(arena);
    return 0;
}
