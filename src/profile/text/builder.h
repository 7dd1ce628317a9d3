/* What turns a rank's text files into the tables of its databases. The builders are listed in source.c. */
#pragma once

#include "base/table.h"
#include "profile/reading.h"
#include "profile/text/files.h"

struct text_profile {
    struct reading *reading;
    const struct location *location;
    struct text_files files;
};

enum { MOST_TABLES_BUILT = 12 };

/* It runs at most once for a rank, when one of its tables is first wanted. Names that start with a small letter are
 * steps on the way, which only other builders see. */
struct text_builder {
    const char *tables[MOST_TABLES_BUILT];
    /* Puts the tables, with strings as text; one that the files do not hold is left out. */
    bool (*build)(struct text_profile *profile, struct error *error);
};

void text_put(struct text_profile *profile, const char *name, const struct table *table);
/* The same, unless it has no rows: a database leaves out what was not recorded. */
void text_put_filled(struct text_profile *profile, const char *name, const struct table *table);
/* Another builder's table, or NULL. That it is lacking is no failure. */
bool text_get(struct text_profile *profile, const char *name, const struct table **table, struct error *error);
/* The path of the file, or of its first slice. Without one, NULL and an error of kind ERROR_LACKING. */
const char *text_path(const struct text_profile *profile, enum text_kind kind, struct error *error);

extern const struct text_builder metadata_builder, memory_builder, counter_builder;
extern const struct text_builder communication_builder, communication_matrix_builder, step_trace_builder;
extern const struct text_builder trace_builder, kernel_builder, framework_builder, step_builder, task_builder,
    operator_builder, transfer_builder;
