#include "profile/raw/source.h"

#include "profile/raw/collect.h"
#include "profile/raw/derived.h"
#include "profile/raw/stages.h"
#include "profile/raw/stored/stored.h"
#include "profile/raw/torch_api.h"

struct raw_source {
    struct source source;
    struct raw_capture *capture;
    struct derived derived;
    struct error *failure;
    struct raw_capture as_opened;
    bool has_expectations, expects_shapes;
};

static unsigned parts_for(const struct raw_table *table, const struct field *fields, size_t count)
{
    bool needs_shapes = strcmp(table->name, "COMPUTE_TASK_INFO") != 0;
    for (const struct field *field = fields; field < fields + count; field++)
        needs_shapes |= strstr(field->name, "input") || strstr(field->name, "output") || strstr(field->name, "attr");
    return table->parts & ~(needs_shapes ? 0 : (unsigned)RAW_SHAPES);
}

void raw_source_expect(struct source *source, const char *name, const struct field *fields, size_t count)
{
    struct raw_source *self = (struct raw_source *)source;
    const struct raw_table *table = raw_table_named(name);
    self->has_expectations = true;
    self->expects_shapes |= table && parts_for(table, fields, count) & RAW_SHAPES;
}

/* The names stay, so that every id that was given out holds. */
static void forget_rows(struct raw_source *self)
{
    struct raw_capture *capture = self->capture;
    self->as_opened.names = capture->names;
    *capture = self->as_opened;
    capture->devices.items =
        arena_copy(capture->arena, capture->devices.items, capture->devices.count, sizeof *capture->devices.items);
}

/* Shapes come only with the launches. Where they were not expected, and are wanted after all, that join is redone. */
static bool decode(struct raw_source *self, unsigned parts, struct error *error)
{
    if (raw_with_dependencies(parts) & RAW_RUNS && (self->expects_shapes || !self->has_expectations))
        parts |= RAW_SHAPES;
    if (parts & RAW_SHAPES && (self->capture->loaded & (RAW_RUNS | RAW_SHAPES)) == RAW_RUNS)
        forget_rows(self);
    if (!self->failure && !raw_decode(self->capture, parts, error))
        self->failure = arena_copy(self->capture->arena, error, 1, sizeof *error);
    if (self->failure)
        *error = *self->failure;
    return !self->failure;
}

static struct table *lacking(const char *name, struct error *error)
{
    error_set_kind(error, ERROR_LACKING, "the raw records hold nothing for table %s", name);
    return NULL;
}

static struct table *project_derived(const struct raw_source *self, const struct table *whole,
                                     const struct field *fields, size_t count)
{
    struct arena *arena = self->capture->arena;
    struct table *table = table_with_rows(arena, whole->name, whole->row_count);
    for (const struct field *field = fields; field < fields + count; field++) {
        union cell *texts = field->type == COLUMN_TEXT ? torch_api_texts(self->capture, whole, field->name) : NULL;
        const struct table *plain = texts ? NULL : source_project(arena, whole, field, 1);
        if (texts || plain->column_count)
            table_add_column(table, field->key, field->type, texts ? texts : plain->columns->cells);
    }
    return table;
}

static struct table *stream_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                  struct batch_sink *sink, struct error *error)
{
    struct raw_source *self = (struct raw_source *)source;
    const struct derived_table *derived = derived_find(&self->derived, name);
    if (derived) {
        const struct table *whole =
            decode(self, derived->parts, error) ? derived_read(&self->derived, derived, error) : NULL;
        if (!whole)
            return NULL;
        return whole->row_count ? project_derived(self, whole, fields, count) : lacking(name, error);
    }
    const struct raw_table *table = raw_table_named(name);
    if (!table)
        return lacking(name, error);
    if (!decode(self, parts_for(table, fields, count), error))
        return NULL;
    const struct derived_table *torch = derived_find(&self->derived, "PYTORCH_API");
    if (torch && !strcmp(name, "STRING_IDS") && !derived_read(&self->derived, torch, error)) /* which adds to them */
        return NULL;
    size_t row_count;
    struct table *rest = raw_collect(self->capture, table, fields, count, sink, &row_count, error);
    return row_count || !rest ? rest : lacking(name, error);
}

static struct table *read_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                struct error *error)
{
    return stream_table(source, name, fields, count, NULL, error);
}

static void describe_column(struct table *columns, const char *table, const char *name, enum column_type type)
{
    struct arena *arena = columns->arena;
    TABLE_APPEND(columns, TEXT(text_of(arena, table)), TEXT(text_of(arena, name)),
                 TEXT(text_of(arena, type == COLUMN_INT    ? "int"
                                     : type == COLUMN_REAL ? "real"
                                                           : "text")));
}

static struct table *describe(struct source *source, struct error *error)
{
    struct raw_source *self = (struct raw_source *)source;
    if (!decode(self, RAW_EVERYTHING, error))
        return NULL;
    struct table *columns = table_new(self->capture->arena, "columns", "table:text, column:text, type:text");
    for (const struct raw_table *table = RAW_TABLES; table->name; table++) {
        size_t count = !derived_find(&self->derived, table->name) && raw_row_count(self->capture, table)
                           ? raw_column_count(table)
                           : 0;
        for (size_t i = 0; i < count; i++)
            describe_column(columns, table->name, table->columns[i].name, raw_column_type(&table->columns[i]));
    }
    for (const struct derived_table *derived = DERIVED_TABLES; derived->name; derived++) {
        if (!derived_find(&self->derived, derived->name))
            continue;
        const struct table *whole = derived_read(&self->derived, derived, error);
        if (!whole)
            return NULL;
        for (size_t i = 0; whole->row_count && i < whole->column_count; i++)
            describe_column(columns, derived->name, whole->columns[i].name, whole->columns[i].type);
    }
    return columns;
}

static uint64_t slice_bytes_in(struct arena *arena, const char *part)
{
    struct slices slices = {0};
    struct error ignored;
    slices_list(arena, path_join(arena, part, "data"), "", &slices, &ignored);
    uint64_t size_bytes = slices_size_bytes(&slices);
    return size_bytes ? size_bytes : stored_bytes_in(arena, part);
}

uint64_t raw_bytes_in(const char *folder)
{
    struct arena *arena = arena_create();
    struct error ignored;
    struct folder_entry *entries;
    size_t count;
    const char *capture = raw_folder_in(arena, folder, &ignored);
    uint64_t size_bytes = capture ? slice_bytes_in(arena, path_join(arena, capture, "host")) : 0;
    bool has_devices = size_bytes && folder_list(arena, capture, &entries, &count, &ignored);
    for (size_t i = 0; has_devices && i < count; i++)
        if (!strncmp(entries[i].name, "device_", strlen("device_")))
            size_bytes += slice_bytes_in(arena, path_join(arena, capture, entries[i].name));
    arena_destroy(arena);
    return size_bytes;
}

struct source *raw_source_open(struct reading *reading, const struct location *location, struct error *error)
{
    const char *folder = raw_folder_in(reading->arena, location->path, error);
    struct raw_capture *capture = folder ? raw_open(reading->arena, reading, folder, error) : NULL;
    if (!capture)
        return NULL;
    bool is_pytorch = location->layout == LAYOUT_PYTORCH;
    capture->rank = is_pytorch && location->has_rank_id ? location->rank : -1;
    for (size_t i = 0; location->devices.count && i < capture->devices.count; i++)
        capture->devices.items[i].is_left_out = !rank_set_has(location->devices, capture->devices.items[i].id);
    struct raw_source *self = ARENA_NEW(reading->arena, struct raw_source);
    *self = (struct raw_source){{read_table, describe, stream_table},
                                capture,
                                {capture, is_pytorch ? location->path : NULL},
                                .as_opened = *capture};
    forget_rows(self); /* which leaves the devices of `as_opened` untouched from here on */
    return &self->source;
}
