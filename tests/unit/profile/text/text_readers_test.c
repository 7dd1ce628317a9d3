/* The CSV and JSON readers give back what seeded writers wrote, wherever the window's edges fall. */
#include "base/buffer.h"
#include "base/file.h"
#include "profile/text/csv.h"
#include "profile/text/csv_rows.h"
#include "profile/text/decimal.h"
#include "profile/text/find.h"
#include "profile/text/trace.h"
#include "support/check.h"

static const char *file_of(struct arena *arena, const char *bytes, size_t size)
{
    struct error error;
    const char *path = path_join(arena, temporary_folder(arena), "file");
    assert_true(file_write(path, bytes, size, &error));
    return path;
}

static void decimals_are_exact(void **state)
{
    uint64_t seed = 1;
    int64_t value;
    for (int i = 0; i < 5000; i++) {
        long long ns = (long long)(random_next(&seed) >> (2 + random_below(&seed, 62)));
        const char *forms[] = {arena_printf(*state, "%lld.%03lld", ns / 1000, ns % 1000),
                               arena_printf(*state, "%llde-3", ns),
                               arena_printf(*state, "+%lld.%03lld49", ns / 1000, ns % 1000)};
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            assert_true(decimal_parse(forms[form], strlen(forms[form]), 3, &value));
            assert_int_equal(value, ns);
        }
    }
    assert_true(decimal_parse("-0.0005", 7, 3, &value) && value == -1);
    static const char *const WRONG[] = {"", ".", "-", "1e", "1.2.3", "1x", "9223372036854775.808", "1e30"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        assert_false(decimal_parse(WRONG[i], strlen(WRONG[i]), 3, &value));
}

static void vector_search_agrees_with_the_plain_one(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 5000; i++) {
        char bytes[128] = {0};
        for (size_t at = random_below(&seed, 100); at--;)
            bytes[at] = (char)random_next(&seed);
        assert_ptr_equal(find_byte(bytes, '"', '\\', '\n'), find_byte_plainly(bytes, '"', '\\', '\n'));
    }
}

/* Each piece as it is meant, in JSON, and in quoted CSV. */
static const char *const PIECES[][3] = {{"a", "a", "a"},     {"\"", "\\\"", "\"\""},      {"\\", "\\\\", "\\"},
                                        {"\n", "\\n", "\n"}, {",]}", ",]}", ",]}"},       {"中", "\\u4E2d", "中"},
                                        {"é", "é", "é"},     {"😀", "\\ud83d\\ude00", "😀"}};

static void append_random(uint64_t seed, size_t form, struct buffer *buffer)
{
    for (size_t count = random_below(&seed, 30); count--;)
        buffer_puts(buffer, PIECES[random_below(&seed, COUNT_OF(PIECES))][form]);
}

static void assert_is_random(struct arena *arena, uint64_t seed, const char *chars, size_t size)
{
    struct buffer meant = {.arena = arena};
    append_random(seed, 0, &meant);
    assert_string_equal(arena_strndup(arena, chars, size), buffer_string(&meant));
}

static void json_survives_any_window(void **state)
{
    struct buffer file = {.arena = *state};
    for (int i = 0; i < 200; i++) {
        buffer_printf(&file, "%c {\"skip\" : [{\"a\":\"", i ? ',' : '[');
        append_random((uint64_t)i + 999, 1, &file);
        buffer_puts(&file, "\"}, null],\n\"text\":\"");
        append_random((uint64_t)i, 1, &file);
        buffer_printf(&file, "\",\"n\":%d}", i * 7919);
    }
    buffer_puts(&file, "]");
    const char *path = file_of(*state, file.bytes, file.size);
    for (size_t chunk = 1; chunk < 40; chunk++) {
        struct reading reading = {*state, 1};
        struct error error;
        struct json_stream *json = json_stream_open(&reading, path, &error);
        json->input->chunk_bytes = chunk;
        uint64_t count = 0;
        assert_true(json_enter(json, '['));
        for (struct scalar key; json_item(json); count++) {
            assert_true(json_enter(json, '{') && json_key(json, &key) && json_key(json, &key) &&
                        scalar_is(key, "text"));
            struct scalar text = json_scalar(json);
            assert_is_random(*state, count, text.chars, text.size);
            assert_true(json_key(json, &key));
            assert_int_equal(scalar_int(json_scalar(json)), count * 7919);
            assert_false(json_key(json, &key));
        }
        assert_int_equal(count, 200);
        assert_true(json_stream_finish(json, &error));
    }
}

static void csv_survives_any_window(void **state)
{
    struct buffer file = {.arena = *state};
    for (int i = 0; i < 200; i++) {
        buffer_puts(&file, "\"");
        append_random((uint64_t)i, 2, &file);
        buffer_printf(&file, "\",x\t%s", (const char *[]){"\n", "\r\n", "\r"}[i % 3]);
    }
    const char *path = file_of(*state, file.bytes, file.size);
    for (size_t chunk = 1; chunk < 40; chunk++) {
        struct reading reading = {*state, 1};
        struct error error;
        struct input *input = input_open(&reading, path, &error);
        input->chunk_bytes = chunk;
        uint64_t count = 0;
        for (struct csv_row row = {0}; csv_row_split(input, ',', &row); input->at += row.size) {
            assert_true(row.count == 2 && row.cells[1].size == 1);
            csv_cell_resolve(row.cells);
            assert_is_random(*state, count++, row.cells->chars, row.cells->size);
        }
        assert_int_equal(count, 200);
    }
}

static void csv_numbers_are_read_or_refused(void **state)
{
    static const struct csv_column COLUMNS[] = {
        {"t", "Start(us)", CSV_TIMESTAMP, true}, {"d", "Dur(us)", CSV_DURATION, true}, {0}};
    static const char *const CASES[][2] = {
        {"Start(us),Dur(us)\n1736408883704643.212\t,53.741\n2,N/A\n", "1736408883704643212,53741;2000,"},
        {"title\n\nDUR (µs);start(us)\n53,741;1\n1.892,92;2\n;\n", "1000,53741;2000,1892920"},
        {"Start(us),Dur(us)\n1,\"1,892.92\"\nStart(us),Dur(us)\n2,3\n4", "1000,1892920;2000,3000"},
        {"Start(us),Dur(us)\n1.736408883704643212E+15,1e3\n", "1736408883704643212,1000000"},
        {"Start(us),Dur(us)\n1.73641E+15,1\n", "line 2: Start(us) is \"1.73641E+15\", so a spreadsheet has rounded"},
        {"Start(us),Dur(us)\n1,\"1,892\"\n", "could be a fraction or thousands"},
        {"x,Start(us),Dur(us)\nus,,\n3,1,2\n```\n", "1000,2000"},
        {"Start(us),Dur(us)\n1,2,3\n", "line 2 has 3 cells"},
        {"Start(us),Dur(us)\n1,fast\n", "not a number"},
        {"Start(us),Other\n1,2\n", "no header with a column \"Dur(us)\""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct reading reading = {*state, 1};
        struct error error;
        const struct table *table =
            csv_read(&reading, file_of(*state, CASES[i][0], strlen(CASES[i][0])), COLUMNS, &error);
        if (table)
            assert_table(*state, table, CASES[i][1]);
        else
            assert_non_null(strstr(error.message, CASES[i][1]));
    }
}

static void a_real_that_is_not_there_is_null(void **state)
{
    static const struct csv_column COLUMNS[] = {{"a", "A", CSV_REAL, true}, {"b", "B", CSV_REAL}, {0}};
    static const char FILE_TEXT[] = "A,B\n-,-\n1.5,N/A\n";
    struct reading reading = {*state, 1};
    struct error error;
    assert_table(*state, csv_read(&reading, file_of(*state, FILE_TEXT, strlen(FILE_TEXT)), COLUMNS, &error), "1.5,");
    assert_int_equal(reading.note_count, 1);
}

static void list_event(void *seen, const struct trace_event *event)
{
    buffer_printf(seen, "%c%lld-%lld%.*s ", event->phase, (long long)event->start_ns, (long long)event->end_ns,
                  (int)event->args[0].size, event->args[0].chars);
}

#define ONE "{\"ph\":\"X\",\"ts\":\"1.001\",\"dur\":2,\"args\":{\"k\":\"a\"}}"

static const char *events_of(struct reading *reading, const char *bytes, size_t size)
{
    struct buffer seen = {.arena = reading->arena};
    struct error error;
    return trace_read(reading, file_of(reading->arena, bytes, size), (const char *[]){"k", NULL}, list_event, &seen,
                      &error)
               ? buffer_string(&seen)
               : "failed";
}

static void traces_give_every_whole_event(void **state)
{
    static const struct {
        const char *file, *events;
        size_t notes;
    } CASES[] = {
        {"[" ONE "," ONE "]", "X1001-3001a X1001-3001a ", 0},
        {"{\"x\":[1],\"traceEvents\":[" ONE "],\"y\":{}}", "X1001-3001a ", 0},
        {"[," ONE ",,][" ONE ",]", "X1001-3001a X1001-3001a ", 1},
        {"[{\"ph\":\"B\",\"ts\":1},{\"ph\":\"B\",\"ts\":2},{\"ph\":\"E\",\"ts\":3,\"args\":{\"k\":1}},{\"ph\":\"E\","
         "\"ts\":4}]",
         "X2000-30001 X1000-4000 ", 0},
        {"[" ONE ",{\"ph\" 1}," ONE "]", "failed", 0},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct reading reading = {*state, 1};
        assert_string_equal(events_of(&reading, CASES[i].file, strlen(CASES[i].file)), CASES[i].events);
        assert_int_equal(reading.note_count, CASES[i].notes);
    }
    static const char CUT[] = "[" ONE ",{\"ph\":\"X\",\"a\":null,\"b\":\"\\u4e2d\",\"c\":[true],\"ts\":1.5}";
    for (size_t size = strlen("[" ONE); size < strlen(CUT); size++) {
        struct reading reading = {*state, 1};
        assert_string_equal(events_of(&reading, CUT, size), "X1001-3001a ");
        assert_int_equal(reading.note_count, 1);
    }
}

/* A member that holds an array sends an event down the general path. */
static void both_paths_give_the_same_events(void **state)
{
    uint64_t seed = 3;
    struct buffer files[2] = {{.arena = *state}, {.arena = *state}};
    for (int i = 0; i < 3000; i++) {
        const char *space = (const char *[]){"", " ", "\n  "}[random_below(&seed, 3)];
        const char *members = arena_printf(
            *state, "\"ts\":%s\"%d.%03d\",%s\"ph\":\"X\",\"dur\":%s%d.5,\"args\":{\"s\":\"\\\"}\",%s\"k\":%d%s}}",
            space, (int)random_below(&seed, 1 << 30), i % 1000, space, space, i, space, -i, space);
        buffer_printf(&files[0], "%c{%s", i ? ',' : '[', members);
        buffer_printf(&files[1], "%c{\"x\":[],%s", i ? ',' : '[', members);
    }
    struct reading reading = {*state, 1};
    const char *quick = events_of(&reading, files[0].bytes, files[0].size);
    assert_int_equal(reading.counts.rows, 3000);
    assert_string_equal(quick, events_of(&reading, files[1].bytes, files[1].size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(decimals_are_exact),
        ARENA_TEST(a_real_that_is_not_there_is_null),
        ARENA_TEST(both_paths_give_the_same_events),
        ARENA_TEST(vector_search_agrees_with_the_plain_one),
        ARENA_TEST(json_survives_any_window),
        ARENA_TEST(csv_survives_any_window),
        ARENA_TEST(csv_numbers_are_read_or_refused),
        ARENA_TEST(traces_give_every_whole_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
