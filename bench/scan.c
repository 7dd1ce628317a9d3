/* bench_scan DATABASE...: on one core, the time to decode three columns of CANN_API, and to only read its pages. */
#include <stdio.h>

#include "base/machine.h"
#include "base/select.h"
#include "profile/db/btree.h"
#include "profile/db/database.h"

enum { REPEATS = 7 };

static bool ignore_page(void *context, const struct btree_page *page, struct error *error)
{
    (void)context, (void)page, (void)error;
    return true;
}

/* Returns the rows, or 0 if it only reads. */
static size_t pass(struct arena *arena, const char *path, bool decodes)
{
    struct error error;
    struct reading reading = {arena, 1, machine_scratch_folder()};
    struct database *database = database_open(arena, path, &reading, &error);
    if (!database || !database_schema(database, "CANN_API", &error))
        fatal("%s", error.message);
    if (decodes) {
        const struct table *table = database_read(database, "CANN_API", "startNs, endNs, name", &error);
        if (!table || reading.counts.library_rows)
            fatal("%s", table ? "the scanner declined the table" : error.message);
        return table->row_count;
    }
    const struct table *tables = table_where(arena, database_tables(database), "name", text_is, "CANN_API");
    struct pages *pages = pages_open(arena, path, &error);
    struct leaves leaves;
    if (!pages || !btree_list_leaves(arena, pages, (uint32_t)table_ints(tables, "root")[0], &leaves, &error) ||
        !btree_visit_leaves(arena, pages, leaves, ignore_page, NULL, &error))
        fatal("%s", error.message);
    return 0;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_create();
    int64_t best_ns[2] = {INT64_MAX, INT64_MAX};
    size_t rows = 0;
    for (int repeat = 0; repeat < 2 * REPEATS; repeat++) {
        int64_t start_ns = clock_monotonic_ns();
        rows = 0;
        for (int i = 1; i < argc; i++) {
            rows += pass(arena, argv[i], repeat % 2);
            arena_reset(arena);
        }
        int64_t spent_ns = clock_monotonic_ns() - start_ns;
        best_ns[repeat % 2] = MIN_OF(best_ns[repeat % 2], spent_ns);
    }
    printf("{\"rows\": %zu, \"scan_ns\": %lld, \"read_ns\": %lld}\n", rows, (long long)best_ns[1],
           (long long)best_ns[0]);
    arena_destroy(arena);
    return 0;
}
