/* A connection on which users' SQL can only read, and only for so long. */
#pragma once

#include <sqlite3.h>

#include "base/flag.h"
#include "base/table.h"

/* --query_timeout and --query_memory, which every SQL recipe has. */
extern const struct flag QUERY_LIMIT_FLAGS[];

struct query {
    const char *sql;
    const char *origin; /* for messages: the file's name, or the flag that gave it */
    size_t first_line;
};

struct parameter {
    const char *name; /* without the colon */
    struct value value;
};

struct sandbox {
    struct arena *arena;
    struct error *error;
    sqlite3 *db;
    struct parameter *parameters;
    size_t parameter_count;

    /* Where tables come from. `add_tables` is called once, when a query names one that is not there yet.
     * `list_columns` gives the texts `table` and `column`, for suggestions, or NULL. */
    bool (*add_tables)(struct sandbox *sandbox);
    const struct table *(*list_columns)(struct sandbox *sandbox);
    void *context;

    /* Of the query that is running. */
    int64_t timeout_s, memory_bytes, deadline_ns, held_bytes;
    bool has_failed; /* `error` says why, better than SQLite could */
    bool knows_step; /* it used a step's parameter, or a view that follows --step_id */
};

/* Takes over `db`, or with NULL makes an empty database. `flags` give the limits, and become parameters. */
struct sandbox *sandbox_create(struct arena *arena, sqlite3 *db, const struct settings *flags, struct error *error);
void sandbox_set(struct sandbox *sandbox, const char *name, struct value value);

/* The query's rows. Each column has the widest type among its values (integer, real, text), and blobs come as hex.
 * NULL on failure: of kind ERROR_LACKING for an unknown table or column, and ERROR_USAGE for other bad SQL. */
struct table *sandbox_run(struct sandbox *sandbox, const struct query *query);
/* Fails for what is wrong with the query whatever tables there are. */
bool sandbox_check(struct sandbox *sandbox, const struct query *query);

/* Counts memory against the query's limit. False, with the query failed, beyond it. */
bool sandbox_hold(struct sandbox *sandbox, int64_t bytes);
/* Makes another connection, which works for this one, stop when this one would. */
void sandbox_watch(struct sandbox *sandbox, sqlite3 *db);
/* The text is not copied. */
int sql_bind(sqlite3_stmt *statement, int parameter, struct value value);
