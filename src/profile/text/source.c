#include "profile/text/source.h"

#include "base/select.h"
#include "profile/text/builder.h"

static const struct text_builder *const BUILDERS[] = {
    &trace_builder,      &kernel_builder,   &framework_builder, &step_builder,          &task_builder,
    &operator_builder,   &transfer_builder, &metadata_builder,  &communication_builder, &communication_matrix_builder,
    &step_trace_builder, &memory_builder,   &counter_builder,
};

struct text_source {
    struct source source;
    struct text_profile profile;
    struct table_list tables;
    bool has_run[COUNT_OF(BUILDERS)];
    const struct error *failures[COUNT_OF(BUILDERS)];
};

static struct text_source *owner_of(struct text_profile *profile)
{
    return (struct text_source *)((char *)profile - offsetof(struct text_source, profile));
}

void text_put(struct text_profile *profile, const char *name, const struct table *table)
{
    table_list_put(profile->reading->arena, &owner_of(profile)->tables, name, table);
}

void text_put_filled(struct text_profile *profile, const char *name, const struct table *table)
{
    if (table->row_count)
        text_put(profile, name, table);
}

const char *text_path(const struct text_profile *profile, enum text_kind kind, struct error *error)
{
    if (profile->files.of[kind].count)
        return profile->files.of[kind].paths[0];
    error_set_kind(error, ERROR_LACKING, "there is no %s", text_kind_name(kind, profile->location->layout));
    return NULL;
}

static size_t builder_of(const char *table)
{
    for (size_t i = 0; i < COUNT_OF(BUILDERS); i++)
        for (size_t j = 0; j < MOST_TABLES_BUILT && BUILDERS[i]->tables[j]; j++)
            if (!strcmp(BUILDERS[i]->tables[j], table))
                return i;
    return COUNT_OF(BUILDERS);
}

static const struct table *find_table(struct text_source *text, const char *name, struct error *error)
{
    size_t builder = builder_of(name);
    if (builder < COUNT_OF(BUILDERS)) {
        if (!text->has_run[builder] && !BUILDERS[builder]->build(&text->profile, error))
            text->failures[builder] = arena_copy(text->profile.reading->arena, error, 1, sizeof *error);
        text->has_run[builder] = true;
        if (text->failures[builder]) {
            *error = *text->failures[builder];
            return NULL;
        }
    }
    const struct table *table = table_list_find(&text->tables, name);
    if (!table)
        error_set_kind(error, ERROR_LACKING, "its text files do not hold table %s", name);
    return table;
}

bool text_get(struct text_profile *profile, const char *name, const struct table **table, struct error *error)
{
    *table = find_table(owner_of(profile), name, error);
    return *table || error->kind == ERROR_LACKING;
}

static bool is_shown(const char *table)
{
    return *table < 'a' || *table > 'z';
}

/* A database stores these as numbers, which recipes may ask for. */
static void number_enums(struct arena *arena, struct table *table, const struct field *field)
{
    static const struct {
        const char *column, *name;
        int64_t id;
    } ENUMS[] = {{"type", "runtime", 5000},     {"type", "hccl", 5500},       {"type", "communication", 5500},
                 {"type", "node", 10000},       {"type", "model", 15000},     {"type", "acl", 20000},
                 {"type", "op", 50001},         {"type", "queue", 50002},     {"type", "trace", 50003},
                 {"type", "mstx", 50004},       {"eventType", "marker", 0},   {"eventType", "push/pop", 1},
                 {"eventType", "start/end", 2}, {"eventType", "marker_ex", 3}};
    const struct column *column = table_find(table, field->name);
    if (field->type != COLUMN_INT || !column || column->type != COLUMN_TEXT ||
        (strcmp(field->name, "type") != 0 && strcmp(field->name, "eventType") != 0))
        return;
    int64_t *ids = ARENA_ARRAY(arena, int64_t, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        bool repeats = row && column->texts[row] == column->texts[row - 1];
        ids[row] = repeats ? ids[row - 1] : NULL_INT;
        for (size_t i = 0; !repeats && i < COUNT_OF(ENUMS); i++)
            if (text_is(column->texts[row], ENUMS[i].name) && !strcmp(field->name, ENUMS[i].column))
                ids[row] = ENUMS[i].id;
    }
    table_add_column(table, field->name, COLUMN_INT, (union cell *)ids);
}

static struct table *read_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                struct error *error)
{
    struct text_source *text = (struct text_source *)source;
    if (!is_shown(name)) {
        error_set_kind(error, ERROR_LACKING, "its text files do not hold table %s", name);
        return NULL;
    }
    const struct table *whole = find_table(text, name, error);
    if (!whole)
        return NULL;
    struct arena *arena = text->profile.reading->arena;
    struct table *result = table_with_rows(arena, whole->name, whole->row_count);
    for (const struct field *field = fields; field < fields + count; field++) {
        struct table *view = table_select(arena, whole, NULL);
        number_enums(arena, view, field);
        const struct table *one = source_project(arena, view, field, 1);
        if (one->column_count)
            table_add_column(result, field->key, field->type, one->columns->cells);
    }
    return result;
}

static struct table *describe(struct source *source, struct error *error)
{
    static const char *const TYPES[] = {"int", "real", "text", "blob"};
    struct text_source *text = (struct text_source *)source;
    struct arena *arena = text->profile.reading->arena;
    struct table *description = table_new(arena, "description", "table:text, column:text, type:text");
    for (size_t i = 0; i < COUNT_OF(BUILDERS); i++) {
        for (size_t j = 0; j < MOST_TABLES_BUILT && BUILDERS[i]->tables[j]; j++) {
            const struct table *table = NULL;
            if (is_shown(BUILDERS[i]->tables[j]) && !text_get(&text->profile, BUILDERS[i]->tables[j], &table, error))
                return NULL;
            for (size_t k = 0; table && k < table->column_count && *table->columns[k].name != '_'; k++)
                TABLE_APPEND(description, TEXT(text_of(arena, table->name)),
                             TEXT(text_of(arena, table->columns[k].name)),
                             TEXT(text_of(arena, TYPES[table->columns[k].type])));
        }
    }
    return description;
}

struct source *text_source_of_files(struct reading *reading, const struct location *location,
                                    const struct text_files *files)
{
    struct text_source *text = ARENA_NEW(reading->arena, struct text_source);
    *text = (struct text_source){{read_table, describe}, {reading, location, *files}};
    return &text->source;
}

struct source *text_source_open(struct reading *reading, const struct location *location, struct error *error)
{
    struct text_files files;
    return text_files_find(reading->arena, location, &files, error) ? text_source_of_files(reading, location, &files)
                                                                    : NULL;
}
