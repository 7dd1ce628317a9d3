/* What the page writer writes, libsqlite3 must find sound, and read back the same. */
#include "output/pages/writer.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/file.h"
#include "support/check.h"

static const enum page_column COLUMNS[] = {PAGE_INT, PAGE_ROWID, PAGE_NUMERIC, PAGE_TEXT};
static const char DEFINITION[] = "CREATE TABLE t (a INTEGER, b INTEGER PRIMARY KEY, c NUMERIC, d TEXT)";

/* Integers of every width; texts around the sizes at which they overflow a page. */
static void make_row(struct arena *arena, uint64_t *seed, size_t longest_text, union cell row[4])
{
    row[0].i = random_below(seed, 20) ? (int64_t)random_next(seed) >> random_below(seed, 64) : NULL_INT;
    row[1].i += 1 + (int64_t)(random_next(seed) >> (30 + random_below(seed, 34)));
    row[2].r = random_below(seed, 20) ? (double)(row[0].i % 4000) / 4 : NULL_REAL;
    size_t size = random_below(seed, 2) && longest_text > 16400 ? 16310 + random_below(seed, 60)
                                                                : random_below(seed, longest_text);
    char *chars = arena_alloc(arena, size, 1);
    for (size_t i = 0; i < size; i++)
        chars[i] = (char)('a' + (i + size) % 23);
    row[3].t = size % 17 == 1 ? NULL : text_new(arena, chars, size);
}

static void check_row(sqlite3_stmt *rows, const union cell row[4])
{
    assert_int_equal(sqlite3_step(rows), SQLITE_ROW);
    assert_true(row[0].i == (sqlite3_column_type(rows, 0) == SQLITE_NULL ? NULL_INT : sqlite3_column_int64(rows, 0)));
    assert_true(row[1].i == sqlite3_column_int64(rows, 1));
    assert_int_equal(sqlite3_column_type(rows, 2), isnan(row[2].r)               ? SQLITE_NULL
                                                   : row[2].r == floor(row[2].r) ? SQLITE_INTEGER
                                                                                 : SQLITE_FLOAT);
    assert_true(isnan(row[2].r) || row[2].r == sqlite3_column_double(rows, 2));
    assert_int_equal(sqlite3_column_type(rows, 3), row[3].t ? SQLITE_TEXT : SQLITE_NULL);
    if (row[3].t)
        assert_string_equal(sqlite3_column_text(rows, 3), row[3].t->chars);
}

/* The table must hold just the rows that make_row gives from `seed`, after the rowid -1. */
static void check_rows(struct arena *arena, sqlite3 *db, uint64_t seed, size_t row_count, size_t longest_text)
{
    sqlite3_stmt *rows;
    assert_int_equal(sqlite3_prepare_v2(db, "SELECT * FROM t ORDER BY b", -1, &rows, NULL), SQLITE_OK);
    union cell row[4] = {[1].i = -1};
    for (size_t i = 0; i < row_count; i++) {
        make_row(arena, &seed, longest_text, row);
        check_row(rows, row);
    }
    assert_int_equal(sqlite3_step(rows), SQLITE_DONE);
    sqlite3_finalize(rows);
}

static void round_trip(struct arena *arena, size_t row_count, size_t longest_text)
{
    const char *path = path_join(arena, temporary_folder(arena), "a.db");
    struct error error;
    struct page_writer *writer = page_writer_open(arena, path, &error);
    page_writer_begin(writer, "empty", "CREATE TABLE empty (a)", COLUMNS, 1);
    assert_false(page_writer_end(writer));
    page_writer_begin(writer, "t", DEFINITION, COLUMNS, 4);
    union cell row[4] = {[1].i = -1};
    uint64_t seed = row_count;
    for (size_t i = 0; i < row_count; i++) {
        make_row(arena, &seed, longest_text, row);
        page_writer_add(writer, row);
    }
    assert_true(page_writer_end(writer) && page_writer_finish(writer, &error));

    sqlite3 *db;
    sqlite3_stmt *check;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "CREATE TABLE empty (a); CREATE INDEX i ON t (a)", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, "PRAGMA integrity_check", -1, &check, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(check), SQLITE_ROW);
    assert_string_equal(sqlite3_column_text(check, 0), "ok");
    sqlite3_finalize(check);
    check_rows(arena, db, row_count, row_count, longest_text);
    sqlite3_close(db);
}

static void trees_of_one_two_and_three_levels(void **state)
{
    round_trip(*state, 1, 10);
    round_trip(*state, 5000, 10);
    round_trip(*state, 2500, 16000);
}

static void texts_that_overflow_their_pages(void **state)
{
    round_trip(*state, 300, 70000);
}

/* The table's root is page 2, and the rest of it follows a hole of `page_count` pages. */
static void trip_after_a_hole(struct arena *arena, uint32_t page_count)
{
    enum { SEED = 1, ROW_COUNT = 12, LONGEST_TEXT = 70000, AT_PAGE_COUNT = 28 };
    const char *path = path_join(arena, temporary_folder(arena), "a.db");
    struct error error;
    struct page_writer *writer = page_writer_open(arena, path, &error);
    page_writer_begin(writer, "t", DEFINITION, COLUMNS, 4);
    union cell row[4] = {0};
    page_writer_add(writer, row);
    assert_true(page_writer_end(writer) && page_writer_finish(writer, &error));

    struct page_file file = page_file_of(arena, open(path, O_WRONLY | O_CLOEXEC), page_count);
    struct table_tree *tree = ARENA_NEW(arena, struct table_tree);
    table_tree_start(tree, arena, &file, COLUMNS, 4, 0);
    uint64_t seed = SEED;
    row[1].i = -1;
    for (size_t i = 0; i < ROW_COUNT; i++) {
        make_row(arena, &seed, LONGEST_TEXT, row);
        table_tree_add(tree, row);
    }
    table_tree_end(tree);
    page_file_flush(&file);
    assert_true((uint64_t)file.page_count * PAGE_BYTES > (1 << 30));
    uint8_t count[4];
    put_big_endian(count, file.page_count, sizeof count);
    assert_true(fd_write_at(file.fd, tree->page.bytes, PAGE_BYTES, PAGE_BYTES) &&
                fd_write_at(file.fd, count, sizeof count, AT_PAGE_COUNT) && !close(file.fd));

    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    check_rows(arena, db, SEED, ROW_COUNT, LONGEST_TEXT);
    sqlite3_close(db);
}

/* libsqlite3 refuses to read the page at 1 GiB, whether a leaf or a part of a long row would fall on it. */
static void the_page_of_the_locks_is_passed_over(void **state)
{
    for (uint32_t before = 0; before < 12; before++)
        trip_after_a_hole(*state, (1 << 30) / PAGE_BYTES - before);
}

/* integrity_check finds each row in the index, and counts the index's entries. */
static void indexed_trip(struct arena *arena, size_t row_count, size_t key_count)
{
    static const enum page_column NUMBERS[] = {PAGE_INT, PAGE_NUMERIC, PAGE_INT};
    const char *path = path_join(arena, temporary_folder(arena), "a.db");
    struct error error;
    struct page_writer *writer = page_writer_open(arena, path, &error);
    page_writer_begin(writer, "t", "CREATE TABLE t (a INTEGER, b NUMERIC, c INTEGER)", NUMBERS, 3);
    page_writer_index(writer, "i", key_count == 1 ? "CREATE INDEX i ON t (c)" : "CREATE INDEX i ON t (c, a)",
                      (size_t[]){2, 0}, key_count);
    uint64_t seed = row_count;
    int64_t sum = 0;
    for (size_t i = 0; i < row_count; i++) {
        int64_t a = (int64_t)(random_next(&seed) | 1) >> random_below(&seed, 8);
        int64_t c = (int64_t)(random_next(&seed) | 1) >> random_below(&seed, 64);
        page_writer_add(writer, (union cell[]){{.i = a}, {.r = (double)(i % 8) / 4}, {.i = c}});
        sum += a % 1000 + (int64_t)(i % 8) + c % 1000;
    }
    assert_true(page_writer_end(writer) && page_writer_finish(writer, &error));
    sqlite3 *db;
    sqlite3_stmt *check;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(
        sqlite3_prepare_v2(db,
                           "SELECT (SELECT * FROM pragma_integrity_check), (SELECT count(*) FROM t INDEXED "
                           "BY i WHERE c NOTNULL), sum(a % 1000 + b * 4 + c % 1000) FROM t",
                           -1, &check, NULL),
        SQLITE_OK);
    assert_int_equal(sqlite3_step(check), SQLITE_ROW);
    assert_string_equal(sqlite3_column_text(check, 0), "ok");
    assert_int_equal(sqlite3_column_int64(check, 1), row_count);
    assert_int_equal(sqlite3_column_int64(check, 2), sum);
    sqlite3_finalize(check);
    sqlite3_close(db);
}

/* A leaf holds 654 of the entries with two keys, and two levels about 344,000. */
static void indexes_of_one_two_and_three_levels(void **state)
{
    for (size_t row_count = 650; row_count < 660; row_count++)
        indexed_trip(*state, row_count, 2);
    indexed_trip(*state, 1, 1);
    indexed_trip(*state, 5000, 1);
    indexed_trip(*state, 380000, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(trees_of_one_two_and_three_levels), ARENA_TEST(texts_that_overflow_their_pages),
        ARENA_TEST(the_page_of_the_locks_is_passed_over), ARENA_TEST(indexes_of_one_two_and_three_levels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
