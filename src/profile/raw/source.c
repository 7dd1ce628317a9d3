#include "profile/raw/source.h"

#include "profile/db/scan.h"
#include "profile/raw/derived.h"
#include "profile/raw/stages.h"
#include "profile/raw/tables.h"
#include "profile/raw/torch_api.h"

struct raw_source {
    struct source source;
    struct raw_capture *capture;
    struct derived derived;
    struct error *failure;
};

/* How a wanted column comes from a row. */
struct pick {
    const struct raw_column *column;
    size_t cell, minus; /* the second is SIZE_MAX unless it is a duration */
    bool is_named;
    union cell *cells;
};

struct collector {
    struct raw_rows rows;
    struct raw_capture *capture;
    struct pick *picks;
    size_t pick_count, row_count;
};

static void count_row(struct raw_rows *rows, const union cell *cells)
{
    (void)cells;
    ((struct collector *)rows)->row_count++;
}

static void collect_row(struct raw_rows *rows, const union cell *cells)
{
    struct collector *collector = (struct collector *)rows;
    for (const struct pick *pick = collector->picks; pick < collector->picks + collector->pick_count; pick++) {
        union cell cell = cells[pick->cell];
        if (pick->minus != SIZE_MAX)
            cell.i = difference_of(cell.i, cells[pick->minus].i);
        else if (pick->is_named && pick->column->type == RAW_NAME)
            cell.t = raw_text(collector->capture, (name_id)cell.i);
        pick->cells[collector->row_count] = cell;
    }
    collector->row_count++;
}

static size_t find_column(const struct raw_table *table, const char *name)
{
    for (size_t i = 0; name && table->columns[i].name; i++)
        if (!strcmp(table->columns[i].name, name))
            return i;
    return SIZE_MAX;
}

static bool plan_pick(const struct raw_table *table, const struct field *field, struct pick *pick)
{
    *pick = (struct pick){NULL, find_column(table, field->name), SIZE_MAX};
    /* blockDim was blockNum's name before it became that of a column which these chips leave empty. */
    if (!strcmp(field->name, "blockDim") ? field->type != COLUMN_TEXT : pick->cell == SIZE_MAX)
        pick->cell = find_column(table, source_other_name(field->name));
    if (!strcmp(field->name, DURATION_COLUMN)) {
        pick->cell = find_column(table, "endNs");
        pick->minus = find_column(table, "startNs");
    }
    if (pick->cell == SIZE_MAX)
        return false;
    pick->column = &table->columns[pick->cell];
    pick->is_named = field->type == COLUMN_TEXT && (pick->column->type == RAW_NAME || pick->column->names);
    return true;
}

static enum column_type type_of(const struct raw_column *column)
{
    return column->type == RAW_TEXT ? COLUMN_TEXT : column->type == RAW_REAL ? COLUMN_REAL : COLUMN_INT;
}

static void name_values(struct arena *arena, const struct pick *pick, size_t row_count)
{
    size_t count = 0;
    while (pick->column->names[count].name)
        count++;
    const struct text **names = ARENA_ZEROS(arena, const struct text *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = text_of(arena, pick->column->names[i].name);
    for (size_t row = 0; row < row_count; row++) {
        size_t i = 0;
        while (i < count && pick->column->names[i].value != pick->cells[row].i)
            i++;
        pick->cells[row].t = names[i];
    }
}

static bool decode(struct raw_source *self, unsigned parts, struct error *error)
{
    parts |= parts & ~(RAW_APIS | RAW_MARKS | RAW_FREQUENCIES) ? RAW_SHAPES : 0;
    if (!self->failure && !raw_decode(self->capture, parts, error))
        self->failure = arena_copy(self->capture->arena, error, 1, sizeof *error);
    if (self->failure)
        *error = *self->failure;
    return !self->failure;
}

static size_t count_rows(struct raw_source *self, const struct raw_table *table)
{
    struct collector counter = {{count_row, self->capture->arena}};
    table->produce(self->capture, table, &counter.rows);
    return counter.row_count;
}

static struct table *collect(struct raw_source *self, const struct raw_table *table, size_t row_count,
                             const struct field *fields, size_t count)
{
    struct arena *arena = self->capture->arena;
    struct collector collector = {{collect_row, arena}, self->capture, ARENA_ARRAY(arena, struct pick, count)};
    struct table *whole = table_with_rows(arena, table->name, row_count);
    struct field *kept = ARENA_ARRAY(arena, struct field, count);
    for (const struct field *field = fields; field < fields + count; field++) {
        struct pick *pick = &collector.picks[collector.pick_count];
        if (!plan_pick(table, field, pick))
            continue;
        pick->cells = table_add_column(whole, field->key, pick->is_named ? COLUMN_TEXT : type_of(pick->column), NULL);
        kept[collector.pick_count++] = (struct field){field->key, field->type, field->key};
    }
    table->produce(self->capture, table, &collector.rows);
    for (const struct pick *pick = collector.picks; pick < collector.picks + collector.pick_count; pick++)
        if (pick->is_named && pick->column->names)
            name_values(arena, pick, row_count);
    self->capture->reading->counts.rows += row_count;
    return source_project(arena, whole, kept, collector.pick_count);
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
        bool may_hold_ids = field->type == COLUMN_TEXT && !strcmp(whole->name, "PYTORCH_API");
        union cell *texts = may_hold_ids ? torch_api_texts(self->capture, whole, field->name) : NULL;
        const struct table *plain = texts ? NULL : source_project(arena, whole, field, 1);
        if (texts || plain->column_count)
            table_add_column(table, field->key, field->type, texts ? texts : plain->columns->cells);
    }
    return table;
}

static struct table *read_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                struct error *error)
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
    const struct raw_table *table = RAW_TABLES;
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    if (table->name && !decode(self, table->parts, error))
        return NULL;
    const struct derived_table *torch = derived_find(&self->derived, "PYTORCH_API");
    if (torch && !strcmp(name, "STRING_IDS") && !derived_read(&self->derived, torch, error)) /* which adds to them */
        return NULL;
    size_t row_count = table->name ? count_rows(self, table) : 0;
    return row_count ? collect(self, table, row_count, fields, count) : lacking(name, error);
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
        size_t count =
            !derived_find(&self->derived, table->name) && count_rows(self, table) ? raw_column_count(table) : 0;
        for (size_t i = 0; i < count; i++)
            describe_column(columns, table->name, table->columns[i].name, type_of(&table->columns[i]));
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
    return slices_size_bytes(&slices);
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
    struct raw_source *self = ARENA_NEW(reading->arena, struct raw_source);
    *self = (struct raw_source){{read_table, describe}, capture, {capture, is_pytorch ? location->path : NULL}};
    return &self->source;
}
