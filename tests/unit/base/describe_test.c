#include "support/check.h"

#include <stdlib.h>

#include "base/describe.h"
#include "base/group.h"
#include "base/intervals.h"
#include "base/run.h"
#include "base/select.h"
#include "base/sort.h"

static int compare_ints(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

/* Dense, sparse, long-tailed, far from 0, and with stray timestamps. */
static int64_t *random_values(struct arena *arena, uint64_t *seed, size_t count, uint64_t kind)
{
    int64_t *values = ARENA_ARRAY(arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        int64_t small = (int64_t)random_below(seed, 300),
                wide = (int64_t)(random_next(seed) >> (20 + random_below(seed, 44)));
        int64_t choices[] = {7,
                             small - 100,
                             (int64_t)random_below(seed, 1 << 30),
                             wide,
                             1736410576000000000 + small,
                             small ? wide : -1736410576000000000,
                             (int64_t)(random_next(seed) | 1)};
        values[i] = choices[kind % COUNT_OF(choices)];
    }
    return values;
}

static void sort_ints_agrees_with_qsort(void **state)
{
    for (uint64_t round = 0; round < 280; round++, arena_reset(*state)) {
        uint64_t seed = round;
        size_t count = random_below(&seed, round < 200 ? 300 : 6000);
        int64_t *values = random_values(*state, &seed, count, round), *expected = arena_copy(*state, values, count, 8);
        qsort(expected, count, sizeof *expected, compare_ints);
        sort_ints(*state, values, count);
        assert_memory_equal(values, expected, count * sizeof *values);
    }
}

static struct table *keyed_values(struct arena *arena, uint64_t *seed, size_t count, uint64_t spread, uint64_t kind)
{
    struct table *table = table_with_rows(arena, "values", count);
    int64_t *values = random_values(arena, seed, count, kind);
    table_add_column(table, "v", COLUMN_INT, (union cell *)values);
    int64_t *numbers = table_add_ints(table, "n");
    const struct text **names = table_add_texts(table, "t");
    const struct text *choices[] = {NULL, text_of(arena, "a"), text_of(arena, "a"), text_of(arena, "b")};
    for (size_t row = 0; row < count; row++) {
        values[row] = random_below(seed, 50) ? values[row] : NULL_INT;
        numbers[row] = (int64_t)random_below(seed, spread);
        names[row] = choices[random_below(seed, COUNT_OF(choices))];
    }
    return table;
}

static void each_bin_has_the_values_of_its_key(void **state)
{
    static const char *const KEYS[] = {NULL, "n", "t, n", "n, t, n", "t, t, t, n", "t, t, t, t, n"};
    for (uint64_t round = 0; round < 42; round++, arena_reset(*state)) {
        uint64_t seed = round;
        const char *keys = KEYS[round % COUNT_OF(KEYS)];
        const struct table *table = keyed_values(*state, &seed, 6000, round % 4 ? 3 : 900, round);
        struct bins *bins = bins_create(*state, keys, "v");
        for (size_t first = 0, size; first < table->row_count; first += size)
            bins_add(bins, *state, table_slice(*state, table, first, size = random_below(&seed, 2500)));
        size_t count;
        struct table **groups = table_split(*state, table, keys, &count);
        assert_tables_equal(bins_keys(bins),
                            table_select(*state, table_distinct(*state, table, keys), keys ? keys : ""));
        for (size_t bin = 0; bin < count; bin++) {
            int64_t *expected = table_ints(groups[bin], "v"),
                    *sorted = ARENA_ARRAY(*state, int64_t, groups[bin]->row_count);
            qsort(expected, groups[bin]->row_count, sizeof *expected, compare_ints);
            assert_int_equal(bins_size(bins, bin), groups[bin]->row_count);
            bins_sort(*state, bins, bin, sorted);
            assert_memory_equal(sorted, expected, groups[bin]->row_count * sizeof *sorted);
        }
    }
}

static void threads_describe_as_one_does(void **state)
{
    struct bins *bins = bins_create(*state, "n, t", "v");
    bins_add(bins, *state, keyed_values(*state, &(uint64_t){1}, 400000, 20, 2));
    assert_tables_equal(bins_describe(*state, bins, true, 3), bins_describe(*state, bins, true, 1));
}

static void statistics_are_those_of_numpy(void **state)
{
    const struct table *table = table_from_text(*state, "k:text, v", "a,1;a,10;b,4;a,2;c,;a,;a,7");
    assert_table(
        *state, table_select(*state, table_describe(*state, table, "k", "v"), "k, " DESCRIBED ", total"),
        "a,4,5.0,4.242640687119285,1.0,1.75,4.5,7.75,10.0,20.0,20;b,1,4.0,,4.0,4.0,4.0,4.0,4.0,4.0,4;c,0,,,,,,,,0.0,0");
}

static void deviation_survives_a_large_mean(void **state)
{
    const struct table *table =
        table_from_text(*state, "v", "1736410576000000001;1736410576000000002;1736410576000000003");
    assert_table(*state, table_select(*state, table_describe(*state, table, NULL, "v"), "StdNs"), "1.0");
}

static void merged_runs_equal_the_whole_however_it_is_split(void **state)
{
    for (uint64_t round = 0; round < 140; round++, arena_reset(*state)) {
        uint64_t seed = round, parts = 1 + random_below(&seed, 24);
        size_t count = 1 + random_below(&seed, round % 2 ? 30000 : 400);
        struct table *table = table_with_rows(*state, "values", count);
        table_add_column(table, "v", COLUMN_INT, (union cell *)random_values(*state, &seed, count, round));
        int64_t *part = table_add_ints(table, "part");
        for (size_t row = 0; row < count; row++) /* sometimes by value, so that the runs hardly overlap */
            part[row] =
                (int64_t)(round % 3 ? random_below(&seed, parts) : (uint64_t)table->columns[0].ints[row] / 50 % parts);
        assert_tables_equal(table_describe_runs(*state, table_describe_with_runs(*state, table, "part", "v"), NULL),
                            table_describe(*state, table, NULL, "v"));
    }
}

static void a_run_that_is_cut_short_is_refused(void **state)
{
    uint64_t seed = 1;
    int64_t *values = random_values(*state, &seed, 200, 3);
    sort_ints(*state, values, 200);
    const struct text *run;
    struct statistics statistics = run_from_sorted(*state, values, 200, &run);
    for (size_t size = 0; size <= run->size; size++) {
        const struct text *cut = text_new(*state, run->chars, size);
        assert_int_equal(runs_merge(*state, &cut, 1, &statistics), size == run->size);
    }
}

static struct intervals random_intervals(struct arena *arena, uint64_t *seed, uint64_t *covered)
{
    int64_t starts[6], ends[6];
    *covered = 0;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        starts[i] = (int64_t)random_below(seed, 50);
        ends[i] = starts[i] + (int64_t)random_below(seed, 14) - 2;
        for (int64_t ns = starts[i]; ns < ends[i]; ns++)
            *covered |= (uint64_t)1 << ns;
    }
    return intervals_from(arena, starts, ends, COUNT_OF(starts));
}

static void intervals_behave_as_sets_of_nanoseconds(void **state)
{
    for (uint64_t round = 0; round < 500; round++) {
        uint64_t seed = round, x, y;
        struct intervals a = random_intervals(*state, &seed, &x), b = random_intervals(*state, &seed, &y);
        assert_int_equal(a.count, __builtin_popcountll(x & ~(x << 1)));
        assert_int_equal(intervals_length(intervals_union(*state, a, b)), __builtin_popcountll(x | y));
        assert_int_equal(intervals_length(intervals_intersect(*state, a, b)), __builtin_popcountll(x & y));
        assert_int_equal(intervals_length(intervals_subtract(*state, a, b)), __builtin_popcountll(x & ~y));
        assert_int_equal(intervals_length_within(a, (struct interval){8, 24}), __builtin_popcountll(x & 0xffff00));
    }
}

static void touching_intervals_share_a_nanosecond_with_the_window(void **state)
{
    for (uint64_t round = 0; round < 2000; round++) {
        uint64_t seed = round, covered;
        struct intervals set = random_intervals(*state, &seed, &covered);
        int64_t start = (int64_t)random_below(&seed, 64) - 2;
        struct interval window = {start, start + (int64_t)random_below(&seed, 30) - 3}; /* some empty or reversed */
        struct intervals touching = intervals_touching(set, window);
        size_t count = 0;
        for (const struct interval *item = set.items; item < set.items + set.count; item++)
            if (MAX_OF(item->start_ns, window.start_ns) < MIN_OF(item->end_ns, window.end_ns))
                assert_ptr_equal(touching.items + count++, item);
        assert_int_equal(touching.count, count);
    }
    assert_int_equal(intervals_touching((struct intervals){0}, (struct interval){0, 9}).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sort_ints_agrees_with_qsort),
        ARENA_TEST(each_bin_has_the_values_of_its_key),
        ARENA_TEST(threads_describe_as_one_does),
        ARENA_TEST(statistics_are_those_of_numpy),
        ARENA_TEST(deviation_survives_a_large_mean),
        ARENA_TEST(merged_runs_equal_the_whole_however_it_is_split),
        ARENA_TEST(a_run_that_is_cut_short_is_refused),
        ARENA_TEST(intervals_behave_as_sets_of_nanoseconds),
        ARENA_TEST(touching_intervals_share_a_nanosecond_with_the_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
