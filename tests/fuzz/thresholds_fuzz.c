/* A thresholds file is refused as wrong usage, or gives values that are all from 0 up. */
#include <stdlib.h>

#include "recipes/diagnosis/thresholds.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct error error;
    const struct table *thresholds = thresholds_parse(arena, (const char *)data, size, &error);
    if (!thresholds && error.kind != ERROR_USAGE)
        abort();
    for (const struct threshold *each = THRESHOLDS; thresholds && each->name; each++)
        if (!(threshold_value(thresholds, each->name) >= 0))
            abort();
    arena_destroy(arena);
    return 0;
}
