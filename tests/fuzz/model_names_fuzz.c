/* The names that the model's modes and p2p_pairing take apart or compare. A newline parts two of them. */
#include <stdlib.h>

#include "base/likeness.h"
#include "recipes/annotate/transfer_ids.h"
#include "recipes/model/flops.h"
#include "recipes/model/side_by_side.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct arena *arena = arena_create();
    const char *chars = size ? (const char *)bytes : "", *newline = memchr(chars, '\n', size);
    size_t split = newline ? (size_t)(newline - chars) : size;
    const struct text *a = text_new(arena, chars, split), *b = text_new(arena, chars + split, size - split);
    double flops;
    const char *name;
    if ((flops_parse(a, &flops, &name) && !(flops > 0 && *name)) ||
        (is_transfer_name(a, NULL) && !strstr(a->chars, "__")) || without_vendor(arena, a)->size > a->size ||
        likeness(arena, a, b) > likeness_bound(a, b))
        abort();
    arena_destroy(arena);
    return 0;
}
