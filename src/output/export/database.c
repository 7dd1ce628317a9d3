/* msprof_*.db. Its tables are written as pages, and libsqlite3 then adds the indexes. */
#include "base/interrupt.h"
#include "output/export/writers.h"
#include "output/sqlite_pages.h"
#include "output/sqlite_writer.h"
#include "profile/raw/tables.h"

static const struct {
    const char *declared;
    enum page_column stored;
} TYPES[] = {
    [RAW_INT] = {"INTEGER", PAGE_INT},      [RAW_NUMBER] = {"NUMERIC", PAGE_INT},
    [RAW_REAL] = {"NUMERIC", PAGE_NUMERIC}, [RAW_TEXT] = {"TEXT", PAGE_TEXT},
    [RAW_NAME] = {"INTEGER", PAGE_INT},     [RAW_KEY] = {"INTEGER PRIMARY KEY", PAGE_ROWID},
};

struct table_writer {
    struct raw_rows rows;
    struct export_job *job;
    struct page_writer *pages;
};

static void add_row(struct raw_rows *rows, const union cell *cells)
{
    struct table_writer *writer = (struct table_writer *)rows;
    if (!writer->job->has_failed)
        page_writer_add(writer->pages, cells);
}

/* Whether it has rows. */
static bool write_table(struct table_writer *writer, const struct raw_table *table)
{
    enum page_column columns[MOST_RAW_COLUMNS];
    size_t count = raw_column_count(table);
    struct buffer definition = {.arena = writer->rows.arena};
    buffer_printf(&definition, "CREATE TABLE %s (", table->name);
    for (size_t i = 0; i < count; i++) {
        columns[i] = TYPES[table->columns[i].type].stored;
        buffer_printf(&definition, "%s %s%s", table->columns[i].name, TYPES[table->columns[i].type].declared,
                      i + 1 < count ? ", " : ")");
    }
    page_writer_begin(writer->pages, table->name, buffer_string(&definition), columns, count);
    table->produce(writer->job->capture, table, &writer->rows);
    return page_writer_end(writer->pages);
}

bool export_database(struct arena *arena, struct export_job *job, const char *path, struct error *error)
{
    struct table_writer writer = {{add_row, arena}, job, page_writer_open(arena, path, error)};
    if (!writer.pages)
        return false;
    struct buffer indexes = {.arena = arena};
    for (const struct raw_table *table = RAW_TABLES; table->name && !job->has_failed; table++) {
        if (write_table(&writer, table) && table->index)
            buffer_printf(&indexes, "CREATE INDEX %s ON %s (%s);", table->index, table->name, table->indexed);
        if (page_writer_has_failed(writer.pages) || interrupt_pending())
            job->has_failed = true;
    }
    if (!page_writer_finish(writer.pages, error) || !interrupt_check(error))
        return false;
    if (!indexes.size || job->has_failed)
        return true;
    struct sqlite_writer *database = sqlite_writer_open(arena, path, path, error);
    return database && sqlite_writer_exec(database, error, "%s", buffer_string(&indexes)) &&
           sqlite_writer_finish(database, error);
}
