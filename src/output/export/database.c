/* msprof_*.db. Its tables are written one after another, each once its rows are decoded. */
#include "base/names.h"
#include "output/export/writers.h"
#include "output/pages/writer.h"
#include "profile/raw/tables.h"

static enum page_column stored_as(enum raw_type type)
{
    if (type == RAW_REAL || type == RAW_DOUBLE)
        return PAGE_NUMERIC;
    return type == RAW_TEXT ? PAGE_TEXT : type == RAW_KEY ? PAGE_ROWID : PAGE_INT;
}

struct table_writer {
    struct raw_rows rows;
    struct export_job *job;
    const char *path;
    struct page_writer *pages;
};

static void add_row(struct raw_rows *rows, const union cell *cells)
{
    struct table_writer *writer = (struct table_writer *)rows;
    if (!writer->job->flow.has_failed)
        page_writer_add(writer->pages, cells);
}

static void add_index(struct table_writer *writer, const struct raw_table *table)
{
    struct arena *arena = writer->rows.arena;
    struct name_list names = names_parse(arena, table->indexed, false);
    size_t *columns = ARENA_ARRAY(arena, size_t, names.count);
    for (size_t i = 0; i < names.count; i++)
        columns[i] = raw_column_named(table, names.items[i].name);
    page_writer_index(writer->pages, table->index,
                      arena_printf(arena, "CREATE INDEX %s ON %s (%s)", table->index, table->name, table->indexed),
                      columns, names.count);
}

static bool write_table(void *context, size_t index, struct error *error)
{
    struct table_writer *writer = context;
    if (!index && !(writer->pages = page_writer_open(writer->rows.arena, writer->path, error)))
        return false;
    const struct raw_table *table = &RAW_TABLES[index];
    enum page_column columns[MOST_RAW_COLUMNS];
    size_t count = raw_column_count(table);
    struct buffer definition = {.arena = writer->rows.arena};
    buffer_printf(&definition, "CREATE TABLE %s (", table->name);
    for (size_t i = 0; i < count; i++) {
        columns[i] = stored_as(table->columns[i].type);
        buffer_printf(&definition, "%s %s%s", table->columns[i].name, raw_declared_type(table->columns[i].type),
                      i + 1 < count ? ", " : ")");
    }
    page_writer_begin(writer->pages, table->name, buffer_string(&definition), columns, count);
    if (table->index)
        add_index(writer, table);
    table->produce(writer->job->capture, table, &writer->rows);
    page_writer_end(writer->pages);
    return !page_writer_has_failed(writer->pages) || page_writer_finish(writer->pages, error);
}

static bool finish(void *context, size_t index, struct error *error)
{
    (void)index;
    return page_writer_finish(((struct table_writer *)context)->pages, error);
}

struct stage database_add_stages(struct export_job *job, const char *path, uint64_t turn)
{
    struct arena *arena = arena_child(job->capture->arena);
    struct table_writer *writer = ARENA_NEW(arena, struct table_writer);
    *writer = (struct table_writer){{add_row, arena}, job, path};
    for (size_t i = 0; RAW_TABLES[i].name; i++)
        flow_add(&job->flow, (struct stage){write_table, writer, i, RAW_TABLES[i].parts | turn, turn});
    return (struct stage){finish, writer};
}
