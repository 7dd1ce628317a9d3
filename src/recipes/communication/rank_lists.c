#include "recipes/communication/rank_lists.h"

#include "base/buffer.h"
#include "base/group.h"
#include "base/number.h"

static const struct text *list_text(struct arena *arena, const int64_t *ranks, size_t count, enum list_style style)
{
    static const char *const MARKS[][3] = {{"", ",", ""}, {"(", ",", ")"}, {"(", ", ", ")"}, {"[", ", ", "]"}};
    struct buffer list = {.arena = arena};
    char number[NUMBER_SIZE];
    buffer_puts(&list, MARKS[style][0]);
    for (size_t i = 0; i < count; i++) {
        buffer_puts(&list, i ? MARKS[style][1] : "");
        buffer_append(&list, number, number_format_int(number, ranks[i]));
    }
    buffer_puts(&list, style == LIST_TUPLE && count == 1 ? ",)" : MARKS[style][2]);
    return text_of(arena, buffer_string(&list));
}

struct table *table_rank_lists(struct arena *arena, const struct table *table, const char *keys, const char *rank,
                               enum list_style style)
{
    struct groups groups = groups_find(arena, table, keys);
    struct group_rows rows = groups_list_rows(arena, &groups);
    const int64_t *ranks = table_ints(table, rank);
    int64_t *ordered = ARENA_ARRAY(arena, int64_t, table->row_count);
    for (size_t i = 0; i < table->row_count; i++)
        ordered[i] = ranks[rows.rows[i]];
    struct table *lists = groups_keys(arena, &groups, table, keys);
    const struct text **texts = table_add_texts(lists, "ranks");
    for (size_t group = 0; group < groups.count; group++)
        texts[group] = list_text(arena, ordered + rows.starts[group], groups.sizes[group], style);
    return lists;
}
