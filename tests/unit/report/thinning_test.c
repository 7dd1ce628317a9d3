#include "support/check.h"

#include "report/timeline/thinning.h"
#include "report/timeline/window.h"

enum { ORIGIN = 1000000 };

/* Operator i is named after its number. */
static struct timeline *timeline_from(struct arena *arena, struct table *events, size_t operator_count)
{
    struct table *operators = table_new(arena, "operators", "layer, class, name:text, type:text");
    for (size_t i = 0; i < operator_count; i++)
        TABLE_APPEND(operators, INT(i % 2 ? EVENTS_CANN : EVENTS_TASK), INT(OP_COMPUTE),
                     TEXT(text_printf(arena, "%zu", i)), TEXT(NULL));
    table_add_constant(events, "detail", INT(0));
    return timeline_of_events(
        arena,
        &(struct rank_events){events, operators,
                              table_from_text(arena, "lane, group:text, label:text, shapes:text, stack:text", "2,,,,"),
                              table_new(arena, "steps", "step, startNs, endNs")});
}

static struct table *no_events(struct arena *arena)
{
    return table_new(arena, "events", "startNs, durationNs, operator");
}

static void short_neighbours_are_bundled_around_a_long_event(void **state)
{
    const struct timeline *timeline =
        timeline_from(*state, table_from_text(*state, "startNs, durationNs, operator", "0,2,0;3,40,0;5,7,0;8,1,0"), 1);
    struct timeline_mark marks[4];
    assert_int_equal(thinning_choose(timeline, ALL_TIME, 4), UNTHINNED);
    assert_int_equal(thinning_choose(timeline, ALL_TIME, 3), 3);
    assert_int_equal(thinning_apply(timeline, timeline->rows, ALL_TIME, 3, marks), 3);
    assert_true(marks[0].start_ns == 0 && marks[0].end_ns == 12 && marks[0].count == 2 && marks[0].total_ns == 9);
    assert_true(marks[1].start_ns == 3 && marks[1].end_ns == 43 && marks[1].count == 1);
    assert_true(marks[2].start_ns == 8 && marks[2].count == 1);
}

static void a_row_has_exact_figures(void **state)
{
    struct table *events = no_events(*state);
    for (int64_t i = 0; i < 41; i++)
        TABLE_APPEND(events, INT(ORIGIN + 100 * i), INT(1 + i * 7 % 41), INT(0));
    const struct timeline_row *row = timeline_from(*state, events, 1)->rows;
    assert_true(row->count == 41 && row->total_ns == 861 && row->p95_ns == 39 && row->longest_ns == 41);
}

static void the_least_operators_share_a_row(void **state)
{
    struct table *events = no_events(*state);
    for (int64_t i = 0; i < MOST_TIMELINE_ROWS + 3; i++)
        TABLE_APPEND(events, INT(ORIGIN), INT(i + 1), INT(i));
    const struct timeline *timeline = timeline_from(*state, events, events->row_count);
    assert_int_equal(timeline->row_count, MOST_TIMELINE_ROWS + 2);
    assert_true(!timeline->rows[0].name && timeline->rows[0].count == 2 && timeline->rows[0].total_ns == 1 + 3);
    assert_true(!timeline->rows[1].name && timeline->rows[1].count == 1 && timeline->rows[1].total_ns == 2);
    assert_string_equal(table_texts(timeline->detail_table, "label")[timeline->details[1]]->chars, "2");
}

static void thinning_keeps_each_rows_count_and_total(void **state)
{
    enum { ROWS = 5, EVENTS = 600 };
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        int64_t from = ORIGIN + (int64_t)random_below(&random, 50000);
        struct interval window = seed % 2 ? ALL_TIME : (struct interval){from, from + 40000};
        struct table *events = no_events(*state);
        uint64_t counts[ROWS] = {0}, totals[ROWS] = {0};
        for (size_t i = 0; i < EVENTS; i++) {
            int64_t start = ORIGIN + (int64_t)random_below(&random, 100000);
            uint64_t duration = random_below(&random, (uint64_t)1 << random_below(&random, 15));
            TABLE_APPEND(events, INT(start), INT(duration), INT(i % ROWS));
            bool touches = start <= window.end_ns && start + (int64_t)duration >= window.start_ns;
            counts[i % ROWS] += touches;
            totals[i % ROWS] += touches * duration;
        }
        const struct timeline *timeline = timeline_from(*state, events, ROWS);
        size_t most = ROWS + random_below(&random, EVENTS), made = 0, finer = 0;
        int shift = thinning_choose(timeline, window, most);
        for (size_t row = 0; row < ROWS; row++) {
            struct timeline_mark marks[EVENTS];
            size_t count = thinning_apply(timeline, &timeline->rows[row], window, shift, marks);
            for (size_t i = 0; i < count; i++) {
                assert_true(!i || marks[i - 1].start_ns <= marks[i].start_ns);
                counts[row] -= marks[i].count;
                totals[row] -= marks[i].total_ns;
            }
            assert_true(!counts[row] && !totals[row]);
            made += count;
            finer +=
                shift == UNTHINNED ? EVENTS : thinning_apply(timeline, &timeline->rows[row], window, shift - 1, NULL);
        }
        assert_true(made <= most && finer > most);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(short_neighbours_are_bundled_around_a_long_event),
        ARENA_TEST(a_row_has_exact_figures),
        ARENA_TEST(the_least_operators_share_a_row),
        ARENA_TEST(thinning_keeps_each_rows_count_and_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
