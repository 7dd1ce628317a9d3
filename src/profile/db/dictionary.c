#include "profile/db/dictionary.h"

#include "base/cpu.h"
#include "base/join.h"
#include "base/select.h"

enum { RECENT = 512 };

struct dictionary {
    struct arena *arena;
    struct database *database;
    const char *table;
    struct lookup *lookup;
    const struct table *whole; /* where there can be no lookup */
    struct recent {
        int64_t id;
        const struct text *text;
    } recent[RECENT];
};

struct dictionary *dictionary_open(struct arena *arena, struct database *database, const char *table,
                                   const char *text_column, struct error *error)
{
    struct dictionary *dictionary = ARENA_ARRAY(arena, struct dictionary, 1);
    dictionary->arena = arena;
    dictionary->database = database;
    dictionary->table = table;
    dictionary->whole = NULL;
    for (size_t i = 0; i < RECENT; i++)
        dictionary->recent[i] = (struct recent){NULL_INT, NULL};
    if (!database_open_lookup(database, table, "id", text_column, &dictionary->lookup, error))
        return NULL;
    if (!dictionary->lookup)
        dictionary->whole = database_read(database, table, arena_printf(arena, "id, text=%s:text", text_column), error);
    return dictionary->lookup || dictionary->whole ? dictionary : NULL;
}

static bool resolve_by_lookup(struct dictionary *dictionary, union cell *cells, size_t row_count, struct error *error)
{
    for (size_t row = 0; row < row_count; row++) {
        int64_t id = cells[row].i;
        struct recent *recent = &dictionary->recent[(uint64_t)id % RECENT];
        if (UNLIKELY(recent->id != id)) {
            const struct text *text = NULL;
            if (id != NULL_INT && !lookup_text(dictionary->lookup, id, &text, error))
                return false;
            *recent = (struct recent){id, text};
        }
        cells[row].t = recent->text;
    }
    return true;
}

bool dictionary_resolve(struct dictionary *dictionary, struct column *column, size_t row_count, struct error *error)
{
    if (dictionary->lookup) {
        column->type = COLUMN_TEXT;
        return resolve_by_lookup(dictionary, column->cells, row_count, error) ||
               database_end_reading(dictionary->database, dictionary->table, false, error);
    }
    struct arena *arena = dictionary->arena;
    struct table *ids = table_with_rows(arena, "ids", row_count);
    table_add_column(ids, "id", COLUMN_INT, column->cells);
    const uint32_t *rows = table_lookup(arena, ids, dictionary->whole, "id");
    column->texts =
        table_texts(table_take(arena, table_select(arena, dictionary->whole, "text"), rows, row_count), "text");
    column->type = COLUMN_TEXT;
    return true;
}
