#include "recipes/custom/sandbox.h"

#include <inttypes.h>
#include <strings.h>

#include "base/interrupt.h"
#include "base/machine.h"
#include "recipes/custom/collect.h"
#include "recipes/custom/explain.h"
#include "recipes/custom/functions.h"

const struct flag QUERY_LIMIT_FLAGS[] = {
    {"query_timeout", FLAG_INT, "SECONDS", "600", "Stop a query that runs for longer", .least = 1},
    {"query_memory", FLAG_SIZE, "SIZE", "2G", "Stop a query whose rows and sorted values take more"},
    {0},
};

static int authorize(void *unused, int action, const char *first, const char *second, const char *database,
                     const char *view)
{
    (void)unused, (void)database, (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return !strcasecmp(second, "load_extension") || !strcasecmp(second, "fts3_tokenizer") ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_UPDATE: /* asked, but not done, when a virtual table declares its columns */
        return !strcmp(first, "sqlite_master") ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

static int should_stop(void *context)
{
    struct sandbox *sandbox = context;
    if (!interrupt_check(sandbox->error))
        return sandbox->has_failed = true;
    if (clock_monotonic_ns() < sandbox->deadline_ns)
        return false;
    error_set(sandbox->error, "the query was stopped after %" PRId64 " s; --query_timeout raises the limit",
              sandbox->timeout_s);
    return sandbox->has_failed = true;
}

void sandbox_watch(struct sandbox *sandbox, sqlite3 *db)
{
    enum { INSTRUCTIONS_BETWEEN_LOOKS = 1000 };
    sqlite3_progress_handler(db, INSTRUCTIONS_BETWEEN_LOOKS, should_stop, sandbox);
}

bool sandbox_hold(struct sandbox *sandbox, int64_t bytes)
{
    if ((sandbox->held_bytes += bytes) <= sandbox->memory_bytes)
        return true;
    sandbox->has_failed = true;
    return error_set(sandbox->error, "the query was stopped at %" PRId64 " bytes; --query_memory raises the limit",
                     sandbox->memory_bytes);
}

void sandbox_set(struct sandbox *sandbox, const char *name, struct value value)
{
    ARENA_PUSH(sandbox->arena, sandbox->parameters, sandbox->parameter_count, (struct parameter){name, value});
}

static struct value value_of(struct arena *arena, const struct settings *flags, const struct setting *setting)
{
    const struct flag *flag = setting->flag;
    if (flag->kind == FLAG_SWITCH)
        return INT(setting->value != NULL);
    if (!setting->value)
        return TEXT(NULL);
    if (flag->kind == FLAG_INT || flag->kind == FLAG_SIZE)
        return INT(settings_int(flags, flag->name));
    return flag->kind == FLAG_REAL ? REAL(settings_real(flags, flag->name)) : TEXT(text_of(arena, setting->value));
}

static void close_connection(void *db)
{
    sqlite3_close(db);
}

struct sandbox *sandbox_create(struct arena *arena, sqlite3 *db, const struct settings *flags, struct error *error)
{
    if (!db) {
        if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
            fatal("cannot make a database in memory: %s", sqlite3_errmsg(db));
        arena_defer(arena, close_connection, db);
    }
    struct sandbox *sandbox = ARENA_NEW(arena, struct sandbox);
    *sandbox = (struct sandbox){arena, error, db, .timeout_s = MIN_OF(settings_int(flags, "query_timeout"), INT32_MAX),
                                .memory_bytes = settings_int(flags, "query_memory")};
    for (size_t i = 0; i < flags->count; i++)
        sandbox_set(sandbox, flags->items[i].flag->name, value_of(arena, flags, &flags->items[i]));
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL); /* or a misspelt "column" would be a string */
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 16 << 20);
    functions_register(sandbox);
    sandbox_watch(sandbox, db);
    sqlite3_set_authorizer(db, authorize, NULL);
    return sandbox;
}

int sql_bind(sqlite3_stmt *statement, int parameter, struct value value)
{
    if (cell_is_null(value.type, value.cell))
        return sqlite3_bind_null(statement, parameter);
    if (value.type == COLUMN_INT)
        return sqlite3_bind_int64(statement, parameter, value.cell.i);
    if (value.type == COLUMN_REAL)
        return sqlite3_bind_double(statement, parameter, value.cell.r);
    return sqlite3_bind_text(statement, parameter, value.cell.t->chars, (int)value.cell.t->size, SQLITE_STATIC);
}

static bool bind_parameters(struct sandbox *sandbox, const struct query *query, sqlite3_stmt *statement)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        const struct parameter *parameter = sandbox->parameters, *end = parameter + sandbox->parameter_count;
        while (name && parameter < end && strcmp(parameter->name, name + 1) != 0)
            parameter++;
        if (!name || parameter == end)
            return explain_parameter(sandbox, query, name ? name : "?");
        if (sql_bind(statement, i, parameter->value))
            return explain_failure(sandbox, query, false);
        sandbox->knows_step |= !strncmp(parameter->name, "step_", strlen("step_"));
    }
    return true;
}

static bool is_one_select(struct sandbox *sandbox, const struct query *query, sqlite3_stmt *statement, const char *rest)
{
    if (!statement)
        return explain_at(sandbox, query, query->sql, "there is no query here");
    if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
        return explain_at(sandbox, query, NULL, ONLY_SELECT);
    sqlite3_stmt *next = NULL;
    bool is_last = !sqlite3_prepare_v2(sandbox->db, rest, -1, &next, NULL) && !next;
    sqlite3_finalize(next);
    return is_last ||
           explain_at(sandbox, query, rest + strspn(rest, " \t\r\n"), "a second statement follows the query");
}

/* The statement is the caller's to finalize, even on failure. */
static bool prepare(struct sandbox *sandbox, const struct query *query, sqlite3_stmt **statement)
{
    sandbox->deadline_ns = clock_monotonic_ns() + sandbox->timeout_s * 1000000000;
    sandbox->held_bytes = 0;
    sandbox->has_failed = sandbox->knows_step = false;
    const char *rest = "";
    int status = sqlite3_prepare_v2(sandbox->db, query->sql, -1, statement, &rest);
    if (status && sandbox->add_tables && explain_unknown_table(sandbox)) {
        sqlite3_set_authorizer(sandbox->db, NULL, NULL);
        bool ok = sandbox->add_tables(sandbox);
        sqlite3_set_authorizer(sandbox->db, authorize, NULL);
        sandbox->add_tables = NULL;
        return ok && prepare(sandbox, query, statement);
    }
    if (status)
        return explain_failure(sandbox, query, true);
    return is_one_select(sandbox, query, *statement, rest) && bind_parameters(sandbox, query, *statement);
}

bool sandbox_check(struct sandbox *sandbox, const struct query *query)
{
    sqlite3_stmt *statement = NULL;
    bool ok = prepare(sandbox, query, &statement) || sandbox->error->kind == ERROR_LACKING;
    sqlite3_finalize(statement);
    return ok;
}

struct table *sandbox_run(struct sandbox *sandbox, const struct query *query)
{
    sqlite3_stmt *statement = NULL;
    struct table *table = NULL;
    if (prepare(sandbox, query, &statement) && !(table = collect_rows(sandbox, statement)))
        explain_failure(sandbox, query, false);
    sqlite3_finalize(statement);
    return table;
}
