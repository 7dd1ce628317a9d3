/* The page scanner against libsqlite3, on seeded random databases. */
#include "support/check.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/select.h"
#include "profile/db/database.h"
#include "profile/db/library.h"
#include "profile/db/source.h"

static void execute(sqlite3 *db, const char *sql)
{
    if (sqlite3_exec(db, sql, NULL, NULL, NULL))
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
}

static const char *database_from(struct arena *arena, const char *sql)
{
    const char *path = path_join(arena, temporary_folder(arena), "a ?#%.db");
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    execute(db, "PRAGMA synchronous=OFF");
    execute(db, sql);
    sqlite3_close(db);
    return path;
}

/* Every serial type. `variety` limits the kinds, so that some tables repeat their headers as real ones do. */
static void bind_random(sqlite3_stmt *insert, int parameter, uint64_t *seed, uint64_t variety, size_t page_size)
{
    static char filler[3 * 65536];
    int64_t number = (int64_t)random_next(seed) >> 8 * random_below(seed, 8);
    size_t size = random_below(seed, random_below(seed, 30) ? 70 : 3 * page_size);
    switch (random_below(seed, variety)) {
    case 0:
        sqlite3_bind_int64(insert, parameter, variety == 1 ? number >> 48 : number);
        break;
    case 1:
        sqlite3_bind_int64(insert, parameter, number & 1);
        break;
    case 2:
        sqlite3_bind_null(insert, parameter);
        break;
    case 3:
        sqlite3_bind_double(insert, parameter, (double)(number >> 20) + 0.25);
        break;
    case 4:
        sqlite3_bind_text(insert, parameter, sqlite3_mprintf("%lld", (long long)number), -1, sqlite3_free);
        break;
    default:
        for (size_t i = 0; i < size; i++)
            filler[i] = (char)('a' + ((size_t)number + i) % 26);
        if (number & 1)
            sqlite3_bind_text(insert, parameter, filler, (int)size, SQLITE_TRANSIENT);
        else
            sqlite3_bind_blob(insert, parameter, filler, (int)size, SQLITE_TRANSIENT);
    }
}

static const char *random_database(struct arena *arena, uint64_t seed, size_t most_rows)
{
    static const char *const TYPES[] = {"", "INTEGER", "TEXT", "NUMERIC(10, 2)", "BLOB", "INT"};
    size_t page_size = (size_t)512 << seed % 8, width = 1 + random_below(&seed, random_below(&seed, 5) ? 8 : 30);
    size_t alias = random_below(&seed, 2 * width), variety = 1 + random_below(&seed, 6),
           shift = random_below(&seed, 64);
    struct buffer create = {.arena = arena}, values = {.arena = arena};
    for (size_t c = 0; c < width; c++) {
        buffer_printf(&create, "%sc%zu %s", c ? ", " : "", c,
                      c == alias ? "INTEGER PRIMARY KEY" : TYPES[random_below(&seed, COUNT_OF(TYPES))]);
        buffer_puts(&values, c ? ",?" : "?");
    }
    const char *path = database_from(arena, "");
    sqlite3 *db;
    sqlite3_stmt *insert;
    sqlite3_open(path, &db);
    sqlite3_file_control(db, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){(int)random_below(&seed, 2) * 24});
    execute(db, arena_printf(arena,
                             "PRAGMA synchronous=OFF; PRAGMA page_size=%zu; PRAGMA auto_vacuum=%d; BEGIN; CREATE TABLE "
                             "t (%s); CREATE INDEX i ON t (c0)",
                             page_size, (int)random_below(&seed, 3), buffer_string(&create)));
    sqlite3_prepare_v2(db, arena_printf(arena, "INSERT OR IGNORE INTO t VALUES (%s)", buffer_string(&values)), -1,
                       &insert, NULL);
    for (size_t rows = random_below(&seed, most_rows); rows; rows--) {
        for (size_t c = 0; c < width; c++) {
            if (c == alias)
                sqlite3_bind_int64(insert, (int)c + 1, (int64_t)(random_next(&seed) >> shift));
            else
                bind_random(insert, (int)c + 1, &seed, variety, page_size);
        }
        assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    execute(db, "DELETE FROM t WHERE rowid % 7 = 0 OR rowid % 1000 < 200; ALTER TABLE t ADD COLUMN added; "
                "UPDATE t SET added = 5 WHERE rowid % 11 = 0; COMMIT");
    sqlite3_close(db);
    return path;
}

static struct scan random_scan(struct arena *arena, uint64_t *seed, const struct schema *schema)
{
    size_t count = random_below(seed, 8);
    struct scan_field *fields = ARENA_ZEROS(arena, struct scan_field, count);
    for (size_t f = 0; f < count; f++) {
        enum column_type type = random_below(seed, 2) ? COLUMN_INT : (enum column_type)random_below(seed, 4);
        fields[f] = (struct scan_field){arena_printf(arena, "f%zu", f),    type,
                                        random_below(seed, schema->count), type == COLUMN_INT && !random_below(seed, 4),
                                        random_below(seed, schema->count), f % 2};
    }
    return (struct scan){"t", schema, fields, count};
}

static void compare_with_library(struct arena *arena, const char *path, uint64_t seed, size_t threads)
{
    struct error error;
    struct reading reading = {arena, threads, "/nonexistent"};
    struct database *database = database_open(arena, path, &reading, &error);
    assert_non_null(database);
    sqlite3 *db = library_open(arena, path, OBSTACLE_NONE, NULL, &error);
    for (int i = 0; i < 3; i++) {
        struct scan scan = random_scan(arena, &seed, database_schema(database, "T", &error));
        const struct table *ours = database_scan(database, &scan, &error);
        if (!ours)
            fail_msg("%s", error.message);
        assert_tables_equal(ours, library_scan(arena, db, &scan, &error));
    }
    assert_int_equal(reading.counts.library_rows, 0);
}

static void random_tables_read_as_through_the_library(void **state)
{
    for (uint64_t seed = 0; seed < 160; seed++, arena_reset(*state))
        compare_with_library(*state, random_database(*state, seed, seed % 5 ? 400 : 3000), seed, 1);
}

/* Rows that were only appended lie snugly. Texts differ in one byte; columns stay in place, move, or turn null late. */
static const char *appended_database(struct arena *arena, size_t row_count)
{
    return database_from(
        arena,
        arena_printf(arena,
                     "PRAGMA page_size=512; CREATE TABLE t (a, b INTEGER PRIMARY KEY, c, d, e NUMERIC, f);"
                     "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %zu) "
                     "INSERT INTO t SELECT 1767225600000000000 + i * 977, i + i / 150, nullif(i + 300, 700), "
                     "i * 7919 %% 400 - 3, i %% 5 / 2.0, "
                     "substr('abcdefghijklmnopq', 1, i / 40 %% 18) || (i %% 3) || substr('stuvwxyz0', 1, i %% 10) "
                     "FROM n",
                     row_count));
}

static void appended_tables_read_as_through_the_library(void **state)
{
    const char *path = appended_database(*state, 17000);
    for (uint64_t seed = 0; seed < 6; seed++)
        compare_with_library(*state, path, seed, 1 + seed % 2);
}

struct gatherer {
    struct batch_sink sink;
    struct arena *arena;
    struct table_list batches;
    size_t most_batches;
};

static bool gather(struct batch_sink *sink, struct table *batch, struct error *error)
{
    struct gatherer *self = (struct gatherer *)sink;
    ARENA_PUSH(self->arena, self->batches.items, self->batches.count, table_copy(self->arena, batch));
    return self->batches.count < self->most_batches || error_set(error, "enough");
}

static void batches_from_several_threads_come_in_order(void **state)
{
    struct error error;
    struct reading reading = {*state, 3, "/nonexistent"};
    struct database *database = database_open(*state, appended_database(*state, 25000), &reading, &error);
    const struct scan_field fields[] = {{"b", COLUMN_INT, 1}, {"f", COLUMN_TEXT, 5}};
    struct gatherer gatherer = {{gather}, *state, .most_batches = SIZE_MAX};
    struct scan scan = {"t", database_schema(database, "t", &error), fields, 2, &gatherer.sink};
    assert_true(gather(&gatherer.sink, database_scan(database, &scan, &error), &error));
    assert_true(gatherer.batches.count > 6);
    assert_tables_equal(table_concat(*state, gatherer.batches.items, gatherer.batches.count),
                        database_read(database, "t", "b, f:text", &error));
    gatherer = (struct gatherer){{gather}, *state, .most_batches = 2};
    assert_null(database_scan(database, &scan, &error));
    assert_int_equal(gatherer.batches.count, 2);
    assert_non_null(strstr(error.message, "enough"));
}

static bool library_finds_it_sound(sqlite3 *db)
{
    sqlite3_stmt *check = NULL;
    bool is_sound = !sqlite3_prepare_v2(db, "PRAGMA integrity_check", -1, &check, NULL) &&
                    sqlite3_step(check) == SQLITE_ROW && !strcmp((const char *)sqlite3_column_text(check, 0), "ok");
    sqlite3_finalize(check);
    return is_sound;
}

/* Each byte of a leaf whose layouts are all known, so that the decoder's own walk is the check. */
static void no_change_to_a_snug_page_passes_that_the_library_refuses(void **state)
{
    enum { LEAF_AT = 512 * 20 };
    const char *path =
        database_from(*state, "PRAGMA page_size=512; CREATE TABLE t (a, b);"
                              "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 900) "
                              "INSERT INTO t SELECT 100000 + i, i * 7919 % 400 FROM n");
    int fd = open(path, O_RDWR);
    uint8_t leaf[512];
    assert_int_equal(pread(fd, leaf, sizeof leaf, LEAF_AT), sizeof leaf);
    assert_int_equal(leaf[0], 13);
    size_t refused = 0;
    for (size_t i = 0; i < 3 * sizeof leaf; i++) {
        size_t at = i / 3;
        uint8_t changed = (uint8_t[]){leaf[at] + 1, leaf[at] - 1, leaf[at] ^ 0x80}[i % 3];
        assert_int_equal(pwrite(fd, &changed, 1, (off_t)(LEAF_AT + at)), 1);
        struct arena *arena = arena_create();
        struct error error;
        struct reading reading = {arena, 1, "/nonexistent"};
        struct database *database = database_open(arena, path, &reading, &error);
        const struct scan_field fields[] = {{"a", COLUMN_INT, 0}, {"b", COLUMN_INT, 1}};
        struct scan scan = {"t", database_schema(database, "t", &error), fields, 2};
        const struct table *ours = database_scan(database, &scan, &error);
        if (ours) {
            sqlite3 *db = library_open(arena, path, OBSTACLE_NONE, NULL, &error);
            assert_true(library_finds_it_sound(db));
            assert_tables_equal(ours, library_scan(arena, db, &scan, &error));
        }
        refused += !ours;
        arena_destroy(arena);
        assert_int_equal(pwrite(fd, leaf + at, 1, (off_t)(LEAF_AT + at)), 1);
    }
    close(fd);
    assert_in_range(refused, 600, 1200);
}

static void a_deep_table_splits_across_threads(void **state)
{
    const char *path =
        database_from(*state, "PRAGMA page_size=512; CREATE TABLE t (a INTEGER PRIMARY KEY, b, c);"
                              "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 50000) "
                              "INSERT INTO t SELECT i * i * i, i * 7919 % 70000, 'x' || (i % 9) FROM n");
    for (uint64_t seed = 0; seed < 2; seed++)
        compare_with_library(*state, path, seed, 3);
}

static void ids_resolve_as_a_join_does(void **state)
{
    static const char *const KEYS[] = {"INTEGER PRIMARY KEY", "INTEGER"};
    for (uint64_t seed = 0; seed < 16; seed++, arena_reset(*state)) {
        const char *path = database_from(
            *state,
            arena_printf(
                *state,
                "PRAGMA page_size=%d; CREATE TABLE STRING_IDS (id %s, value TEXT); CREATE TABLE t (name INTEGER);"
                "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT %d) INSERT INTO STRING_IDS "
                "SELECT i - 5 + (i / 700 << 28), nullif(printf('%%*d', i * i %% 61 * (1 + 40 * (i %% 97 = 0)), i), "
                "'1') FROM n WHERE i %% %d;"
                "INSERT INTO t SELECT nullif(id + id %% 3 - 1, 7) FROM STRING_IDS, (SELECT 1 UNION SELECT 2) ORDER BY "
                "id * 7919 %% 1009;"
                "CREATE VIEW joined AS SELECT value FROM t LEFT JOIN STRING_IDS ON id = name ORDER BY t.rowid",
                512 << seed % 4, KEYS[seed % 5 == 4], (int)(seed * seed * 12), seed % 2 ? 11 : 9999));
        struct error error;
        struct reading reading = {*state, 1, "/nonexistent"};
        struct source *source = database_source_open(&reading, path, &error);
        struct field name = {"name", COLUMN_TEXT, "x"}, value = {"value", COLUMN_TEXT, "x"};
        assert_tables_equal(source->read(source, "t", &name, 1, &error),
                            source->read(source, "joined", &value, 1, &error));
    }
}

static void assert_reads(struct arena *arena, const char *sql, const char *expected, bool through_library)
{
    struct error error;
    struct reading reading = {arena, 1, "/nonexistent"};
    struct database *database = database_open(arena, database_from(arena, sql), &reading, &error);
    const struct table *table = database ? database_read(database, "t", "a, b:text, absent?", &error) : NULL;
    if (!table)
        fail_msg("%s: %s", sql, error.message);
    assert_table(arena, table, expected);
    assert_int_equal(reading.counts.library_rows > 0, through_library);
}

static void odd_schemas_are_understood_or_left_to_the_library(void **state)
{
    static const struct {
        const char *columns;
        bool through_library;
    } CASES[] = {
        {"(\"a\" integer primary key autoincrement, [b] VARCHAR(1, 2) /* ), */ CHECK (b != ')'), UNIQUE (a, b))",
         false},
        {"('x,''y' DEFAULT (1 + 2), `a` INT PRIMARY KEY, -- c,\n B)", false},
        {"(a INTEGER CONSTRAINT k PRIMARY KEY ASC NOT NULL, b)", false},
        {"(a INTEGER PRIMARY KEY DESC, b)", true},
        {"(a \"INTEGER\" PRIMARY KEY, b)", true},
        {"(a INTEGER, b, PRIMARY KEY (a))", true},
        {"(b, a PRIMARY KEY) WITHOUT ROWID", true},
        {"(g AS (a + 1), a, b)", true},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_reads(*state,
                     arena_printf(*state, "CREATE TABLE t %s; INSERT INTO t (a, b) VALUES (7, '卡')", CASES[i].columns),
                     "7,卡,", CASES[i].through_library);
    assert_reads(*state, "CREATE TABLE t (a); INSERT INTO t VALUES (7); ALTER TABLE t ADD b DEFAULT 'd'", "7,d,", true);
    assert_reads(*state, "CREATE TABLE t (a, b DOUBLE); INSERT INTO t VALUES (7, 2)", "7,2.0,", true);
    assert_reads(*state, "CREATE TABLE t (a, b FLOATING POINT); INSERT INTO t VALUES (7, 2)", "7,2,", false);
    assert_reads(*state, "PRAGMA encoding='UTF-16be'; CREATE TABLE t (a, b); INSERT INTO t VALUES (7, '卡')", "7,卡,",
                 true);
    assert_reads(*state, "CREATE VIEW t AS SELECT 7 AS a, 'v' AS b", "7,v,", true);
}

static void overwrite(const char *path, long at, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "r+");
    assert_int_equal(fseek(file, at, SEEK_SET), 0);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

/* A copy of the file and of one side file, made in the middle of `change`. Its header then names `mode`. */
static void assert_side_file_counts(struct arena *arena, const char *change, const char *side, const char *mode,
                                    int64_t expected)
{
    const char *live =
        database_from(arena, "CREATE TABLE t (a, b); WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 "
                             "FROM n LIMIT 5000) INSERT INTO t SELECT 1, zeroblob(100) FROM n");
    const char *copy = path_join(arena, temporary_folder(arena), "copy.db"),
               *side_copy = arena_printf(arena, "%s-%s", copy, side);
    struct error error;
    sqlite3 *db;
    sqlite3_open(live, &db);
    execute(db, change);
    assert_true(file_copy(live, copy, &error) &&
                file_copy(arena_printf(arena, "%s-%s", live, side), side_copy, &error));
    sqlite3_close(db);
    overwrite(copy, 18, mode, 2);

    struct reading reading = {arena, 1, temporary_folder(arena)};
    struct database *database = database_open(arena, copy, &reading, &error);
    assert_non_null(database);
    const struct table *table = database_read(database, "t", "a", &error);
    assert_int_equal(table->row_count, 5000);
    for (size_t row = 0; row < table->row_count; row++)
        assert_int_equal(table->columns[0].ints[row], expected);
    assert_true(path_exists(side_copy) && !path_exists(arena_printf(arena, "%s-shm", copy)));
}

static void side_files_count_whichever_mode_the_header_names(void **state)
{
    static const char *const MODES[] = {"\1\1", "\2\2"};
    for (size_t i = 0; i < COUNT_OF(MODES); i++) {
        assert_side_file_counts(*state, "PRAGMA cache_size=2; BEGIN; UPDATE t SET a = 2", "journal", MODES[i], 1);
        assert_side_file_counts(*state, "PRAGMA journal_mode=WAL; UPDATE t SET a = 2", "wal", MODES[i], 2);
    }
}

static void assert_refused(struct arena *arena, const char *path, const char *said)
{
    struct error error;
    struct reading reading = {arena, 1, "/nonexistent"};
    assert_null(database_read(database_open(arena, path, &reading, &error), "t", "a:text", &error));
    assert_non_null(strstr(error.message, said));
}

/* In both, page 2 is the table's root. */
static void chains_with_loops_and_empty_interior_pages_are_refused(void **state)
{
    const char *path =
        database_from(*state, "PRAGMA page_size=512; CREATE TABLE t (a); INSERT INTO t VALUES (zeroblob(2000))");
    overwrite(path, 1024, "\0\0\0\3", 4);
    assert_refused(*state, path, "goes on past its end");
    path = database_from(
        *state, "PRAGMA page_size=512; CREATE TABLE t (a); INSERT INTO t VALUES (zeroblob(400)), (zeroblob(400))");
    overwrite(path, 512, "\5\0\0\0\0\2\0\0", 8);
    assert_refused(*state, path, "page 2 is damaged: it is empty");
}

static void a_file_that_shrinks_is_an_error(void **state)
{
    const char *path = random_database(*state, 0, 3000);
    struct error error;
    struct reading reading = {*state, 1, "/nonexistent"};
    struct database *database = database_open(*state, path, &reading, &error);
    assert_int_equal(truncate(path, 1024), 0);
    assert_null(database_read(database, "t", "c0", &error));
    assert_non_null(strstr(error.message, "changed while it was read"));
}

/* Whatever the scanner accepts of a damaged file, the library reads the same. */
static void damage_gives_an_error_or_the_librarys_rows(void **state)
{
    size_t refused = 0, size;
    struct error error;
    for (uint64_t round = 0; round < 24; round++, arena_reset(*state)) {
        const char *path = random_database(*state, 8 * round, 300);
        const char *sound = file_read(*state, path, SIZE_MAX, &size, &error);
        for (uint64_t seed = round, i = 0; i < 60; i++) {
            struct arena *arena = arena_create();
            char *bytes = arena_copy(arena, sound, size, 1);
            for (int hit = 0; hit < 3; hit++)
                bytes[512 * (1 + random_below(&seed, size / 512 - 1)) + random_below(&seed, i % 2 ? 512 : 24)] =
                    (char)random_next(&seed);
            overwrite(path, 0, bytes, size);
            struct reading reading = {arena, 1, "/nonexistent"};
            struct database *database = database_open(arena, path, &reading, &error);
            const struct schema *schema = database ? database_schema(database, "t", &error) : NULL;
            struct scan scan = schema ? random_scan(arena, &seed, schema) : (struct scan){0};
            const struct table *ours = schema ? database_scan(database, &scan, &error) : NULL;
            sqlite3 *db = ours && scan.field_count ? library_open(arena, path, OBSTACLE_NONE, NULL, &error) : NULL;
            if (db) {
                execute(db, "PRAGMA cell_size_check=OFF");
                const struct table *theirs = library_scan(arena, db, &scan, &error);
                if (!theirs)
                    fail_msg("only the library noticed: %s", error.message);
                assert_tables_equal(ours, theirs);
            }
            refused += !ours;
            arena_destroy(arena);
        }
    }
    assert_true(refused > 200);
}

static void timestamps_in_text_keep_every_digit(void **state)
{
    const char *path = database_from(
        *state, "CREATE TABLE t (ns TEXT); INSERT INTO t VALUES ('1767225699999999998'), ('1767225699999999999'), "
                "('1767225700000000000'), ('1767225700000000x01'), ('176722570000000001/'), ('17672257:0000000001'), "
                "('x767225700000000001'), ('x767225700000000001'), ('0000000012345678901'), ('9223372036854775807'), "
                "('1767225700123456789')");
    struct error error;
    struct database *database = database_open(*state, path, &(struct reading){*state, 1}, &error);
    assert_table(*state, database_read(database, "t", "ns", &error),
                 "1767225699999999998;1767225699999999999;1767225700000000000;;;;;;12345678901;9223372036854775807;"
                 "1767225700123456789");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(random_tables_read_as_through_the_library),
        ARENA_TEST(timestamps_in_text_keep_every_digit),
        ARENA_TEST(ids_resolve_as_a_join_does),
        ARENA_TEST(appended_tables_read_as_through_the_library),
        ARENA_TEST(batches_from_several_threads_come_in_order),
        ARENA_TEST(no_change_to_a_snug_page_passes_that_the_library_refuses),
        ARENA_TEST(a_deep_table_splits_across_threads),
        ARENA_TEST(odd_schemas_are_understood_or_left_to_the_library),
        ARENA_TEST(side_files_count_whichever_mode_the_header_names),
        ARENA_TEST(chains_with_loops_and_empty_interior_pages_are_refused),
        ARENA_TEST(a_file_that_shrinks_is_an_error),
        ARENA_TEST(damage_gives_an_error_or_the_librarys_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
