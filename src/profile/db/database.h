/* Any SQLite file, read-only: through the page scanner, or through libsqlite3 for what that declines.
 * Errors start with the file's name. Everything is freed with the arena. */
#pragma once

#include "profile/db/lookup.h"
#include "profile/db/scan.h"
#include "profile/reading.h"

struct database;

/* NULL on failure. `reading` must outlive the database. */
struct database *database_open(struct arena *arena, const char *path, struct reading *reading, struct error *error);
/* The text column `name`, for each table and view. */
const struct table *database_tables(const struct database *database);
/* NULL on failure, which for an absent table is of kind ERROR_LACKING. */
const struct schema *database_schema(struct database *database, const char *table, struct error *error);
/* `scan->schema` comes from database_schema. Rows are in the order of their rowids. */
struct table *database_scan(struct database *database, const struct scan *scan, struct error *error);
/* The same, by name: "start, end, text:text, depth?". A column marked ? is null where the table lacks it. */
struct table *database_read(struct database *database, const char *table, const char *columns, struct error *error);

/* Leaves `*lookup` NULL if the scanner cannot find the table's rows by `key`; then read the table whole. */
bool database_open_lookup(struct database *database, const char *table, const char *key, const char *text_column,
                          struct lookup **lookup, struct error *error);
/* After lookups: counts the reads, checks that the file did not change, and names it in the error unless `ok`. */
bool database_end_reading(struct database *database, const char *table, bool ok, struct error *error);
