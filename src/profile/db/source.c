#include "profile/db/source.h"

#include <strings.h>

#include "base/select.h"
#include "profile/db/dictionary.h"

/* An integer column that is wanted as text holds ids from the first table, unless it is listed after it. */
static const struct dictionary_use {
    const char *dictionary, *text_column;
    const char *tables, *column;
} DICTIONARIES[] = {
    {"STRING_IDS", "value", "", ""},
    {"ENUM_API_TYPE", "name", "CANN_API PYTORCH_API", "type"},
    {"ENUM_MSTX_EVENT_TYPE", "name", "MSTX_EVENTS", "eventType"},
    {"ENUM_MEMCPY_OPERATION", "name", "MEMCPY_INFO", "memcpyOperation"},
    {"ENUM_MODULE", "name", "NPU_MODULE_MEM", "moduleId"},
    {"ENUM_HCCL_DATA_TYPE", "name", "COMMUNICATION_OP COMMUNICATION_TASK_INFO", "dataType"},
    {"ENUM_HCCL_LINK_TYPE", "name", "COMMUNICATION_TASK_INFO", "linkType"},
    {"ENUM_HCCL_TRANSPORT_TYPE", "name", "COMMUNICATION_TASK_INFO", "transportType"},
    {"ENUM_HCCL_RDMA_TYPE", "name", "COMMUNICATION_TASK_INFO", "rdmaType"},
};

struct database_source {
    struct source source;
    struct reading *reading;
    struct database *database;
    struct dictionary *dictionaries[COUNT_OF(DICTIONARIES)];
};

static bool resolve_ids(struct database_source *self, struct table *table, struct column *column, const char *name,
                        struct error *error)
{
    size_t which = COUNT_OF(DICTIONARIES) - 1;
    while (which &&
           (strcasecmp(DICTIONARIES[which].column, name) != 0 || !strstr(DICTIONARIES[which].tables, table->name)))
        which--;
    if (!self->dictionaries[which])
        self->dictionaries[which] =
            dictionary_open(self->reading->arena, self->database, DICTIONARIES[which].dictionary,
                            DICTIONARIES[which].text_column, error);
    return self->dictionaries[which] && dictionary_resolve(self->dictionaries[which], column, table->row_count, error);
}

/* False if the table lacks the field. */
static bool plan_field(const struct schema *schema, const struct field *field, struct scan_field *planned)
{
    *planned = (struct scan_field){field->key, field->type, schema_find(schema, field->name)};
    if (planned->column == NO_COLUMN && source_other_name(field->name))
        planned->column = schema_find(schema, source_other_name(field->name));
    if (planned->column == NO_COLUMN && field->type == COLUMN_INT && !strcmp(field->name, DURATION_COLUMN)) {
        planned->subtracts = true;
        planned->minus = schema_find(schema, "startNs");
        planned->column = planned->minus == NO_COLUMN ? NO_COLUMN : schema_find(schema, "endNs");
    }
    if (planned->column == NO_COLUMN)
        return false;
    if (field->type == COLUMN_TEXT && schema_is_integer(&schema->columns[planned->column]))
        planned->type = COLUMN_INT;
    return true;
}

static bool has_strings(const struct database_source *self)
{
    struct error ignored;
    return database_schema(self->database, DICTIONARIES[0].dictionary, &ignored) || ignored.kind != ERROR_LACKING;
}

/* One read: its scan, and for each of that scan's fields the one that was asked for. */
struct request {
    struct batch_sink resolver;
    struct database_source *self;
    struct scan scan;
    const struct field **wanted;
    struct batch_sink *sink;
    bool has_ids;
};

static bool resolve_all(const struct request *request, struct table *table, struct error *error)
{
    for (size_t f = 0; f < request->scan.field_count; f++)
        if (request->scan.fields[f].type != request->wanted[f]->type &&
            !resolve_ids(request->self, table, &table->columns[f], request->wanted[f]->name, error))
            return false;
    return true;
}

static bool resolve_batch(struct batch_sink *resolver, struct table *batch, struct error *error)
{
    const struct request *request = (const struct request *)resolver;
    struct table *view = table_select(batch->arena, batch, NULL);
    request->self->reading->counts.rows += batch->row_count;
    return resolve_all(request, view, error) && request->sink->take(request->sink, view, error);
}

static struct table *stream_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                  struct batch_sink *sink, struct error *error)
{
    struct database_source *self = (struct database_source *)source;
    struct scan_field *planned = ARENA_ARRAY(self->reading->arena, struct scan_field, count);
    struct request request = {
        {resolve_batch},
        self,
        {name, database_schema(self->database, name, error), planned, 0, sink ? &request.resolver : NULL},
        ARENA_ARRAY(self->reading->arena, const struct field *, count),
        sink};
    if (!request.scan.schema)
        return NULL;
    for (size_t f = 0; f < count; f++) {
        struct scan_field *field = &planned[request.scan.field_count];
        if (!plan_field(request.scan.schema, &fields[f], field))
            continue;
        if (field->type != fields[f].type && !request.has_ids && !(request.has_ids = has_strings(self)))
            field->type = fields[f].type; /* analysis.db has no ids, only numbers */
        request.wanted[request.scan.field_count++] = &fields[f];
    }
    struct table *table = database_scan(self->database, &request.scan, error);
    bool ok = table && (!request.has_ids || (resolve_all(&request, table, error) &&
                                             database_end_reading(self->database, name, true, error)));
    return ok ? table : NULL;
}

static struct table *read_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                struct error *error)
{
    return stream_table(source, name, fields, count, NULL, error);
}

static const char *type_of(const struct schema_column *column)
{
    if (schema_is_integer(column) || !strcmp(column->name, "startNs") || !strcmp(column->name, "endNs"))
        return "int";
    return strcasestr(column->declared, "text") || strcasestr(column->declared, "char") ? "text" : "real";
}

static struct table *describe(struct source *source, struct error *error)
{
    struct database_source *self = (struct database_source *)source;
    struct arena *arena = self->reading->arena;
    const struct table *tables = database_tables(self->database);
    struct table *columns = table_new(arena, "columns", "table:text, column:text, type:text");
    for (size_t row = 0; row < tables->row_count; row++) {
        const struct text *name = table_texts(tables, "name")[row];
        const struct schema *schema = database_schema(self->database, text_chars(name), error);
        if (!schema)
            return NULL;
        for (size_t i = 0; i < schema->count; i++)
            TABLE_APPEND(columns, TEXT(name), TEXT(text_of(arena, schema->columns[i].name)),
                         TEXT(text_of(arena, type_of(&schema->columns[i]))));
    }
    return columns;
}

struct source *database_source_open(struct reading *reading, const char *path, struct error *error)
{
    struct database_source *self = ARENA_NEW(reading->arena, struct database_source);
    self->source = (struct source){read_table, describe, stream_table};
    self->reading = reading;
    self->database = database_open(reading->arena, path, reading, error);
    return self->database ? &self->source : NULL;
}
