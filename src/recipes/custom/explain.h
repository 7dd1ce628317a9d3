/* Errors in users' SQL: the file, the line, and the names that may have been meant. All but the last return false. */
#pragma once

#include "recipes/custom/sandbox.h"

#define ONLY_SELECT "only a SELECT is allowed: a query cannot write, attach a file, set a pragma or load an extension"

/* A usage error at `place` in the query's text; with NULL, where its statement starts. */
bool explain_at(struct sandbox *sandbox, const struct query *query, const char *place, const char *message);
bool explain_parameter(struct sandbox *sandbox, const struct query *query, const char *name);
/* For the connection's last error. */
bool explain_failure(struct sandbox *sandbox, const struct query *query, bool was_preparing);
/* The table whose absence is the connection's last error, or NULL. */
const char *explain_unknown_table(const struct sandbox *sandbox);
