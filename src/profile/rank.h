/* One open rank, which looks the same whatever form its profile has. Each column is decoded once. */
#pragma once

#include "profile/location.h"
#include "profile/source.h"

struct rank;

/* Opens no file until a table is read. Everything lives in `reading->arena`. */
struct rank *rank_open(struct reading *reading, const struct location *location);
/* The same, where the caller has opened the source. */
struct rank *rank_of_source(struct reading *reading, const struct location *location, struct source *source);

/* Columns are listed as in base/names.h: "OpName=opName:text, durationNs, deviceId?". They are integers unless a type
 * is given; as text, string ids and enum values give their strings. One marked ? is null where the table lacks it.
 * NULL on failure, which is of kind ERROR_LACKING for an absent table or column. Do not write to the cells. */
struct table *rank_read(struct rank *rank, const char *table, const char *columns, struct error *error);
/* The same in one or more batches, which are not kept, unless others expect the table too. */
bool rank_stream(struct rank *rank, const char *table, const char *columns, struct batch_sink *sink,
                 struct error *error);
/* Says that these columns will be read later, so that the first read of the table decodes them in the same scan. */
void rank_expect(struct rank *rank, const char *table, const char *columns);
/* Every table and column: see `describe` in profile/source.h. */
struct table *rank_describe(struct rank *rank, struct error *error);

/* The profiler setting that records a table, as the end of a sentence; NULL if none is known. */
const char *table_recorded_by(const char *table);
