#include "profile/pypto/bubble_log.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/number.h"
#include "profile/pypto/note.h"
#include "support/check.h"

#define PICK(seed, choices) (choices)[random_below(seed, COUNT_OF(choices))]

static const char *const LINE_ENDS[] = {"\n", "\r\n", " \n", "\n\n"};

static void put_time(struct buffer *text, uint64_t *seed, const char *before, double us)
{
    static const char *const UNITS[] = {"", "us", " us"};
    char number[NUMBER_SIZE];
    number_format_real(number, us);
    const char *unit = PICK(seed, UNITS);
    buffer_printf(text, "%s %s%s%s", before, number, unit, PICK(seed, LINE_ENDS));
}

static double random_us(uint64_t *seed)
{
    static const double SCALES[] = {0, 1e-9, 1e-3, 1, 1e9};
    double scale = PICK(seed, SCALES);
    return scale * (double)random_below(seed, 1000) / 7;
}

static void put_tasks(struct buffer *text, uint64_t *seed, const struct text *core, struct table *tasks)
{
    static const char *const LABELS[] = {"0-0-7-2-0()", "", "a, wait: 1", "[AIC_1] x", "矩阵乘"};
    buffer_puts(text, core ? "    Top 3 tasks in waiting schedule time\n" : "Top 10 tasks in waiting schedule\n");
    for (uint64_t left = random_below(seed, 4); left; left--) {
        const char *label = PICK(seed, LABELS);
        long long task = (long long)(random_next(seed) >> 1);
        double us = random_us(seed);
        put_time(text, seed, arena_printf(text->arena, "    Task:%lld, label:%s, wait:   ", task, label), us);
        TABLE_APPEND(tasks, TEXT(core), INT(task), TEXT(text_of(text->arena, label)), REAL(us));
    }
}

static struct buffer random_log(struct arena *arena, uint64_t seed, struct bubble_log *log)
{
    static const char *const KINDS[][2] = {{"AIC", "AIC"}, {"AIV", "AIV"}, {"AICPU", "other"}, {"Fake Core", "other"}};
    struct buffer text = {.arena = arena};
    *log = (struct bubble_log){table_new(arena, "BUBBLE_CORES", BUBBLE_CORE_COLUMNS),
                               table_new(arena, "BUBBLE_TASKS", BUBBLE_TASK_COLUMNS)};
    put_tasks(&text, &seed, NULL, log->tasks);
    for (int number = (int)random_below(&seed, 6); number >= 0; number--) {
        const char *const *kind = PICK(&seed, KINDS);
        const struct text *name = text_printf(arena, "%s_%d", kind[0], number);
        int tasks = (int)random_below(&seed, 20);
        double schedule_us = random_us(&seed), wait_us = schedule_us + random_us(&seed);
        double work_us = wait_us + random_us(&seed), predecessor_us = wait_us - schedule_us - 3.5e-15;
        buffer_printf(&text, "[%s] Execute task num:%d%s\n", name->chars, tasks, tasks % 3 ? "" : ", Fake Task: 5");
        put_time(&text, &seed, "    Core Total Work Time:", work_us);
        put_time(&text, &seed, "    Total Wait Time:", wait_us);
        put_time(&text, &seed, "    Wait Schedule Time:", schedule_us);
        put_time(&text, &seed, "    Wait Predecessor Time:", predecessor_us);
        TABLE_APPEND(log->cores, TEXT(name), TEXT(text_of(arena, kind[1])), INT(tasks), REAL(work_us), REAL(wait_us),
                     REAL(schedule_us), REAL(predecessor_us));
        put_tasks(&text, &seed, name, log->tasks);
    }
    return text;
}

static void what_is_written_is_read_back_in_chunks_of_any_size(void **state)
{
    const char *path = path_join(*state, temporary_folder(*state), "log");
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct reading reading = {*state};
        struct bubble_log written, read;
        struct error error;
        struct buffer text = random_log(*state, seed, &written);
        assert_true(file_write(path, text.bytes, text.size, &error));
        struct input *input = input_open(&reading, path, &error);
        input->chunk_bytes = 1 + seed;
        assert_true(bubble_log_parse(input, &read, &error));
        assert_tables_equal(written.cores, read.cores);
        assert_tables_equal(written.tasks, read.tasks);
        assert_int_equal(reading.note_count, 0);
    }
}

/* Only the last of a core's times can be cut and still leave the core whole. */
static void a_log_cut_anywhere_is_refused_or_has_the_right_work_and_waits(void **state)
{
    size_t refused = 0, compared = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct bubble_log written, read;
        struct buffer text = random_log(*state, seed, &written);
        for (size_t size = 0; size < text.size; size++) {
            struct reading reading = {arena_create()};
            struct error error;
            bool ok = bubble_log_parse(input_of_text(&reading, "log", text.bytes, size), &read, &error);
            refused += !ok;
            for (size_t row = 0; ok && row < read.cores->row_count; row++) {
                if (text_is(table_texts(read.cores, "kind")[row], "other"))
                    continue;
                static const char *const COLUMNS[] = {"workUs", "waitUs", "scheduleWaitUs"};
                for (size_t i = 0; i < COUNT_OF(COLUMNS); i++, compared++)
                    assert_true(table_reals(read.cores, COLUMNS[i])[row] ==
                                table_reals(written.cores, COLUMNS[i])[row]);
            }
            arena_destroy(reading.arena);
        }
    }
    assert_true(refused && compared);
}

static void each_line_of_a_note_goes_to_its_part_in_order(void **state)
{
    static const char *const KEYS[2][4] = {{"", "change:", "- Change: ", "修改："},
                                           {"accuracy: ", "* ACCURACY:", "精度：", "精度: "}};
    for (uint64_t first = 0; first < 200; first++) {
        uint64_t seed = first;
        struct buffer text = {.arena = *state}, parts[2] = {{.arena = *state}, {.arena = *state}};
        buffer_puts(&text, "\n");
        for (int line = (int)random_below(&seed, 5); line; line--) {
            size_t part = random_below(&seed, 2);
            const char *key = PICK(&seed, KEYS[part]);
            buffer_printf(&text, "%sline: %d%s", key, line, PICK(&seed, LINE_ENDS));
            buffer_printf(&parts[part], "%sline: %d", parts[part].size ? "; " : "", line);
        }
        struct run_note note = run_note_parse(input_of_text(&(struct reading){*state}, "note", text.bytes, text.size));
        assert_string_equal(text_chars(note.change), buffer_string(&parts[0]));
        assert_string_equal(text_chars(note.accuracy), buffer_string(&parts[1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(what_is_written_is_read_back_in_chunks_of_any_size),
                                       ARENA_TEST(a_log_cut_anywhere_is_refused_or_has_the_right_work_and_waits),
                                       ARENA_TEST(each_line_of_a_note_goes_to_its_part_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
