#include "recipes/custom/relation.h"

#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/quote.h"
#include "recipes/custom/row_order.h"
#include "recipes/custom/spill.h"

const char *const RELATION_TYPES[] = {"int", "real", "text"};

struct plan {
    struct access access;
    const uint32_t *order; /* made at first need */
};

struct virtual_table {
    sqlite3_vtab base;
    struct sandbox *sandbox;
    struct relation relation;
    struct plan *plans;
    size_t plan_count;
    struct column *columns; /* in the model's order; NULL until loaded */
    size_t row_count;
    uint64_t loaded;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct virtual_table *table;
    const uint32_t *order; /* NULL for the rows' own */
    size_t place, end;
    struct spill_cursor spilled;
    struct buffer key_texts[MOST_ACCESS_KEYS];
};

static int connect(sqlite3 *db, void *context, int count, const char *const *words, sqlite3_vtab **made, char **message)
{
    static const char *const TYPES[] = {"INTEGER", "REAL", "TEXT"};
    (void)count, (void)words, (void)message;
    struct virtual_table *table = context;
    const struct table *model = table->relation.model;
    struct buffer sql = {.arena = table->sandbox->arena};
    for (size_t i = 0; i < model->column_count; i++)
        buffer_printf(&sql, "%s%s %s", i ? ", " : "CREATE TABLE x (", sql_quote(sql.arena, model->columns[i].name, '"'),
                      TYPES[model->columns[i].type]);
    buffer_puts(&sql, ")");
    *made = &table->base;
    return sqlite3_declare_vtab(db, buffer_string(&sql));
}

static int disconnect(sqlite3_vtab *table)
{
    (void)table;
    return SQLITE_OK;
}

bool access_has_same_keys(const struct access *a, const struct access *b)
{
    bool is_same = a->is_lookup == b->is_lookup && a->key_count == b->key_count;
    for (size_t i = 0; is_same && i < a->key_count; i++)
        is_same = a->keys[i].column == b->keys[i].column && a->keys[i].descending == b->keys[i].descending;
    return is_same;
}

/* SQLite checks each equality again, so a lookup may give too many rows. */
static int choose_access(sqlite3_vtab *base, sqlite3_index_info *info)
{
    struct virtual_table *table = (struct virtual_table *)base;
    struct access access = {.used = info->colUsed};
    for (int i = 0; i < info->nConstraint && access.key_count < MOST_ACCESS_KEYS; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        bool is_is = constraint->op == SQLITE_INDEX_CONSTRAINT_IS;
        if (constraint->usable && (is_is || constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) && constraint->iColumn >= 0 &&
            !strcasecmp(sqlite3_vtab_collation(info, i), "BINARY")) {
            access.keys[access.key_count++] = (struct access_key){(size_t)constraint->iColumn, .matches_null = is_is};
            info->aConstraintUsage[i].argvIndex = (int)access.key_count;
        }
    }
    access.is_lookup = access.key_count > 0;
    bool can_order = !access.is_lookup && info->nOrderBy <= MOST_ACCESS_KEYS;
    for (int i = 0; i < info->nOrderBy; i++)
        can_order &= info->aOrderBy[i].iColumn >= 0;
    for (int i = 0; can_order && i < info->nOrderBy; i++)
        access.keys[access.key_count++] =
            (struct access_key){(size_t)info->aOrderBy[i].iColumn, info->aOrderBy[i].desc};
    for (size_t i = 0; i < access.key_count; i++)
        access.used |= (uint64_t)1 << MIN_OF(access.keys[i].column, (size_t)63);
    info->orderByConsumed = can_order && info->nOrderBy;
    double rows = (double)table->relation.likely_row_count;
    info->estimatedCost = 1 + (access.is_lookup ? log2(rows + 1) / (double)access.key_count : rows);
    info->estimatedRows = (sqlite3_int64)info->estimatedCost;
    info->idxNum = (int)ARENA_PUSH(table->sandbox->arena, table->plans, table->plan_count, (struct plan){access});
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **made)
{
    struct cursor *cursor = heap_resize(NULL, 1, sizeof *cursor);
    *cursor = (struct cursor){.table = (struct virtual_table *)table};
    *made = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    sqlite3_finalize(((struct cursor *)base)->spilled.statement);
    free(base);
    return SQLITE_OK;
}

static bool load(struct virtual_table *table, uint64_t used)
{
    if (table->columns && !(used & ~table->loaded))
        return true;
    const struct relation *relation = &table->relation;
    const struct table *model = relation->model;
    const struct table *rows = relation->load ? relation->load(relation, used) : model;
    if (!rows)
        return false;
    if (!table->columns)
        table->columns = ARENA_ZEROS(table->sandbox->arena, struct column, model->column_count);
    for (size_t i = 0; i < model->column_count; i++)
        if (column_is_used(used, i))
            table->columns[i] = *table_column(rows, model->columns[i].name);
    table->row_count = rows->row_count;
    table->loaded |= used;
    return true;
}

enum match { MATCH_KEYS, MATCH_NONE, MATCH_UNKNOWN };

/* Where SQL's rules for comparing unlike types would matter, the match is left to SQLite. */
static enum match convert_key(sqlite3_value *given, bool matches_null, struct buffer *room, struct value *key)
{
    int type = sqlite3_value_type(given);
    key->cell = cell_null(key->type);
    if (type == SQLITE_NULL)
        return matches_null ? MATCH_KEYS : MATCH_NONE;
    if (key->type == COLUMN_TEXT) {
        const unsigned char *chars = type == SQLITE_TEXT ? sqlite3_value_text(given) : NULL;
        if (!chars)
            return MATCH_UNKNOWN;
        struct text head = {.size = (uint32_t)sqlite3_value_bytes(given)};
        room->size = 0;
        buffer_append(room, &head, sizeof head);
        buffer_append(room, chars, head.size + (size_t)1);
        key->cell.t = (const struct text *)room->bytes;
        return MATCH_KEYS;
    }
    if (type > SQLITE_FLOAT)
        return MATCH_UNKNOWN;
    *key = key->type == COLUMN_REAL ? REAL(sqlite3_value_double(given)) : INT(sqlite3_value_int64(given));
    return MATCH_KEYS;
}

static const uint32_t *order_of(struct virtual_table *table, struct plan *plan)
{
    for (size_t i = 0; !plan->order && i < table->plan_count; i++)
        if (access_has_same_keys(&table->plans[i].access, &plan->access))
            plan->order = table->plans[i].order;
    if (!plan->order)
        plan->order = row_order(table->sandbox->arena, table->columns, table->row_count, &plan->access);
    return plan->order;
}

static int status_of(struct cursor *cursor, bool ok)
{
    cursor->table->sandbox->has_failed |= !ok;
    return ok ? SQLITE_OK : SQLITE_ERROR;
}

static int start(sqlite3_vtab_cursor *base, int plan_number, const char *unused, int count, sqlite3_value **given)
{
    (void)unused;
    struct cursor *cursor = (struct cursor *)base;
    struct virtual_table *table = cursor->table;
    struct plan *plan = &table->plans[plan_number];
    struct access access = plan->access;
    struct value keys[MOST_ACCESS_KEYS];
    table->sandbox->knows_step |= table->relation.follows_step;
    cursor->place = cursor->end = 0;
    cursor->spilled.has_row = false;
    for (int i = 0; i < count; i++) {
        keys[i].type = table->relation.model->columns[access.keys[i].column].type;
        cursor->key_texts[i].arena = table->sandbox->arena;
        enum match match = convert_key(given[i], access.keys[i].matches_null, &cursor->key_texts[i], &keys[i]);
        if (match == MATCH_NONE)
            return SQLITE_OK;
        if (match == MATCH_UNKNOWN)
            access.key_count = 0;
    }
    if (table->relation.spill)
        return status_of(cursor, spill_start(table->relation.spill, &cursor->spilled, &access, keys));
    if (!load(table, access.used))
        return status_of(cursor, false);
    cursor->end = table->row_count;
    cursor->order = access.key_count && table->row_count ? order_of(table, plan) : NULL;
    if (cursor->order && access.is_lookup)
        row_order_find(table->columns, cursor->order, table->row_count, &access, keys, &cursor->place, &cursor->end);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    cursor->place++;
    return cursor->spilled.has_row ? status_of(cursor, spill_advance(cursor->table->relation.spill, &cursor->spilled))
                                   : SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (const struct cursor *)base;
    return cursor->place >= cursor->end && !cursor->spilled.has_row;
}

static size_t row_of(const struct cursor *cursor)
{
    return cursor->order ? cursor->order[cursor->place] : cursor->place;
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    const struct cursor *cursor = (const struct cursor *)base;
    if (cursor->spilled.has_row) {
        sqlite3_result_value(context, sqlite3_column_value(cursor->spilled.statement, index + 1));
        return SQLITE_OK;
    }
    const struct column *column = &cursor->table->columns[index];
    union cell cell = column->cells[row_of(cursor)];
    if (cell_is_null(column->type, cell))
        sqlite3_result_null(context);
    else if (column->type == COLUMN_INT)
        sqlite3_result_int64(context, cell.i);
    else if (column->type == COLUMN_REAL)
        sqlite3_result_double(context, cell.r);
    else /* given no size, SQLite knows that a NUL ends the text, and never copies it to add one */
        sqlite3_result_text(context, cell.t->chars, strlen(cell.t->chars) == cell.t->size ? -1 : (int)cell.t->size,
                            SQLITE_STATIC);
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct cursor *cursor = (const struct cursor *)base;
    *rowid = cursor->spilled.has_row ? sqlite3_column_int64(cursor->spilled.statement, 0)
                                     : (sqlite3_int64)row_of(cursor) + 1;
    return SQLITE_OK;
}

void relation_register(struct sandbox *sandbox, struct relation relation)
{
    /* With no xCreate, the module's name is a table's, and no schema is written. */
    static const sqlite3_module MODULE = {.xConnect = connect,
                                          .xBestIndex = choose_access,
                                          .xDisconnect = disconnect,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start,
                                          .xNext = advance,
                                          .xEof = is_at_end,
                                          .xColumn = give_cell,
                                          .xRowid = give_rowid};
    struct virtual_table *table = ARENA_NEW(sandbox->arena, struct virtual_table);
    *table = (struct virtual_table){.sandbox = sandbox, .relation = relation};
    if (sqlite3_create_module(sandbox->db, relation.name, &MODULE, table))
        fatal("cannot add the table %s: %s", relation.name, sqlite3_errmsg(sandbox->db));
}

void relation_describe(struct table *columns, const char *name, const struct table *model)
{

    struct arena *arena = columns->arena;
    for (const struct column *column = model->columns; column < model->columns + model->column_count; column++)
        TABLE_APPEND(columns, TEXT(text_of(arena, name)), TEXT(text_of(arena, column->name)),
                     TEXT(text_of(arena, RELATION_TYPES[column->type])));
}
