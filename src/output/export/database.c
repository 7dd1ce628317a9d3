/* msprof_*.db */
#include "base/interrupt.h"
#include "output/export/writers.h"
#include "output/sqlite_writer.h"
#include "profile/raw/tables.h"

enum { BATCH_ROWS = 8192 };

struct table_writer {
    struct raw_rows rows;
    struct export_job *job;
    struct sqlite_writer *database;
    struct table *batch;
    bool exists, ok;
    struct error *error;
};

static struct table *batch_create(struct arena *arena, const struct raw_table *table)
{
    struct table *batch = table_with_rows(arena, table->name, BATCH_ROWS);
    for (const struct raw_column *column = table->columns; column->name; column++) {
        enum raw_type type = column->type;
        table_add_column(batch, column->name,
                         type == RAW_TEXT   ? COLUMN_TEXT
                         : type == RAW_REAL ? COLUMN_REAL
                                            : COLUMN_INT,
                         NULL);
        if (type == RAW_KEY || type == RAW_NUMBER || type == RAW_REAL)
            table_column(batch, column->name)->declared = type == RAW_KEY ? "INTEGER PRIMARY KEY" : "NUMERIC";
    }
    batch->row_count = 0;
    return batch;
}

static void flush(struct table_writer *writer)
{
    const struct table *batch = writer->batch;
    if (writer->ok && batch->row_count && !writer->job->has_failed) {
        writer->ok = (writer->exists || sqlite_writer_create(writer->database, batch->name, batch, writer->error)) &&
                     sqlite_writer_insert(writer->database, batch->name, batch, writer->error);
        writer->exists = true;
    }
    writer->batch->row_count = 0;
}

static void add_row(struct raw_rows *rows, const union cell *cells)
{
    struct table_writer *writer = (struct table_writer *)rows;
    struct table *batch = writer->batch;
    for (size_t i = 0; i < batch->column_count; i++)
        batch->columns[i].cells[batch->row_count] = cells[i];
    if (++batch->row_count == BATCH_ROWS)
        flush(writer);
}

bool export_database(struct arena *arena, struct export_job *job, const char *path, struct error *error)
{
    struct sqlite_writer *database = sqlite_writer_open(arena, path, path, error);
    bool ok = database != NULL;
    for (const struct raw_table *table = RAW_TABLES; ok && table->name; table++) {
        struct arena *scratch = arena_temporary(arena);
        struct table_writer writer = {
            {add_row, scratch}, job, database, batch_create(scratch, table), false, true, error};
        table->produce(job->capture, table, &writer.rows);
        flush(&writer);
        ok = writer.ok && (!writer.exists || !table->index ||
                           sqlite_writer_exec(database, error, "CREATE INDEX %s ON %s (%s)", table->index, table->name,
                                              table->indexed));
        arena_destroy(scratch);
    }
    return ok && sqlite_writer_finish(database, error);
}
