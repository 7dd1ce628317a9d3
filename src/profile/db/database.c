#include "profile/db/database.h"

#include <strings.h>

#include "base/file.h"
#include "base/names.h"
#include "base/select.h"
#include "profile/db/library.h"

struct known_table {
    struct schema schema;
    uint32_t root; /* 0 if the scanner declines the table */
};

struct database {
    struct arena *arena;
    const char *path;
    struct reading *reading;
    struct pages *pages;
    sqlite3 *library; /* opened at first need */
    const struct table *tables;
    struct known_table **known; /* for each row of `tables`, filled at first need */
};

static void *failed(const struct database *database, struct error *error)
{
    if (error->kind != ERROR_INTERRUPTED)
        error_prefix(error, "%s", path_name(database->path));
    return NULL;
}

static bool open_library(struct database *database, struct error *error)
{
    if (!database->library)
        database->library = library_open(database->arena, database->path, database->pages->obstacle,
                                         database->reading->scratch_folder, error);
    return database->library != NULL;
}

static void count_reads(struct database *database)
{
    database->reading->counts.read_calls += atomic_exchange(&database->pages->read_calls, 0);
    database->reading->counts.read_bytes += atomic_exchange(&database->pages->read_bytes, 0);
}

static struct table *scan_catalog(struct database *database, struct error *error)
{
    static const struct schema SCHEMA = {.count = 5, .rowid_alias = NO_COLUMN};
    static const struct scan_field FIELDS[] = {{"type", COLUMN_BLOB, 0},
                                               {"name", COLUMN_TEXT, 1, .is_unique = true},
                                               {"root", COLUMN_INT, 3},
                                               {"sql", COLUMN_BLOB, 4}};
    static const struct scan SCAN = {"sqlite_master", &SCHEMA, FIELDS, COUNT_OF(FIELDS)};
    const struct table *all = scan_table(database->arena, database->pages, 1, &SCAN, 1, error);
    if (!all)
        return NULL;
    bool *keep = ARENA_ARRAY(database->arena, bool, all->row_count);
    for (size_t row = 0; row < all->row_count; row++) {
        const struct text *type = all->columns[0].texts[row];
        keep[row] = text_is(type, "table") || text_is(type, "view");
        if (!keep[row] && !text_is(type, "index") && !text_is(type, "trigger")) {
            error_set(error, "the list of tables is damaged");
            return NULL;
        }
    }
    return table_filter(database->arena, all, keep);
}

struct database *database_open(struct arena *arena, const char *path, struct reading *reading, struct error *error)
{
    struct database *database = ARENA_NEW(arena, struct database);
    *database = (struct database){arena, path, reading, pages_open(arena, path, error)};
    if (!database->pages)
        return failed(database, error);
    if (!database->pages->obstacle)
        database->tables = scan_catalog(database, error);
    else if (open_library(database, error))
        database->tables = library_list_tables(arena, database->library, error);
    count_reads(database);
    if (!database->tables)
        return failed(database, error);
    database->known = ARENA_ZEROS(arena, struct known_table *, database->tables->row_count);
    return database;
}

const struct table *database_tables(const struct database *database)
{
    return database->tables;
}

static struct known_table *learn_table(struct database *database, size_t row, const char *name, struct error *error)
{
    struct known_table *table = ARENA_NEW(database->arena, struct known_table);
    if (!database->pages->obstacle) {
        int64_t root = table_ints(database->tables, "root")[row];
        const char *sql = text_chars(table_column(database->tables, "sql")->texts[row]);
        if (root >= 2 && root <= database->pages->count && schema_parse(database->arena, sql, &table->schema))
            table->root = (uint32_t)root;
    }
    bool ok = table->root || (open_library(database, error) &&
                              library_schema(database->arena, database->library, name, &table->schema, error));
    return ok ? table : NULL;
}

static struct known_table *find_table(struct database *database, const char *name, struct error *error)
{
    const struct text **names = table_texts(database->tables, "name");
    for (size_t row = 0; row < database->tables->row_count; row++) {
        if (strcasecmp(text_chars(names[row]), name) != 0)
            continue;
        if (!database->known[row])
            database->known[row] = learn_table(database, row, name, error);
        return database->known[row] ? database->known[row] : failed(database, error);
    }
    error_set_kind(error, ERROR_LACKING, "%s has no table %s", path_name(database->path), name);
    return NULL;
}

const struct schema *database_schema(struct database *database, const char *table, struct error *error)
{
    const struct known_table *known = find_table(database, table, error);
    return known ? &known->schema : NULL;
}

bool database_end_reading(struct database *database, const char *table, bool ok, struct error *error)
{
    count_reads(database);
    if (!ok)
        error_prefix(error, "table %s", table);
    ok = pages_unchanged(database->pages, error) && ok;
    if (!ok)
        failed(database, error);
    return ok;
}

/* The pages lack a column's default, and hold a REAL column's 1.0 as 1, which is another text. */
static bool is_told_by_pages(const struct schema_column *column, enum column_type type)
{
    return !column->has_default && (type == COLUMN_INT || type == COLUMN_REAL || !schema_is_real(column));
}

bool database_open_lookup(struct database *database, const char *table, const char *key, const char *text_column,
                          struct lookup **lookup, struct error *error)
{
    const struct known_table *known = find_table(database, table, error);
    *lookup = NULL;
    if (!known)
        return false;
    size_t id = schema_find(&known->schema, key), column = schema_find(&known->schema, text_column);
    if (!known->root || id == NO_COLUMN || id != known->schema.rowid_alias || column == NO_COLUMN ||
        !is_told_by_pages(&known->schema.columns[column], COLUMN_TEXT))
        return true;
    *lookup = lookup_open(database->arena, database->pages, known->root, column, error);
    return *lookup || database_end_reading(database, table, false, error);
}

static bool needs_library(const struct scan *scan)
{
    for (const struct scan_field *field = scan->fields; field < scan->fields + scan->field_count; field++)
        if (!is_told_by_pages(&scan->schema->columns[field->column], field->type) ||
            (field->subtracts && !is_told_by_pages(&scan->schema->columns[field->minus], COLUMN_INT)))
            return true;
    return false;
}

struct table *database_scan(struct database *database, const struct scan *scan, struct error *error)
{
    const struct known_table *known = find_table(database, scan->table, error);
    if (!known)
        return NULL;
    bool on_pages = known->root && !needs_library(scan);
    struct table *table = NULL;
    if (on_pages)
        table = scan_table(database->arena, database->pages, known->root, scan, database->reading->threads, error);
    else if (open_library(database, error))
        table = library_scan(database->arena, database->library, scan, error);
    if (!database_end_reading(database, scan->table, table != NULL, error))
        return NULL;
    database->reading->counts.rows += table->row_count;
    database->reading->counts.library_rows += on_pages ? 0 : table->row_count;
    return table;
}

struct table *database_read(struct database *database, const char *table, const char *columns, struct error *error)
{
    struct name_list names = names_parse(database->arena, columns, false);
    struct scan_field *fields = ARENA_ZEROS(database->arena, struct scan_field, names.count);
    struct scan scan = {table, database_schema(database, table, error), fields, 0};
    if (!scan.schema)
        return NULL;
    for (const struct name_item *item = names.items; item < names.items + names.count; item++) {
        size_t column = schema_find(scan.schema, item->name);
        if (column != NO_COLUMN) {
            fields[scan.field_count++] = (struct scan_field){item->alias, column_type_named(item->type), column};
        } else if (!item->optional) {
            error_set_kind(error, ERROR_LACKING, "%s has no column %s.%s", path_name(database->path), table,
                           item->name);
            return NULL;
        }
    }
    struct table *result = database_scan(database, &scan, error);
    for (size_t i = 0; result && i < names.count; i++) {
        enum column_type type = column_type_named(names.items[i].type);
        if (!table_find(result, names.items[i].alias))
            table_add_constant(result, names.items[i].alias, (struct value){type, cell_null(type)});
    }
    return result;
}
