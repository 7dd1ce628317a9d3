#include "recipes/communication/group_json.h"

#include "base/select.h"
#include "recipes/communication/json_text.h"
#include "recipes/communication/rank_lists.h"

static void put_seen(struct buffer *json, const struct table *members, const char *type)
{
    struct arena *arena = json->arena;
    put_key(json, type);
    buffer_puts(json, "[");
    if (members) {
        members = table_between(arena, table_where(arena, members, "type", text_is, type), "seen", 1, 1);
        const struct table *lists = table_rank_lists(arena, members, "group_name", "rank_id", LIST_JSON);
        for (size_t row = 0; row < lists->row_count; row++) {
            put_comma(json);
            buffer_puts(json, table_texts(lists, "ranks")[row]->chars);
        }
    }
    buffer_puts(json, "]");
}

static void put_group(struct buffer *json, const struct table *mapping, size_t row)
{
    put_comma(json);
    buffer_puts(json, "{");
    for (const struct column *column = mapping->columns; column < mapping->columns + mapping->column_count; column++) {
        const struct text *text = column->texts[row];
        put_key(json, column->name);
        if (!strcmp(column->name, "rank_set"))
            buffer_printf(json, "[%.*s]", (int)text->size - 2, text->chars + 1);
        else
            put_string(json, text);
    }
    buffer_puts(json, "}");
}

void reduce_group_json(struct reducer *reducer, const struct table *mapping, const struct table *members)
{
    struct buffer json = {.arena = reducer->arena};
    buffer_puts(&json, "{");
    put_seen(&json, members, "collective");
    put_seen(&json, members, "p2p");
    buffer_puts(&json, ", \"comm_group_parallel_info\": [");
    for (size_t row = 0; mapping && row < mapping->row_count; row++)
        put_group(&json, mapping, row);
    buffer_puts(&json, "]}");
    reduce_file(reducer, "communication_group.json", json.bytes, json.size);
}
