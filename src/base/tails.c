#include "base/tails.h"

#include "base/buffer.h"

/* A tail has up to this many bytes, and their number in its highest. */
enum { TAIL_BYTES = 7, SIZE_SHIFT = 8 * TAIL_BYTES };

void tails_split(struct table *table, const char *name)
{
    const struct text **names = table_texts(table, name);
    union cell *stems = table_add_column(table, "stem", COLUMN_TEXT, NULL);
    union cell *tails = table_add_column(table, "tail", COLUMN_INT, NULL);
    struct text_pool *pool = text_pool_create(table->arena);
    struct recent_texts recent = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        const struct text *text = names[row];
        uint64_t tail = 0, size = MIN_OF(text->size, (uint32_t)TAIL_BYTES);
        if (size == TAIL_BYTES) /* with the NUL, a whole word */
            memcpy(&tail, text->chars + text->size - size, sizeof tail);
        else
            memcpy(&tail, text->chars, size);
        stems[row].t = text_intern_recent(pool, &recent, text->chars, text->size - size);
        tails[row].i = (int64_t)(tail | size << SIZE_SHIFT);
    }
}

void tails_join(struct table *table, const char *name)
{
    const struct text **stems = table_texts(table, "stem"), **names = table_add_texts(table, name);
    const int64_t *tails = table_ints(table, "tail");
    struct buffer whole = {.arena = table->arena};
    for (size_t row = 0; row < table->row_count; row++) {
        whole.size = 0;
        buffer_append(&whole, text_chars(stems[row]), stems[row] ? stems[row]->size : 0);
        buffer_append(&whole, &tails[row], (uint64_t)tails[row] >> SIZE_SHIFT & TAIL_BYTES);
        names[row] = text_new(table->arena, buffer_string(&whole), whole.size);
    }
}
