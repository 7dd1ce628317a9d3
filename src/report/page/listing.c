#include "base/quote.h"
#include "recipes/catalog.h"
#include "report/page/parts.h"

/* The page stays small enough to send: the tables share this many cells, and small ones are always whole. */
enum { MOST_CELLS = 600000, MOST_ROWS = 20000, LEAST_ROWS = 100 };

/* NULL for a table that no built-in mode describes. */
static const struct text *description_of(struct arena *arena, struct catalog catalog, const struct text *table)
{
    for (size_t i = 0; i < catalog.count; i++) {
        for (size_t r = 0; r < MOST_RESULTS && catalog.recipes[i]->results[r]; r++) {
            const struct result_spec *spec = catalog.recipes[i]->results[r];
            if (spec->table && spec->about && text_is(table, spec->table))
                return text_of(arena, spec->about);
        }
    }
    return NULL;
}

static struct table *list_tables(struct stored *stored)
{
    const char *mode = stored_has(stored, "RunResults")
                           ? "(SELECT mode FROM RunResults AS r WHERE r.name = t.name AND kind = 'table')"
                           : "NULL";
    struct table *tables =
        stored_query(stored, "Name:text, Mode:text, Columns",
                     "SELECT name, %s, (SELECT count(*) FROM pragma_table_info(t.name)) FROM sqlite_master AS t "
                     "WHERE type = 'table' AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\' ORDER BY rowid",
                     mode);
    struct catalog catalog = catalog_built_in(stored->arena);
    const struct text **names = table_texts(tables, "Name"), **descriptions = table_add_texts(tables, "About");
    int64_t *rows = table_add_ints(tables, "Rows");
    for (size_t i = 0; i < tables->row_count; i++) {
        rows[i] = stored_int(stored, "SELECT count(*) FROM %s", sql_quote(stored->arena, text_chars(names[i]), '"'));
        descriptions[i] = description_of(stored->arena, catalog, names[i]);
    }
    return tables;
}

static int64_t cells_within(const struct table *tables, int64_t most_rows)
{
    int64_t cells = 0;
    for (size_t i = 0; i < tables->row_count; i++)
        cells += MIN_OF(table_ints(tables, "Rows")[i], most_rows) * table_ints(tables, "Columns")[i];
    return cells;
}

bool page_add_listing(struct page *page, const struct report_source *source, struct error *error)
{
    const struct table *tables = list_tables(source->stored);
    if (!stored_check(source->stored, error))
        return false;
    int64_t most_rows = MOST_ROWS;
    while (most_rows > LEAST_ROWS && cells_within(tables, most_rows) > MOST_CELLS)
        most_rows -= LEAST_ROWS;
    page_add_table(page, "tables", tables);
    for (size_t i = 0; i < tables->row_count; i++)
        page_add_table(page, arena_printf(source->arena, "table.%zu", i),
                       stored_rows(source->stored, text_chars(table_texts(tables, "Name")[i]), (size_t)most_rows));
    return true;
}
