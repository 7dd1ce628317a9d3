/* Properties of the decoders that have a grammar of their own: lines of samples, and the step trace. */
#include "base/buffer.h"
#include "profile/raw/iterations.h"
#include "profile/raw/lines.h"
#include "support/check.h"

static void a_line_reads_back_as_it_was_written_whatever_its_spacing(void **state)
{
    const char *const spaces[] = {" ", "\t", "   ", " \t "}, *const ends[] = {"", " ", "\r"};
    for (uint64_t seed = 0; seed < 500; seed++) {
        uint64_t random = seed, seconds = random_below(&random, 1000000000),
                 rest_ns = random_below(&random, 1000000000);
        size_t count = 1 + random_below(&random, MOST_LINE_NUMBERS);
        double numbers[MOST_LINE_NUMBERS];
        struct buffer text = {*state};
        buffer_printf(&text, "%llu:%09llu", (unsigned long long)seconds, (unsigned long long)rest_ns);
        for (size_t i = 0; i < count; i++) {
            numbers[i] = (double)random_below(&random, (uint64_t)1 << 40) / 4;
            buffer_printf(&text, "%s%.2f", spaces[random_below(&random, COUNT_OF(spaces))], numbers[i]);
        }
        buffer_printf(&text, "%s", ends[seed % COUNT_OF(ends)]);
        struct sample_line line;
        assert_true(line_parse(buffer_string(&text), text.size, &line));
        assert_int_equal(line.time_ns, seconds * 1000000000 + rest_ns);
        assert_int_equal(line.count, count);
        assert_memory_equal(line.numbers, numbers, count * sizeof *numbers);
    }
}

static void a_line_that_is_not_a_time_and_counts_is_refused(void **state)
{
    (void)state;
    const char *bad[] = {"",
                         "1:000000000",
                         ": 1",
                         "time tx rx",
                         "1:000000000 -1",
                         "1:000000000 nan",
                         "1:000000000 1e999",
                         "1:000000000 1,5",
                         "99999999999:000000000 1",
                         "1:000000000 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(line_parse(bad[i], strlen(bad[i]), &(struct sample_line){0}));
}

static const struct raw_setup *setup_of_one_count_a_ns(struct arena *arena)
{
    struct raw_setup *setup = ARENA_ZEROS(arena, struct raw_setup, 1);
    assert_true(raw_clock_set_mhz(&setup->clock, "1000"));
    return setup;
}

/* Three graphs take turns. Each run is one iteration, or several if the graph loops. */
static void every_iteration_is_found_in_whatever_order_its_points_come(void **state)
{
    enum { MOST = 200, MODELS = 3 };
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct trace_point points[8 * MOST];
        struct raw_iteration expected[MOST];
        uint32_t indexes[MODELS] = {0};
        uint64_t random = seed, now = 1000;
        size_t count = 0, found = 0;
        while (found < MOST - 3) {
            uint32_t model = (uint32_t)random_below(&random, MODELS);
            size_t first = count, loops = random_below(&random, 4);
            points[count++] = (struct trace_point){.time = now += 10, .tag = TAG_MODEL_START};
            for (size_t i = 0; i < MAX_OF(loops, 1); i++) {
                struct raw_iteration *iteration = &expected[found++];
                *iteration =
                    (struct raw_iteration){.start_ns = (int64_t)now, .model = model, .index = ++indexes[model]};
                const uint16_t tags[] = {TAG_FORWARD_START, TAG_FIRST_REDUCE, TAG_FIRST_REDUCE + 1, TAG_BACKWARD_END,
                                         loops ? TAG_ITERATION_END : TAG_MODEL_END};
                for (size_t tag = 0; tag < COUNT_OF(tags); tag++)
                    points[count++] =
                        (struct trace_point){.time = now += 1 + random_below(&random, 99), .tag = tags[tag]};
                iteration->forward_ns = (int64_t)points[count - 5].time;
                iteration->backward_ns = (int64_t)points[count - 2].time;
                iteration->end_ns = (int64_t)now;
                iteration->wait_ns = found > 1 ? iteration->forward_ns - iteration[-1].end_ns : 0;
            }
            if (loops)
                points[count++] = (struct trace_point){.time = now += 10, .tag = TAG_MODEL_END};
            while (first < count)
                points[first++].model = model;
        }
        for (size_t i = count; i > 1; i--) {
            struct trace_point *other = &points[random_below(&random, i)], last = points[i - 1];
            points[i - 1] = *other;
            *other = last;
        }
        struct step_trace trace = iterations_find(*state, setup_of_one_count_a_ns(*state), points, count);
        assert_int_equal(trace.iterations.count, found);
        assert_memory_equal(trace.iterations.items, expected, found * sizeof *expected);
        assert_int_equal(trace.stretches.count, found);
        for (size_t i = 0; i < found; i++)
            assert_true(trace.stretches.items[i].start_ns < trace.stretches.items[i].end_ns);
    }
}

static void any_points_give_iterations_by_their_end_and_no_negative_wait(void **state)
{
    enum { COUNT = 300 };
    const uint16_t tags[] = {TAG_MODEL_START,     TAG_MODEL_END,    TAG_FORWARD_START,    TAG_BACKWARD_END,
                             TAG_ITERATION_END,   TAG_FIRST_REDUCE, TAG_FIRST_REDUCE + 1, TAG_FIRST_FETCH,
                             TAG_FIRST_FETCH + 1, TAG_STEP_START,   TAG_STEP_END};
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct trace_point points[COUNT];
        uint64_t random = seed;
        for (size_t i = 0; i < COUNT; i++) {
            points[i] = (struct trace_point){.time = 1 + random_below(&random, 1000)};
            points[i].model = (uint32_t)random_below(&random, 2);
            points[i].index = (uint32_t)random_below(&random, 4);
            points[i].tag = tags[random_below(&random, COUNT_OF(tags))];
        }
        struct step_trace trace = iterations_find(*state, setup_of_one_count_a_ns(*state), points, COUNT);
        assert_in_range(trace.iterations.count, 1, COUNT);
        for (size_t i = 0; i < trace.iterations.count; i++) {
            const struct raw_iteration *iteration = &trace.iterations.items[i];
            assert_true(iteration->start_ns > 0 && iteration->wait_ns >= 0);
            assert_true(!i || iteration[-1].end_ns <= iteration->end_ns);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_line_reads_back_as_it_was_written_whatever_its_spacing),
        ARENA_TEST(a_line_that_is_not_a_time_and_counts_is_refused),
        ARENA_TEST(every_iteration_is_found_in_whatever_order_its_points_come),
        ARENA_TEST(any_points_give_iterations_by_their_end_and_no_negative_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
