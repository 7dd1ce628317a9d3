#include "profile/raw/stored/store.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/names.h"
#include "profile/db/database.h"

static struct table *read_all(struct store *store, struct database *database, const char *table)
{
    const struct schema *schema = database_schema(database, table, store->error);
    if (!schema)
        return NULL;
    struct scan_field *fields = ARENA_ARRAY(store->scratch, struct scan_field, schema->count);
    for (size_t i = 0; i < schema->count; i++)
        fields[i] =
            (struct scan_field){arena_printf(store->scratch, "%zu:%s", i, schema->columns[i].name), COLUMN_REAL, i};
    struct table *whole = database_scan(database, &(struct scan){table, schema, fields, schema->count}, store->error);
    for (size_t i = 0; whole && i < whole->column_count; i++)
        whole->columns[i].name = schema->columns[i].name;
    return whole;
}

/* In the order of `columns`, with those that the table lacks in their places. */
static struct table *read_named(struct store *store, struct database *database, const char *table, const char *columns)
{
    const struct table *found = database_read(database, table, columns, store->error);
    if (!found)
        return NULL;
    struct name_list names = names_parse(store->scratch, columns, false);
    struct table *ordered = table_with_rows(store->scratch, table, found->row_count);
    for (size_t i = 0; i < names.count; i++) {
        const struct column *column = table_column(found, names.items[i].alias);
        table_add_column(ordered, column->name, column->type, column->cells);
    }
    return ordered;
}

static bool has_table(const struct database *database, const char *name)
{
    const struct table *tables = database_tables(database);
    for (size_t i = 0; i < tables->row_count; i++)
        if (text_is(table_texts(tables, "name")[i], name))
            return true;
    return false;
}

const struct table *store_table(struct store *store, const struct raw_setup *part, const char *file, const char *table,
                                const char *columns)
{
    static const struct table EMPTY;
    struct arena *scratch = store->scratch;
    const char *path = arena_printf(scratch, "%s/%s/sqlite/%s", store->capture->path, part->name, file);
    struct stat status;
    if (store->has_failed || !path_exists(path) ||
        (!stat(path, &status) && !status.st_size)) /* msprof leaves some empty */
        return &EMPTY;
    struct database *database = database_open(scratch, path, store->capture->reading, store->error);
    if (database && !has_table(database, table))
        return &EMPTY;
    const struct table *rows = !database ? NULL
                               : columns ? read_named(store, database, table, columns)
                                         : read_all(store, database, table);
    if (rows)
        return rows;
    /* Whatever it lacks, this is a rank that cannot be read, and not one that has no such events. */
    error_set(store->error, "%s/sqlite/%s", part->name, arena_strdup(scratch, store->error->message));
    store->has_failed = true;
    return &EMPTY;
}

bool store_row(const struct table *table, size_t number, void *row, size_t size)
{
    if (number >= table->row_count)
        return false;
    if (size != table->column_count * sizeof(union cell))
        fatal("a row of %s has %zu columns", table->name, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        memcpy((union cell *)row + i, &table->columns[i].cells[number], sizeof(union cell));
    return true;
}

name_id store_name(struct store *store, stored_text text)
{
    return text ? name_of_bytes(&store->capture->names, text->chars, text->size) : NAME_NONE;
}

uint64_t store_unsigned(stored_text digits, uint64_t fallback)
{
    char *end;
    uint64_t value = strtoull(text_chars(digits), &end, 10);
    return isdigit((unsigned char)*text_chars(digits)) && !*end ? value : fallback;
}

uint32_t store_enum(const struct enum_item *items, stored_text name, uint32_t fallback)
{
    for (; items->name; items++)
        if (text_is(name, items->name))
            return items->value;
    return (uint32_t)MIN_OF(store_unsigned(name, fallback), MAX_OF(fallback, UINT16_MAX));
}

task_key store_key(int64_t stream, int64_t task, int64_t context, int64_t batch)
{
    uint16_t own = context < 0 || context > NO_CONTEXT ? NO_CONTEXT : (uint16_t)context;
    return key_with_batch(task_key_of((uint16_t)stream, own, (uint16_t)task), (uint16_t)batch);
}

struct raw_launch *store_launch(struct store *store, int64_t device, task_key key)
{
    size_t known = store->launch_keys.count;
    uint32_t number = memo_add(&store->launch_keys, (uint64_t[]){(uint16_t)device, key}, 2 * sizeof key);
    if (number == known)
        ARENA_PUSH(store->scratch, store->launch_of_key, known, NO_ROW);
    return store->launch_of_key[number] == NO_ROW ? NULL
                                                  : &store->capture->launches.items[store->launch_of_key[number]];
}

uint32_t store_connection(const struct store *store, int64_t stored)
{
    uint32_t api = keymap_get(&store->connections, (uint64_t)stored);
    return (api == NO_ROW ? (uint32_t)store->capture->apis.count : api) + 1;
}

int64_t store_time_ns(const struct raw_setup *setup, int64_t monotonic_ns)
{
    return raw_clock_ns(&(struct raw_clock){0, setup->monotonic_offset_ns, 1, 1}, (uint64_t)MAX_OF(monotonic_ns, 0));
}
