/* The run's record in cluster_analysis.db: which run made each result, and what became of every rank.
 * docs/formats.md describes the tables. */
#pragma once

#include "output/outcome.h"
#include "output/sqlite_writer.h"

enum { RECORD_FORMAT = 1 };

/* Creates the record's tables where they are missing, and adds this run's rows. Fails on a record of a later format. */
bool record_add_run(struct sqlite_writer *writer, const struct outcome *outcome, int64_t *run_id, struct error *error);
/* Forgets what earlier runs of the mode made of one `kind` ("table" or "file"), and lists it in the column `name`. */
struct table *record_forget(struct sqlite_writer *writer, const char *mode, const char *kind, struct error *error);
bool record_add_result(struct sqlite_writer *writer, int64_t run_id, const char *mode, const char *kind,
                       const char *name, struct error *error);
/* Drops the earlier runs of which no result is left. */
bool record_prune(struct sqlite_writer *writer, int64_t run_id, struct error *error);
