#include "base/keys.h"

#include "base/names.h"

struct keys keys_find(struct arena *arena, const struct table *table, const char *names)
{
    struct name_list list = names_parse(arena, names, false);
    const struct column **columns = ARENA_ARRAY(arena, const struct column *, list.count);
    for (size_t i = 0; i < list.count; i++)
        columns[i] = table_column(table, list.items[i].name);
    return (struct keys){columns, list.count};
}

void keys_hash_rows(struct keys keys, size_t first, size_t count, uint32_t *hashes)
{
    /* The usual key, on its own, so that the compiler drops the loop over columns and the tests of their types. */
    if (keys.count == 1 && keys.columns[0]->type == COLUMN_TEXT) {
        const struct column column = {.type = COLUMN_TEXT, .cells = keys.columns[0]->cells}, *only = &column;
        for (size_t i = 0; i < count; i++)
            hashes[i] = keys_hash((struct keys){&only, 1}, first + i);
        return;
    }
    for (size_t i = 0; i < count; i++)
        hashes[i] = keys_hash(keys, first + i);
}
