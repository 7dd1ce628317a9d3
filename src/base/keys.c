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
