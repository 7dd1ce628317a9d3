/* Reading through libsqlite3, for what the scanner declines. The input is never written to, and gets no side files. */
#pragma once

#include <sqlite3.h>

#include "profile/db/scan.h"

/* Closed with the arena. A hot journal is rolled back on a copy in `scratch_folder`. NULL on failure. */
sqlite3 *library_open(struct arena *arena, const char *path, enum pages_obstacle obstacle, const char *scratch_folder,
                      struct error *error);
/* Adds another file to such a connection, in the same way. */
bool library_attach(struct arena *arena, sqlite3 *db, const char *name, const char *path, enum pages_obstacle obstacle,
                    const char *scratch_folder, struct error *error);
/* The text column `name`, for each table and view. */
struct table *library_list_tables(struct arena *arena, sqlite3 *db, struct error *error);
bool library_schema(struct arena *arena, sqlite3 *db, const char *table, struct schema *schema, struct error *error);
/* The same table that scan_table would give. */
struct table *library_scan(struct arena *arena, sqlite3 *db, const struct scan *scan, struct error *error);
