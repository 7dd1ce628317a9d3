/* The files that sum up a time which the events have too. Such a file is never added to them: it checks them. */
#pragma once

#include "profile/location.h"
#include "profile/text/csv.h"

enum total_kind { TOTAL_OF_KERNELS, TOTAL_OF_CALLS, TOTAL_OF_DEVICE, TOTAL_KINDS };

struct total {
    enum total_kind of;
    const char *file;
    const struct table *rows; /* name, core, count and ns */
};

struct totals {
    struct total *items;
    size_t count;
};

extern const struct csv_column OP_STATISTIC_COLUMNS[], API_STATISTIC_COLUMNS[], OPERATOR_DETAILS_COLUMNS[];

/* Of a text rank. A file that cannot be read is left out, with a note. */
struct totals totals_read(struct reading *reading, const struct location *location);
/* A note if the two differ by more than `tolerance` of the time that counts. Either may be NaN. */
void totals_compare(struct reading *reading, const char *what, const char *checker, double checker_ns,
                    const char *counted, double counted_ns, double tolerance);
