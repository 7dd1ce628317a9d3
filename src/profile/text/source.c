#include "profile/text/source.h"

#include "profile/text/builder.h"

static const struct text_builder *const BUILDERS[] = {
    &metadata_builder,
    &communication_builder,
    &communication_matrix_builder,
    &step_trace_builder,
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

static struct table *read_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                struct error *error)
{
    struct text_source *text = (struct text_source *)source;
    if (!is_shown(name)) {
        error_set_kind(error, ERROR_LACKING, "its text files do not hold table %s", name);
        return NULL;
    }
    const struct table *whole = find_table(text, name, error);
    return whole ? source_project(text->profile.reading->arena, whole, fields, count) : NULL;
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
