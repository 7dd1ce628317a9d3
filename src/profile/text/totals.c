#include "profile/text/totals.h"

#include "base/aggregate.h"
#include "profile/text/files.h"

const struct csv_column OP_STATISTIC_COLUMNS[] = {{"name", "OP Type", CSV_TEXT, true},
                                                  {"ns", "Total Time(us)", CSV_DURATION, true},
                                                  {"count", "Count", CSV_INT, true},
                                                  {"core", "Core Type", CSV_TEXT},
                                                  {0}};
const struct csv_column API_STATISTIC_COLUMNS[] = {{"name", "API Name", CSV_TEXT, true},
                                                   {"ns", "Time(us)", CSV_DURATION, true},
                                                   {"count", "Count", CSV_INT, true},
                                                   {0}};
const struct csv_column OPERATOR_DETAILS_COLUMNS[] = {
    {"name", "Name", CSV_TEXT, true}, {"ns", "Device Self Duration(us)", CSV_DURATION, true}, {0}};
static const struct csv_column LIST_COLUMNS[] = {{"name", "Name|Op Name|Kernel Name", CSV_TEXT, true},
                                                 {"ns", "Duration(us)|Task Duration(us)", CSV_DURATION, true},
                                                 {"core", "Accelerator Core|Task Type", CSV_TEXT},
                                                 {0}};

static const struct {
    enum text_kind kind;
    enum total_kind of;
    const struct csv_column *columns;
} FILES[] = {{TEXT_OP_STATISTIC, TOTAL_OF_KERNELS, OP_STATISTIC_COLUMNS},
             {TEXT_OTHER_KERNELS, TOTAL_OF_KERNELS, LIST_COLUMNS},
             {TEXT_API_STATISTIC, TOTAL_OF_CALLS, API_STATISTIC_COLUMNS},
             {TEXT_OPERATOR_DETAILS, TOTAL_OF_DEVICE, OPERATOR_DETAILS_COLUMNS}};

struct totals totals_read(struct reading *reading, const struct location *location)
{
    struct arena *arena = reading->arena;
    struct totals totals = {0};
    struct text_files files;
    struct error error;
    if (!text_files_find(arena, location, &files, &error))
        return totals;
    /* One slice of several would sum up only a part. */
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (files.of[FILES[i].kind].count != 1)
            continue;
        const char *path = files.of[FILES[i].kind].paths[0];
        struct table *rows = csv_read(reading, path, FILES[i].columns, &error);
        if (!rows) {
            reading_note(reading, "%s, so it checks nothing", error.message);
            continue;
        }
        if (!table_find(rows, "core"))
            table_add_texts(rows, "core");
        if (!table_find(rows, "count"))
            table_add_constant(rows, "count", INT(1));
        rows = table_aggregate(arena, rows, "name, core", "count=sum(count), ns=sum(ns)");
        ARENA_PUSH(arena, totals.items, totals.count, (struct total){FILES[i].of, path_name(path), rows});
    }
    return totals;
}

void totals_compare(struct reading *reading, const char *what, const char *checker, double checker_ns,
                    const char *counted, double counted_ns, double tolerance)
{
    enum { ROUNDING_NS = 1000 };
    if (fabs(checker_ns - counted_ns) > tolerance * counted_ns + ROUNDING_NS)
        reading_note(
            reading,
            "for %s, %s has %.3f ms, against %.3f ms from %s, which is what counts; are they of the same capture?",
            what, checker, checker_ns / 1e6, counted_ns / 1e6, counted);
}
