#include "recipes/communication/json_text.h"

#include "base/number.h"
#include "base/quote.h"
#include "recipes/communication/rank_lists.h"

static void put_escaped(struct buffer *json, const struct text *text)
{
    bool is_plain = true;
    for (size_t i = 0; text && i < text->size; i++) {
        unsigned char c = (unsigned char)text->chars[i];
        is_plain &= (c >= ' ') & (c < 0x80) & (c != '"') & (c != '\\');
    }
    if (is_plain) {
        buffer_append(json, text_chars(text), text ? text->size : 0);
        return;
    }
    for (const char *at = utf8_clean(json->arena, text->chars, false); *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\')
            buffer_printf(json, "\\u%04x", (unsigned)*at);
        else
            *buffer_extend(json, 1) = *at;
    }
}

void put_string(struct buffer *json, const struct text *text)
{
    *buffer_extend(json, 1) = '"';
    put_escaped(json, text);
    *buffer_extend(json, 1) = '"';
}

void put_number(struct buffer *json, double number)
{
    char chars[NUMBER_SIZE];
    if (number == 0 || !isfinite(number))
        *buffer_extend(json, 1) = '0';
    else
        buffer_append(json, chars, number_format_real(chars, number));
}

void put_comma(struct buffer *json)
{
    if (!json->size || (json->bytes[json->size - 1] != '{' && json->bytes[json->size - 1] != '['))
        memcpy(buffer_extend(json, 2), (char[]){',', ' '}, 2);
}

void put_key(struct buffer *json, const char *key)
{
    put_comma(json);
    *buffer_extend(json, 1) = '"';
    buffer_puts(json, key);
    buffer_puts(json, "\": ");
}

void put_operator_key(struct buffer *json, const struct text *name, const struct text *group)
{
    put_comma(json);
    *buffer_extend(json, 1) = '"';
    put_escaped(json, name);
    buffer_append(json, "@", group->size != 0);
    put_escaped(json, group);
    buffer_puts(json, "\": ");
}

struct table *rank_tuples(struct arena *arena, const struct table *seen)
{
    return table_rank_lists(arena, seen, "type, group_name", "rank_id", LIST_TUPLE);
}
