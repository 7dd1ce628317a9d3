/* The input is parallel_group_info, the value of --parallel_types, a kernel's input shapes and an operator's name. */
#include <stdlib.h>

#include "recipes/meetings.h"
#include "recipes/ranks/tokens.h"
#include "recipes/time/parallel_types.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    const struct text *text = text_new(arena, (const char *)data, size);
    struct error error;
    const struct table *groups = group_roles_parse(arena, text, &error);
    for (size_t row = 0; groups && row < groups->row_count; row++)
        if (group_roles_members(arena, table_texts(groups, "ranks")[row])->row_count > size)
            abort();
    const struct table *types = parallel_types_parse(arena, text->chars);
    for (size_t row = 0; types && row < types->row_count; row++)
        if (!text_contains(table_texts(types, "label")[row], table_texts(types, "role")[row]->chars))
            abort();
    if (tokens_of_shapes((const char *)data, size) != NULL_INT && !memchr(data, ';', size))
        abort();
    operator_kind_of(text);
    arena_destroy(arena);
    return 0;
}
