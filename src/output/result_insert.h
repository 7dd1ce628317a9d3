/* Streaming a result into a database. */
#pragma once

#include "output/sqlite_writer.h"
#include "recipes/result.h"

/* Replaces the result's table. With two threads or more, the next rows are fetched while these are inserted. */
bool result_insert(struct sqlite_writer *writer, const struct result *result, size_t threads, struct error *error);
