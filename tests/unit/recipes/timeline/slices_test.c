#include "support/check.h"

#include "base/select.h"
#include "base/sort.h"
#include "recipes/timeline/nesting.h"

static const char *tracks_of(struct arena *arena, const char *events)
{
    struct table *table = table_from_text(arena, "start, duration", events);
    nest_slices(arena, table_ints(table, "start"), table_ints(table, "duration"), table->row_count,
                table_add_ints(table, "track"));
    return table_as_text(arena, table_select(arena, table, "track"));
}

static void only_a_crossing_slice_leaves_the_first_track(void **state)
{
    assert_string_equal(tracks_of(*state, "0,10;0,4;4,6;10,5;15,0"), "0;0;0;0;0");
    assert_string_equal(tracks_of(*state, "0,10;5,10;6,2;7,20;15,1"), "0;1;0;2;0");
}

static void a_track_is_never_too_deep(void **state)
{
    enum { COUNT = 2 * DEEPEST_SLICE + 1 };
    int64_t starts[COUNT] = {0}, durations[COUNT] = {0}, tracks[COUNT];
    assert_int_equal(nest_slices(*state, starts, durations, COUNT, tracks), 3);
    assert_true(tracks[DEEPEST_SLICE - 1] == 0 && tracks[DEEPEST_SLICE] == 1 && tracks[COUNT - 1] == 2);
}

static void slices_that_all_cross_get_a_track_each(void **state)
{
    enum { COUNT = 1000 };
    int64_t starts[COUNT], durations[COUNT], tracks[COUNT];
    for (int64_t i = 0; i < COUNT; i++) {
        starts[i] = i;
        durations[i] = COUNT;
    }
    assert_int_equal(nest_slices(*state, starts, durations, COUNT, tracks), COUNT);
    assert_memory_equal(tracks, starts, sizeof tracks);
}

static void random_slices_never_cross_on_a_track(void **state)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        struct table *events = table_new(*state, "events", "start, duration");
        for (size_t i = 0; i < 80; i++)
            TABLE_APPEND(events, INT(random_below(&random, 100)), INT(random_below(&random, 1 + seed % 40)));
        events = table_sort(*state, events, "start, -duration");
        const int64_t *starts = table_ints(events, "start"), *durations = table_ints(events, "duration");
        int64_t *tracks = table_add_ints(events, "track");
        size_t count = nest_slices(*state, starts, durations, events->row_count, tracks);
        for (size_t a = 0; a < events->row_count; a++) {
            assert_in_range(tracks[a], 0, count - 1);
            int64_t end = starts[a] + durations[a];
            for (size_t b = a + 1; b < events->row_count; b++)
                assert_false(tracks[a] == tracks[b] && starts[b] < end && starts[b] + durations[b] > end);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_a_crossing_slice_leaves_the_first_track),
        ARENA_TEST(a_track_is_never_too_deep),
        ARENA_TEST(slices_that_all_cross_get_a_track_each),
        ARENA_TEST(random_slices_never_cross_on_a_track),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
