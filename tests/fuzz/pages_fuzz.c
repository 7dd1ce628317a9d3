/* The input is a database file; every column of every table is scanned, as each type. */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/db/database.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void scan_every_way(struct arena *arena, struct pages *pages, uint32_t root, const struct schema *schema)
{
    struct error error;
    struct lookup *lookup = lookup_open(arena, pages, root, schema->count - 1, &error);
    const struct text *text;
    for (int64_t id = -1; lookup && id < 50; id++)
        lookup_text(lookup, id * id * id, &text, &error);
    struct scan_field *fields = ARENA_ZEROS(arena, struct scan_field, schema->count);
    for (enum column_type type = COLUMN_INT; type <= COLUMN_TEXT; type++) {
        for (size_t i = 0; i < schema->count; i++)
            fields[i] =
                (struct scan_field){arena_printf(arena, "%zu", i), type, i, type == COLUMN_INT && i == 1, 0, i % 2};
        scan_table(arena, pages, root, &(struct scan){"t", schema, fields, MIN_OF(schema->count, (size_t)40)}, 1,
                   &error);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct error error;
    struct schema schema;
    char path[] = "/tmp/msprof-cluster-fuzz-XXXXXX";
    int fd = mkstemp(path);
    struct pages *pages = fd_write(fd, data, size) ? pages_open(arena, path, &error) : NULL;
    if (pages && !pages->obstacle) {
        struct reading reading = {arena, 1, "/nonexistent"};
        const struct database *database = database_open(arena, path, &reading, &error);
        const struct table *tables = database ? database_tables(database) : NULL;
        for (size_t row = 0; tables && row < tables->row_count; row++)
            if (schema_parse(arena, text_chars(table_column(tables, "sql")->texts[row]), &schema))
                scan_every_way(arena, pages, (uint32_t)table_ints(tables, "root")[row], &schema);
    }
    schema_parse(arena, arena_printf(arena, "CREATE TABLE t(%s", arena_strndup(arena, (const char *)data, size)),
                 &schema);
    close(fd);
    unlink(path);
    arena_destroy(arena);
    return 0;
}
