/* A database's tables, with each id replaced by what it stands for, as two exports number things differently. */
#include <sqlite3.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "base/machine.h"
#include "base/names.h"
#include "base/number.h"
#include "base/quote.h"
#include "output/diff/rows.h"
#include "profile/db/library.h"
#include "profile/raw/tables.h"

enum reference { BY_STRING, BY_TASK, BY_CALL, BY_OPERATOR, REFERENCES };

/* Each query gives an id, the text that stands for it, and perhaps a time. The first row of an id counts. */
static const struct {
    const char *column, *query;
} REFERENCED[REFERENCES] = {
    {"", "SELECT id, value, NULL FROM STRING_IDS"},
    {"globalTaskId", "SELECT globalTaskId, deviceId || '/' || streamId || '/' || taskId || '/' || contextId, startNs "
                     "FROM TASK ORDER BY startNs"},
    {"connectionId", "SELECT connectionId, 'call', startNs FROM CANN_API"},
    {"opId", "SELECT opId, value, NULL FROM COMMUNICATION_OP JOIN STRING_IDS ON id = opName"},
};

/* Besides those of RAW_TABLES. */
static const char OTHER_STRING_COLUMNS[] = " PYTORCH_API.name PYTORCH_API.inputDtypes PYTORCH_API.inputShapes "
                                           "NPU_MEM.type HBM.type LLC.mode ";

struct referent {
    const char *text;
    int64_t time_ns; /* NULL_INT if it has none */
};

struct database_reader {
    struct diff_side *side;
    sqlite3 *db;
    struct keymap indexes[REFERENCES];
    struct referent *referents;
    size_t referent_count;
};

static const char *text_at(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "NULL";
}

/* A table that is absent or damaged leaves its ids as they are; the damage is reported when it is compared. */
static void read_referents(struct database_reader *reader, enum reference reference)
{
    struct arena *arena = reader->side->arena;
    sqlite3_stmt *statement = NULL;
    reader->indexes[reference].arena = arena;
    sqlite3_prepare_v2(reader->db, REFERENCED[reference].query, -1, &statement, NULL);
    while (statement && sqlite3_step(statement) == SQLITE_ROW) {
        uint32_t *number = keymap_at(&reader->indexes[reference], (uint64_t)sqlite3_column_int64(statement, 0));
        int64_t time_ns =
            sqlite3_column_type(statement, 2) == SQLITE_NULL ? NULL_INT : sqlite3_column_int64(statement, 2);
        if (*number == NO_ROW)
            *number = (uint32_t)ARENA_PUSH(arena, reader->referents, reader->referent_count,
                                           (struct referent){arena_strdup(arena, text_at(statement, 1)), time_ns});
    }
    sqlite3_finalize(statement);
}

static enum reference reference_of(const struct database_reader *reader, const char *table, const char *column)
{
    bool is_string = strstr(OTHER_STRING_COLUMNS, arena_printf(reader->side->arena, " %s.%s ", table, column));
    for (const struct raw_table *known = RAW_TABLES; known->name; known++)
        for (size_t i = 0; !strcmp(known->name, table) && known->columns[i].name; i++)
            is_string |= known->columns[i].type == RAW_NAME && !strcmp(known->columns[i].name, column);
    enum reference reference = is_string ? BY_STRING : BY_TASK;
    while (!is_string && reference < REFERENCES && strcmp(REFERENCED[reference].column, column) != 0)
        reference++;
    return reference < REFERENCES && reader->indexes[reference].count &&
                   (is_string || strcmp(table, "PYTORCH_API") != 0)
               ? reference
               : REFERENCES;
}

static void add_time(struct diff_side *side, const char *name, int64_t time_ns)
{
    char digits[NUMBER_SIZE];
    number_format_int(digits, time_ns);
    diff_add_number(side, name, digits, (struct diff_number){(long double)time_ns, side->options->tolerance_ns, true});
}

static void add_cell(struct database_reader *reader, sqlite3_stmt *statement, int column, enum reference reference)
{
    struct diff_side *side = reader->side;
    const char *name = sqlite3_column_name(statement, column), *declared = sqlite3_column_decltype(statement, column);
    int type = sqlite3_column_type(statement, column);
    int64_t whole = type == SQLITE_INTEGER ? sqlite3_column_int64(statement, column) : 0;
    bool is_mstx = reference == BY_CALL && whole >= FIRST_MARK_CONNECTION - 1;
    if (type == SQLITE_INTEGER && reference < REFERENCES && !is_mstx) {
        uint32_t number = keymap_get(&reader->indexes[reference], (uint64_t)whole);
        struct referent referent = number == NO_ROW ? (struct referent){"none", NULL_INT} : reader->referents[number];
        diff_add_exact(side, name, referent.text, strlen(referent.text));
        if (referent.time_ns != NULL_INT && !diff_is_ignored(side->options, name))
            add_time(side, "from", referent.time_ns);
    } else if (type == SQLITE_INTEGER && name_is_duration(name)) {
        add_time(side, name, whole);
    } else if (type == SQLITE_FLOAT || (type == SQLITE_INTEGER && !(declared && strcasestr(declared, "INT")))) {
        long double value = type == SQLITE_FLOAT ? sqlite3_column_double(statement, column) : (long double)whole;
        char digits[NUMBER_SIZE];
        if (type == SQLITE_FLOAT)
            number_format_real(digits, (double)value);
        else
            number_format_int(digits, whole);
        diff_add_number(side, name, digits, (struct diff_number){value, 0, type == SQLITE_INTEGER});
    } else {
        const char *text = text_at(statement, column);
        diff_add_exact(side, name, text,
                       type == SQLITE_NULL ? strlen(text) : (size_t)sqlite3_column_bytes(statement, column));
    }
}

static bool read_table(struct database_reader *reader, const char *table)
{
    struct diff_side *side = reader->side;
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(reader->db,
                           arena_printf(side->arena, "SELECT * FROM %s", sql_quote(side->arena, table, '"')), -1,
                           &statement, NULL))
        return false;
    int count = sqlite3_column_count(statement), code;
    enum reference *references = ARENA_ARRAY(side->arena, enum reference, (size_t)count);
    for (int i = 0; i < count; i++) { /* the declared types are a row of their own */
        const char *declared = sqlite3_column_decltype(statement, i);
        diff_add_exact(side, sqlite3_column_name(statement, i), declared ? declared : "",
                       declared ? strlen(declared) : 0);
        references[i] = reference_of(reader, table, sqlite3_column_name(statement, i));
    }
    diff_end_row(side, true);
    int first = !strcmp(table, "OVERLAP_ANALYSIS"); /* whose id only counts the rows */
    while ((code = sqlite3_step(statement)) == SQLITE_ROW && !interrupt_pending()) {
        for (int i = first; i < count; i++)
            add_cell(reader, statement, i, references[i]);
        diff_end_row(side, !strcmp(table, "AICORE_FREQ")); /* a sample that is there twice says no more */
    }
    return sqlite3_finalize(statement) == SQLITE_OK && code == SQLITE_DONE;
}

bool diff_read_database(struct diff_side *side, const char *path, const char *name, struct error *error)
{
    static const char TABLES[] = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name != "
                                 "'STRING_IDS' AND name NOT GLOB 'Run[A-Z]*' AND name NOT GLOB 'sqlite_*'";
    const struct pages *pages = pages_open(side->arena, path, error);
    struct database_reader reader = {
        side, pages ? library_open(side->arena, path, pages->obstacle, machine_scratch_folder(), error) : NULL};
    if (!reader.db)
        return false;
    sqlite3_stmt *tables = NULL;
    bool ok = !sqlite3_db_config(reader.db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) &&
              !sqlite3_prepare_v2(reader.db, TABLES, -1, &tables, NULL);
    for (enum reference reference = 0; ok && reference < REFERENCES; reference++)
        read_referents(&reader, reference);
    int code = SQLITE_DONE;
    while (ok && (code = sqlite3_step(tables)) == SQLITE_ROW) {
        if (diff_is_ignored(side->options, text_at(tables, 0)))
            continue;
        diff_begin_set(side, arena_printf(side->arena, "%s: %s", name, text_at(tables, 0)));
        ok = read_table(&reader, text_at(tables, 0));
    }
    ok = interrupt_check(error) && ((ok && code == SQLITE_DONE) || error_set(error, "%s", sqlite3_errmsg(reader.db)));
    sqlite3_finalize(tables);
    return ok;
}
