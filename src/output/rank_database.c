#include "output/rank_database.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/select.h"
#include "output/sqlite_writer.h"
#include "profile/raw/derived.h"
#include "profile/raw/tables.h"

const char *rank_database_path(struct arena *arena, const struct location *location)
{
    if (location->layout != LAYOUT_PYTORCH)
        return arena_printf(arena, "%s/msprof_%014" PRId64 ".db", location->path, MAX_OF(location->stamp, 0) / 1000);
    return arena_printf(arena, "%s/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler%s.db", location->path,
                        location->has_rank_id ? arena_printf(arena, "_%" PRId64, location->rank) : "");
}

struct inserter {
    struct batch_sink sink;
    struct sqlite_writer *database;
    const char *table;
};

static bool insert_batch(struct batch_sink *sink, struct table *batch, struct error *error)
{
    const struct inserter *inserter = (struct inserter *)sink;
    return sqlite_writer_insert(inserter->database, inserter->table, batch, error);
}

static const char *declared_type(const struct raw_table *known, const char *column, const char *type)
{
    size_t place = known ? raw_column_named(known, column) : SIZE_MAX;
    if (place != SIZE_MAX)
        return raw_declared_type(known->columns[place].type);
    return !strcmp(type, "int") ? "INTEGER" : !strcmp(type, "real") ? "NUMERIC" : "TEXT";
}

/* `columns` are the table's rows of the rank's description. */
static bool write_table(struct sqlite_writer *database, struct rank *rank, const struct table *columns,
                        struct error *error)
{
    const char *name = table_texts(columns, "table")[0]->chars;
    const struct raw_table *known = raw_table_named(name);
    struct buffer declared = {.arena = database->arena}, wanted = {.arena = database->arena};
    for (size_t row = 0; row < columns->row_count; row++) {
        const char *column = table_texts(columns, "column")[row]->chars,
                   *type = table_texts(columns, "type")[row]->chars;
        if (!strcmp(column, "blockDim")) /* which a mode reads as the older name of blockNum */
            continue;
        buffer_printf(&declared, "%s\"%s\" %s", declared.size ? ", " : "", column, declared_type(known, column, type));
        buffer_printf(&wanted, "%s%s:%s", wanted.size ? ", " : "", column, type);
    }
    struct inserter inserter = {{insert_batch}, database, name};
    return sqlite_writer_exec(database, error, "CREATE TABLE %s (%s)", name, buffer_string(&declared)) &&
           rank_stream(rank, name, buffer_string(&wanted), &inserter.sink, error) &&
           (!known || !known->index ||
            sqlite_writer_exec(database, error, "CREATE INDEX %s ON %s (%s)", known->index, name, known->indexed));
}

bool rank_database_write(struct arena *arena, struct rank *rank, const char *path, const char *shown_path,
                         struct error *error)
{
    const struct table *columns = rank_describe(rank, error);
    struct sqlite_writer *database = columns ? sqlite_writer_open(arena, path, shown_path, error) : NULL;
    if (!database)
        return false;
    const struct text **tables = table_texts(columns, "table");
    for (size_t first = 0, end; first < columns->row_count; first = end) {
        for (end = first + 1; end < columns->row_count && text_equal(tables[end], tables[first]);)
            end++;
        if (!is_of_analysis(tables[first]->chars) &&
            !write_table(database, rank, table_slice(arena, columns, first, end - first), error))
            return false;
    }
    return sqlite_writer_finish(database, error);
}
