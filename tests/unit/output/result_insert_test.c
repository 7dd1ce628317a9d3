/* A long result, whose pages we lay out, must read as if libsqlite3 had inserted its rows. */
#include "output/result_insert.h"

#include "base/file.h"
#include "base/select.h"
#include "support/check.h"

enum { BATCH_ROWS = 3000 };

static const struct table *batch_of(const struct result *result, size_t index, struct arena *arena)
{
    return table_slice(arena, result->context, index * BATCH_ROWS, BATCH_ROWS);
}

static struct table *random_rows(struct arena *arena, uint64_t seed, size_t count)
{
    static const double ODD[] = {NULL_REAL, -0.0, 1, 0x1p63, -0x1p63, 0x1p53 + 2, 1e300, INFINITY, 0.1};
    static const char FILLING[40000] = "12";
    struct table *table = table_new(arena, "rows", "i, r:real, n:real, w:real, t:text");
    table->columns[2].declared = "NUMERIC";
    table->columns[3].declared = "INTEGER";
    for (size_t row = 0; row < count; row++) {
        int64_t i = (int64_t)random_next(&seed) >> random_below(&seed, 64);
        double r = row % 3 ? (double)i / 4 : ODD[random_below(&seed, COUNT_OF(ODD))];
        size_t size = random_below(&seed, row % 500 ? 90 : sizeof FILLING);
        TABLE_APPEND(table, INT(row % 11 ? i : NULL_INT), REAL(r), REAL(r), REAL(r),
                     TEXT(row % 13 ? text_new(arena, FILLING, size) : NULL));
    }
    return table;
}

static int64_t number_from(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *query;
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &query, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    int64_t number = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    return number;
}

/* Returns the file's pages. */
static int64_t write_both_ways(struct arena *arena, const char *path, const struct table *rows)
{
    struct error error;
    struct result result = {&(struct result_spec){"ours"}, (rows->row_count - 1) / BATCH_ROWS + 1, batch_of, rows};
    struct sqlite_writer *writer = sqlite_writer_open(arena, path, path, &error);
    assert_true(writer && result_insert(writer, &result, 2, &error) &&
                sqlite_writer_create(writer, "theirs", rows, &error) &&
                sqlite_writer_insert(writer, "theirs", rows, &error) && sqlite_writer_finish(writer, &error));
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_true(number_from(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
    assert_int_equal(number_from(db, "SELECT count(*) FROM ours"), rows->row_count);
    assert_int_equal(number_from(db,
                                 "SELECT count(*) FROM ours a JOIN theirs b ON a.rowid = b.rowid WHERE "
                                 "(a.i, a.r, a.n, a.w, a.t) IS (b.i, b.r, b.n, b.w, b.t) AND "
                                 "(typeof(a.r), typeof(a.n), typeof(a.w)) = (typeof(b.r), typeof(b.n), typeof(b.w))"),
                     rows->row_count);
    int64_t pages = number_from(db, "PRAGMA page_count");
    sqlite3_close(db);
    return pages;
}

static void a_file_that_is_written_again_does_not_grow(void **state)
{
    const char *path = path_join(*state, temporary_folder(*state), "a.db");
    const struct table *rows = random_rows(*state, 1, 20000);
    int64_t pages = write_both_ways(*state, path, rows);
    for (int again = 0; again < 2; again++)
        assert_in_range(write_both_ways(*state, path, rows), pages, pages + pages / 20);
}

static void rows_that_fit_in_the_first_page(void **state)
{
    struct table *rows = table_with_rows(*state, "rows", 2048);
    table_add_constant(rows, "i", INT(1));
    const char *path = path_join(*state, temporary_folder(*state), "a.db");
    struct error error;
    struct result result = result_of_table(&(struct result_spec){"ours"}, rows);
    struct sqlite_writer *writer = sqlite_writer_open(*state, path, path, &error);
    assert_true(result_insert(writer, &result, 1, &error));
    assert_int_equal(number_from(writer->db, "SELECT sum(i) FROM ours"), 2048);
    assert_int_equal(number_from(writer->db, "PRAGMA page_count"), 2);
}

static void files_of_other_kinds_and_columns_that_convert(void **state)
{
    static const char *const KINDS[] = {"page_size=4096", "page_size=16384; PRAGMA auto_vacuum=FULL",
                                        "page_size=16384; PRAGMA encoding='UTF-16le'",
                                        "page_size=16384; PRAGMA journal_mode=WAL", "page_size=16384"};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const char *path = path_join(*state, temporary_folder(*state), "a.db");
        sqlite3 *db;
        assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
        const char *sql = arena_printf(*state, "PRAGMA %s; CREATE TABLE kept (a)", KINDS[i]);
        assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(db);
        struct table *rows = random_rows(*state, i, 2500);
        table_column(rows, "t")->declared = i == COUNT_OF(KINDS) - 1 ? "INTEGER" : NULL;
        write_both_ways(*state, path, rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(a_file_that_is_written_again_does_not_grow),
                                       ARENA_TEST(rows_that_fit_in_the_first_page),
                                       ARENA_TEST(files_of_other_kinds_and_columns_that_convert)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
