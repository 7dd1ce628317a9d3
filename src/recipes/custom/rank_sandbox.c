#include "recipes/custom/rank_sandbox.h"

#include "base/group.h"
#include "base/select.h"
#include "profile/db/library.h"
#include "recipes/custom/relation.h"
#include "recipes/custom/views.h"

enum { MANY_ROWS = 100000 };

#define COLUMNS_OF_SCHEMA "tableName:text, columnName:text, type:text"

static struct table *describe_rank(struct mapper *mapper, bool only_present, struct error *error)
{
    const struct table *own = rank_describe(mapper->profile, error);
    struct table *columns = own ? table_select(mapper->arena, own, "table, column, type") : NULL;
    if (columns)
        views_describe(columns, only_present);
    return columns;
}

static const struct table *list_columns(struct sandbox *sandbox)
{
    struct error ignored;
    return describe_rank(sandbox->context, false, &ignored);
}

static const struct table *load_schema(const struct relation *relation, uint64_t used)
{
    (void)used;
    struct mapper *mapper = relation->context;
    const struct table *columns = describe_rank(mapper, true, mapper->error);
    return columns ? table_select(mapper->arena, columns, "tableName=table, columnName=column, type") : NULL;
}

/* --- A rank that has no database: its tables come from its reader. */

static const struct table *load_table(const struct relation *relation, uint64_t used)
{

    struct mapper *mapper = relation->context;
    struct buffer list = {.arena = mapper->arena};
    for (size_t i = 0; i < relation->model->column_count; i++)
        if (column_is_used(used, i))
            buffer_printf(&list, "%s%s:%s?", list.size ? ", " : "", relation->model->columns[i].name,
                          RELATION_TYPES[relation->model->columns[i].type]);
    return rank_read(mapper->profile, relation->name, buffer_string(&list), mapper->error);
}

/* Such a rank's tables hold strings where a database's hold ids. With each string as its own id, a join that was
 * written for databases gives the same rows. */
static const struct table *load_strings(const struct relation *relation, uint64_t used)
{
    (void)used;
    struct mapper *mapper = relation->context;
    struct arena *arena = mapper->arena;
    const struct table *columns = rank_describe(mapper->profile, mapper->error);
    if (!columns)
        return NULL;
    columns = table_where(arena, columns, "type", text_is, "text");
    struct table_list parts = {0};
    ARENA_PUSH(arena, parts.items, parts.count, table_new(arena, "", "value:text"));
    for (size_t row = 0; row < columns->row_count; row++) {
        const struct table *part =
            rank_read(mapper->profile, table_texts(columns, "table")[row]->chars,
                      arena_printf(arena, "value=%s:text?", table_texts(columns, "column")[row]->chars), mapper->error);
        if (!part && mapper->error->kind != ERROR_LACKING)
            return NULL;
        if (part)
            ARENA_PUSH(arena, parts.items, parts.count, table_distinct(arena, part, "value"));
    }
    const struct table *strings = table_distinct(arena, table_concat(arena, parts.items, parts.count), "value");
    return table_select(arena, table_drop_nulls(arena, strings, "value"), "id=value, value");
}

static bool add_read_tables(struct sandbox *sandbox)
{
    struct mapper *mapper = sandbox->context;
    struct arena *arena = mapper->arena;
    const struct table *columns = rank_describe(mapper->profile, mapper->error);
    if (!columns)
        return false;
    /* A reader's own STRING_IDS takes the place of this one. */
    relation_register(sandbox, (struct relation){"STRING_IDS", table_new(arena, "", "id:text, value:text"), MANY_ROWS,
                                                 load_strings, .context = mapper});
    size_t count;
    struct table **tables = table_split(arena, columns, "table", &count);
    for (size_t i = 0; i < count; i++) {
        struct table *model = table_with_rows(arena, table_texts(tables[i], "table")[0]->chars, 0);
        for (size_t row = 0; row < tables[i]->row_count; row++)
            table_add_column(model, table_texts(tables[i], "column")[row]->chars,
                             MIN_OF(column_type_named(table_texts(tables[i], "type")[row]->chars), COLUMN_TEXT), NULL);
        relation_register(sandbox, (struct relation){model->name, model, MANY_ROWS, load_table, .context = mapper});
    }
    return true;
}

/* --- A rank that has: SQLite reads them itself. */

static bool attach_analysis(struct sandbox *sandbox)
{
    const struct mapper *mapper = sandbox->context;
    const char *path = mapper->location->analysis;
    if (!path)
        return true;
    const struct pages *pages = pages_open(mapper->arena, path, mapper->error);
    return (pages && library_attach(mapper->arena, sandbox->db, "analysis", path, pages->obstacle,
                                    mapper->reading->scratch_folder, mapper->error)) ||
           error_prefix(mapper->error, "%s", path_name(path));
}

static sqlite3 *open_database(struct mapper *mapper)
{
    const char *path = mapper->location->database;
    const struct pages *pages = pages_open(mapper->arena, path, mapper->error);
    sqlite3 *db =
        pages ? library_open(mapper->arena, path, pages->obstacle, mapper->reading->scratch_folder, mapper->error)
              : NULL;
    if (!db)
        error_prefix(mapper->error, "%s", path_name(path));
    return db;
}

struct sandbox *rank_sandbox_create(struct mapper *mapper)
{
    bool has_database = mapper->location->form == FORM_DATABASE && !mapper->location->problem;
    sqlite3 *db = has_database ? open_database(mapper) : NULL;
    if ((has_database && !db) || !map_step(mapper, &mapper->step))
        return NULL;
    struct sandbox *sandbox = sandbox_create(mapper->arena, db, mapper->flags, mapper->error);
    sandbox->add_tables = has_database ? attach_analysis : add_read_tables;
    sandbox->list_columns = list_columns;
    sandbox->context = mapper;
    sandbox_set(sandbox, "rank", INT(mapper->rank));
    sandbox_set(sandbox, "step_id", INT(mapper->job->step_id == EVERY_STEP ? NULL_INT : mapper->job->step_id));
    sandbox_set(sandbox, "step_start_ns", INT(mapper->step.start_ns));
    sandbox_set(sandbox, "step_end_ns", INT(mapper->step.end_ns));
    views_register(sandbox, mapper);
    relation_register(sandbox, (struct relation){"schema_columns", table_new(mapper->arena, "", COLUMNS_OF_SCHEMA),
                                                 MANY_ROWS, load_schema, .context = mapper});
    return sandbox;
}
