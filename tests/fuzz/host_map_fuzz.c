/* A host map is refused as wrong usage, or gives names that are never empty. */
#include <stdlib.h>

#include "recipes/diagnosis/cluster/host_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct error error;
    const struct table *map = host_map_parse(arena, (const char *)data, size, &error);
    const struct text *name = map ? host_map_find(map, text_of(arena, "1"), 3) : NULL;
    if (map ? name && !name->size : error.kind != ERROR_USAGE)
        abort();
    arena_destroy(arena);
    return 0;
}
