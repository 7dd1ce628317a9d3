/* Random operators are written as JSON by jansson, and must come back as the rows that they were made from. */
#include <jansson.h>
#include <stdlib.h>

#include "profile/text/source.h"
#include "support/check.h"

#define TIMES "step:text, type:text, hccl_op_name:text, group_name:text, wait_time:real"
#define BANDS "hccl_op_name:text, transport_type:text, transit_size:real, package_size:real, count"
#define LINKS "hccl_op_name:text, src_rank, dst_rank, transport_type:text, transit_time:real"

struct made {
    uint64_t seed;
    struct table *times, *bands, *links;
};

static double random_figure(struct made *made)
{
    static const double SCALES[] = {1, 1e3, 7e9, 1e-12};
    return (double)(1 + random_below(&made->seed, 1000000)) / SCALES[random_below(&made->seed, COUNT_OF(SCALES))];
}

static json_t *make_entry(struct made *made, const struct text *name, double wait)
{
    static const char *const TRANSPORTS[] = {"RDMA", "HCCS", "SDMA"};
    json_t *transports = json_object();
    for (size_t i = 0; i < COUNT_OF(TRANSPORTS); i++) {
        struct value transport = TEXT(text_of(made->bands->arena, TRANSPORTS[i]));
        double size = random_below(&made->seed, 2) ? random_figure(made) : 0;
        int count = size > 0 ? (int)random_below(&made->seed, 3) : 0;
        json_t *packets = json_object();
        for (int packet = 1; packet <= count; packet++) {
            json_object_set_new(packets, packet == 1 ? "0.5" : "1.0", json_pack("[if]", packet + 4, 1.0));
            TABLE_APPEND(made->bands, TEXT(name), transport, REAL(size), REAL(packet / 2.0), INT(packet + 4));
        }
        if (size > 0 && !count)
            TABLE_APPEND(made->bands, TEXT(name), transport, REAL(size), REAL(0), INT(0));
        json_object_set_new(transports, TRANSPORTS[i],
                            i % 2 ? json_pack("{sosf}", "Size Distribution", packets, "Transit Size(MB)", size)
                                  : json_pack("{sfso}", "Transit Size(MB)", size, "Size Distribution", packets));
    }
    return json_pack("{s{sfsf}so}", "Communication Time Info", "Wait Time(ms)", wait, "Wait Time Ratio",
                     random_figure(made), "Communication Bandwidth Info", transports);
}

static json_t *make_links(struct made *made, const struct text *name)
{
    struct arena *arena = made->links->arena;
    json_t *links = json_object();
    for (int target = (int)random_below(&made->seed, 4); target--;) {
        double time = random_figure(made);
        json_object_set_new(links, arena_printf(arena, "12-%d", target),
                            json_pack("{sssf}", "Transport Type", "HCCS", "Transit Time(ms)", time));
        TABLE_APPEND(made->links, TEXT(name), INT(12), INT(target), TEXT(text_of(arena, "HCCS")), REAL(time));
    }
    return links;
}

static const char *save(struct arena *arena, const char *folder, const char *name, json_t *operators, size_t flags)
{
    const char *path = path_join(arena, folder, name);
    json_object_set_new(operators, "Total Op Info", json_object());
    json_t *file = json_pack("{s{sOs{}}}", "step3", "collective", operators, "p2p");
    assert_int_equal(json_dump_file(file, path, flags), 0);
    json_decref(file);
    return path;
}

static void assert_reads_as(struct arena *arena, struct source *source, const char *name, const struct table *expected)
{
    struct field *fields = ARENA_ARRAY(arena, struct field, expected->column_count);
    for (size_t i = 0; i < expected->column_count; i++)
        fields[i] = (struct field){expected->columns[i].name, expected->columns[i].type, expected->columns[i].name};
    struct error error;
    const struct table *table = source->read(source, name, fields, expected->column_count, &error);
    assert_non_null(table);
    assert_tables_equal(table, expected);
}

static void assert_entries_repeat(struct source *source, json_t *operators)
{
    struct error error;
    const struct table *entries =
        source->read(source, "CommAnalyzerTime", &(struct field){"_json", COLUMN_BLOB, "json"}, 1, &error);
    void *at = json_object_iter(operators);
    for (size_t row = 0; row < entries->row_count; row++, at = json_object_iter_next(operators, at)) {
        const struct text *text = entries->columns[0].texts[row];
        json_t *entry = json_loadb(text->chars, text->size, 0, NULL);
        assert_true(json_equal(entry, json_object_iter_value(at)));
        json_decref(entry);
    }
}

static void random_files_give_their_rows(void **state)
{
    struct arena *arena = *state;
    const char *folder = temporary_folder(arena);
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct made made = {seed, table_new(arena, "CommAnalyzerTime", TIMES),
                            table_new(arena, "CommAnalyzerBandwidth", BANDS),
                            table_new(arena, "CommAnalyzerMatrix", LINKS)};
        json_t *times = json_object(), *links = json_object();
        for (uint64_t i = 0, count = seed ? random_below(&made.seed, 30) : 900; i < count; i++) {
            const struct text *name = text_printf(arena, "op\"@\\é%d", (int)i),
                              *group = text_printf(arena, "%d", (int)i % 3);
            const char *key = arena_printf(arena, "%s@%s", name->chars, group->chars);
            double wait = random_figure(&made);
            TABLE_APPEND(made.times, TEXT(text_of(arena, "step3")), TEXT(text_of(arena, "collective")), TEXT(name),
                         TEXT(group), REAL(wait));
            json_object_set_new(times, key, make_entry(&made, name, wait));
            json_object_set_new(links, key, make_links(&made, name));
        }
        size_t flags = (seed % 2 ? JSON_INDENT(2) : JSON_COMPACT) | (seed % 3 ? JSON_ENSURE_ASCII : 0);
        const char *paths[] = {save(arena, folder, "times", times, flags), save(arena, folder, "links", links, flags)};
        struct text_files files = {.of = {[TEXT_COMMUNICATION] = {paths, 1}, [TEXT_MATRIX] = {paths + 1, 1}}};
        struct reading reading = {arena, 1};
        struct location location = {.layout = LAYOUT_PYTORCH};
        struct source *source = text_source_of_files(&reading, &location, &files);
        assert_reads_as(arena, source, made.times->name, made.times);
        assert_reads_as(arena, source, made.bands->name, made.bands);
        assert_reads_as(arena, source, made.links->name, made.links);
        assert_entries_repeat(source, times);
        json_decref(times);
        json_decref(links);
    }
}

static void a_timeline_in_pieces_gives_one_step(void **state)
{
#define EVENT(name, us) "{\"ph\": \"X\", \"ts\": \"100\", \"name\": \"" name "\", \"dur\": " #us "}, "
    static const char TRACE[] = "[" EVENT("Computing", 5) EVENT("Free", 1.5) "][" EVENT("Communication", 3.5)
        EVENT("hcom_receive_1", 1) EVENT("Communication(Not Overlapped)", 2.5) "{\"name\": \"Free\", \"dur\": 7";
    struct arena *arena = *state;
    struct error error;
    const char *path = path_join(arena, temporary_folder(arena), "trace");
    assert_true(file_write(path, TRACE, strlen(TRACE), &error));
    struct text_files files = {.of = {[TEXT_TRACE] = {&path, 1}}};
    struct reading reading = {arena, 1};
    struct location location = {.layout = LAYOUT_MSPROF};
    assert_reads_as(arena, text_source_of_files(&reading, &location, &files), "StepTraceTime",
                    table_from_text(arena,
                                    "step:text, computing:real, overlapped:real, free:real, stage:real, bubble:real",
                                    ",5,1,1.5,8,1"));
    assert_int_equal(reading.note_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(random_files_give_their_rows),
                                       ARENA_TEST(a_timeline_in_pieces_gives_one_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
