/* The pieces under the raw decoder: clocks, slices, order, ids and flips. */
#include "base/buffer.h"
#include "base/file.h"
#include "profile/raw/flips.h"
#include "profile/raw/order.h"
#include "profile/raw/stars.h"
#include "support/check.h"

static struct raw_clock clock_at(const char *mhz, uint64_t count, int64_t ns)
{
    struct raw_clock clock = {count, ns};
    assert_true(raw_clock_set_mhz(&clock, mhz));
    return clock;
}

static void time_is_rounded_down_on_both_sides_of_the_reference(void **state)
{
    (void)state;
    struct raw_clock clock = clock_at("49.999001", 1000000, 5000000000);
    assert_int_equal(raw_clock_ns(&clock, 1000000), 5000000000);
    assert_int_equal(raw_clock_ns(&clock, 1000001), 5000000020);            /* 20.0004 */
    assert_int_equal(raw_clock_ns(&clock, 999999), 4999999979);             /* -20.0004 */
    assert_int_equal(raw_clock_ns(&clock, 1002400), 5000048000);            /* 48000.96 */
    assert_int_equal(raw_clock_ns(&clock, 1000000 + 49999001), 6000000000); /* a second exactly */
}

static void time_is_exact_near_the_end_of_the_counter(void **state)
{
    (void)state;
    struct raw_clock clock = clock_at("2400.5", UINT64_MAX - 24005, 1780000000000000001);
    assert_int_equal(raw_clock_ns(&clock, UINT64_MAX), 1780000000000010001);
    assert_int_equal(raw_clock_ns(&clock, UINT64_MAX - 48010), 1779999999999990001);
    assert_int_equal(raw_clock_ns(&clock, 0), 0);
    clock = clock_at("8000.001", 0, 0); /* the product has 84 bits */
    assert_int_equal(raw_clock_ns(&clock, (uint64_t)8000001 * 2000000000000), 2000000000000000000);
    clock = clock_at("50", 0, 0);
    assert_int_equal(raw_clock_ns(&clock, UINT64_MAX), LATEST_NS);
}

static void a_frequency_is_a_plain_positive_decimal(void **state)
{
    (void)state;
    const char *bad[] = {"", "0", "0.0", "-50", "5e1", "50 MHz", "1.2.3", "99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(raw_clock_set_mhz(&(struct raw_clock){0}, bad[i]));
}

static void collect_number(void *numbers, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    buffer_printf(numbers, "%u ", u16_at(record, 2));
}

/* Records are cut into slices anywhere, and one slice may be lost. Exactly the untouched records must come back. */
static void every_whole_record_survives_slicing_and_loss(void **state)
{
    enum { SIZE = 16, COUNT = 120 };
    const struct record_kind kind = {"some.data", SIZE, 0xfffe};
    uint8_t bytes[SIZE * COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++)
        memcpy(bytes + i * SIZE, (uint16_t[]){kind.magic, (uint16_t)i}, 4);
    for (uint64_t seed = 0; seed < 40; seed++) {
        uint64_t random = seed, lost = seed % 2 ? random_below(&random, 4) : 99;
        const char *folder = temporary_folder(*state);
        size_t lost_from = 0, lost_to = 0;
        struct error error;
        for (size_t at = 0, number = 0, size; at < sizeof bytes; at += size, number++) {
            size = (size_t)2 * SIZE + random_below(&random, (uint64_t)12 * SIZE);
            size = MIN_OF(size, sizeof bytes - at);
            if (number == lost)
                lost_from = at, lost_to = at + size;
            else
                assert_true(file_write(arena_printf(*state, "%s/some.data.3.slice_%zu", folder, number), bytes + at,
                                       size, &error));
        }
        struct buffer expected = {*state}, actual = {*state};
        for (size_t i = 0; i < COUNT; i++)
            if ((i + 1) * SIZE <= lost_from || i * SIZE >= lost_to)
                buffer_printf(&expected, "%zu ", i);
        struct slices slices;
        struct reading reading = {*state};
        assert_true(slices_list(*state, folder, "data", &slices, &error));
        assert_true(slices_read(&slices, &kind, &reading, collect_number, &actual, &error));
        assert_string_equal(buffer_string(&actual), buffer_string(&expected));
        assert_int_equal(reading.note_count > 0, lost_to > 0);
    }
}

static void a_slice_that_is_too_short_for_a_record_is_not_searched_for_one(void **state)
{
    const struct record_kind kind = {"some.data", 8, 0xfffe};
    const uint16_t words[] = {0xfffe, 1, 0xfffe, 0, 0xfffe, 2, 0, 0}; /* the third only looks like a magic number */
    const size_t cuts[] = {0, 4, 14, 16};
    const char *folder = temporary_folder(*state);
    struct error error;
    for (size_t i = 0; i + 1 < COUNT_OF(cuts); i++)
        assert_true(file_write(arena_printf(*state, "%s/some.data.0.slice_%zu", folder, i),
                               (const uint8_t *)words + cuts[i], cuts[i + 1] - cuts[i], &error));
    struct buffer actual = {*state};
    struct slices slices;
    struct reading reading = {*state};
    assert_true(slices_list(*state, folder, "data", &slices, &error));
    assert_true(slices_read(&slices, &kind, &reading, collect_number, &actual, &error));
    assert_string_equal(buffer_string(&actual), "1 2 ");
}

static void sorting_by_time_is_stable_whatever_the_disorder(void **state)
{
    enum { COUNT = 3000 };
    for (uint64_t seed = 1, spread = 1; spread < 100000; spread *= 7) {
        struct item {
            uint64_t time, place;
        } *items = ARENA_ARRAY(*state, struct item, COUNT);
        uint64_t *times = ARENA_ARRAY(*state, uint64_t, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            items[i] = (struct item){times[i] = INT64_MAX - 500 + i / 3 + random_below(&seed, spread), i};
        sort_by_time(*state, items, COUNT, sizeof *items);
        for (size_t i = 0; i < COUNT; i++) {
            assert_true(items[i].time == times[items[i].place]);
            assert_true(!i || items[i - 1].time < items[i].time ||
                        (items[i - 1].time == items[i].time && items[i - 1].place < items[i].place));
        }
    }
}

static task_key key_from(uint16_t stream, uint16_t task, bool has_wide_streams, bool is_plain)
{
    return stars_key((const uint8_t *)(uint16_t[]){0, 0, stream, task}, NO_CONTEXT, has_wide_streams, is_plain);
}

static void ids_are_unpacked_in_each_of_their_forms(void **state)
{
    (void)state;
    assert_int_equal(key_from(0x0805, 0xabcd, false, false), task_key_of(5, NO_CONTEXT, 0xabcd));
    assert_int_equal(key_from(0xb005, 0x0bcd, false, false), task_key_of(5, NO_CONTEXT, 0xabcd));
    assert_int_equal(key_from(0x2bcd, 0xa005, false, false), task_key_of(5, NO_CONTEXT, 0xabcd));
    assert_int_equal(key_from(0xabcd, 0xc005, true, false), task_key_of(0x4005, NO_CONTEXT, 0xabcd));
    assert_int_equal(key_from(0xc005, 0xabcd, true, true), task_key_of(0x4005, NO_CONTEXT, 0xabcd));
}

static void a_flip_starts_a_batch_of_its_own_stream_and_takes_along_tasks_that_got_ahead(void **state)
{
    const uint16_t ids[][3] = {{1, 65534, 0}, {1, 0, 1}, {2, 0, 0}, {1, 1, 1}, {1, 3, 1}, {2, 1, 0}, {1, 0, 2}};
    struct stamped_task tasks[COUNT_OF(ids)];
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        tasks[i] = (struct stamped_task){10 * (i + 1), task_key_of(ids[i][0], NO_CONTEXT, ids[i][1])};
    struct flips flips = {0};
    flips_add(*state, &flips, (struct stamped_task){65, task_key_of(1, NO_CONTEXT, 9)}, 0xffff); /* destroyed */
    flips_add(*state, &flips, (struct stamped_task){45, task_key_of(1, NO_CONTEXT, 2)}, 1);
    flips_apply(*state, &flips, tasks, COUNT_OF(tasks), sizeof *tasks);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_int_equal(key_batch(tasks[i].key), ids[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(time_is_rounded_down_on_both_sides_of_the_reference),
        ARENA_TEST(time_is_exact_near_the_end_of_the_counter),
        ARENA_TEST(a_frequency_is_a_plain_positive_decimal),
        ARENA_TEST(every_whole_record_survives_slicing_and_loss),
        ARENA_TEST(a_slice_that_is_too_short_for_a_record_is_not_searched_for_one),
        ARENA_TEST(sorting_by_time_is_stable_whatever_the_disorder),
        ARENA_TEST(ids_are_unpacked_in_each_of_their_forms),
        ARENA_TEST(a_flip_starts_a_batch_of_its_own_stream_and_takes_along_tasks_that_got_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
