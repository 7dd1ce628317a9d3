#include "recipes/time/parallel_types.h"

#include "base/aggregate.h"

struct table *parallel_types_parse(struct arena *arena, const char *list)
{
    struct table *roles = table_new(arena, "roles", "number, role:text");
    for (int64_t number = 0;; list++) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",;"), size = length;
        while (size && list[size - 1] == ' ')
            size--;
        if (!size)
            return NULL;
        TABLE_APPEND(roles, INT(number), TEXT(text_new(arena, list, size)));
        if (!*(list += length))
            break;
        number += *list == ';';
    }
    struct groups sets = groups_find(arena, roles, "number");
    const struct text **joined = groups_join_cells(arena, &sets, table_column(roles, "role"), "+");
    const struct text **labels = table_add_texts(roles, "label");
    for (size_t row = 0; row < roles->row_count; row++)
        labels[row] = joined[sets.of_row[row]];
    return roles;
}
