/* Writing tables into a SQLite file that nobody else can see yet, so with no journal and in one transaction. */
#pragma once

#include <sqlite3.h>

#include "base/table.h"

struct sqlite_writer {
    struct arena *arena;
    sqlite3 *db;
    const char *shown_path; /* for messages: the name that the file will have */
    const char *path;
};

/* Opens or creates the file. It is closed with the arena, if sqlite_writer_finish has not done that. */
struct sqlite_writer *sqlite_writer_open(struct arena *arena, const char *path, const char *shown_path,
                                         struct error *error);
/* Names and strings in the statements must have been through sql_quote. */
bool sqlite_writer_exec(struct sqlite_writer *writer, struct error *error, const char *format, ...) PRINTF_LIKE(3);
/* Replaces any table called `name` with an empty one that has the columns of `model`. */
bool sqlite_writer_create(struct sqlite_writer *writer, const char *name, const struct table *model,
                          struct error *error);
/* The table's columns must be those of `name`, in order. */
bool sqlite_writer_insert(struct sqlite_writer *writer, const char *name, const struct table *table,
                          struct error *error);
/* Commits and closes, so that other code may change the file; and opens it again. */
bool sqlite_writer_pause(struct sqlite_writer *writer, struct error *error);
bool sqlite_writer_resume(struct sqlite_writer *writer, struct error *error);
/* Commits, closes and syncs. */
bool sqlite_writer_finish(struct sqlite_writer *writer, struct error *error);
/* Fails with libsqlite3's last message, and the system's where that says more. */
bool sqlite_writer_error(const struct sqlite_writer *writer, struct error *error);
/* The same for any connection, without the file's name. */
bool sqlite_failure(sqlite3 *db, struct error *error);
