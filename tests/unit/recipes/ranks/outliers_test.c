#include "support/check.h"

#include "recipes/ranks/outliers.h"

enum { MOST = 200 };

/* Durations of 1000, 1001, ... microseconds, with `shortest_us` in the middle. */
static size_t find_among(struct arena *arena, size_t count, int64_t shortest_us, uint32_t *places)
{
    int64_t ns[MOST];
    for (size_t i = 0, next = 1000; i < count; i++)
        ns[i] = 1000 * (i == count / 2 ? shortest_us : (int64_t)next++);
    return outliers_find(arena, ns, count, places);
}

/* With the shortest d below the rest, the ratio is (d + skipped) / (d + width). Each d is the first above the limit. */
static void each_form_of_dixons_ratio_has_its_limit(void **state)
{
    static const struct {
        size_t count;
        int64_t d;
    } CASES[] = {
        {5, 14},   /* d / (d + 3) > 0.823 */
        {7, 11},   /* d / (d + 5) > 0.680 */
        {8, 14},   /* d / (d + 5) > 0.723 */
        {10, 13},  /* d / (d + 7) > 0.638 */
        {11, 16},  /* (d + 1) / (d + 8) > 0.707 */
        {13, 16},  /* (d + 1) / (d + 10) > 0.649 */
        {14, 18},  /* (d + 1) / (d + 10) > 0.672 */
        {100, 49}, /* (d + 1) / (d + 96) > 0.341 */
    };
    uint32_t places[MOST];
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(find_among(*state, CASES[i].count, 1000 - CASES[i].d + 1, places), 0);
        assert_int_equal(find_among(*state, CASES[i].count, 1000 - CASES[i].d, places), 1);
        assert_int_equal(places[0], CASES[i].count / 2);
    }
}

static void three_distinct_values_are_too_few(void **state)
{
    uint32_t places[5];
    assert_int_equal(outliers_find(*state, (int64_t[]){1, 9000, 9000, 9001, 9001}, 5, places), 0);
}

static void large_groups_go_by_three_deviations(void **state)
{
    int64_t ns[MOST];
    uint32_t places[MOST];
    for (size_t i = 0; i < MOST; i++)
        ns[i] = 500000 + (int64_t)((i + 1) % MOST);
    assert_int_equal(outliers_find(*state, ns, MOST, places), 0);
    ns[3] = 900000;
    assert_int_equal(outliers_find(*state, ns, MOST, places), 1);
    assert_int_equal(places[0], MOST - 1);
    ns[3] = ns[7] = 1000;
    assert_int_equal(outliers_find(*state, ns, MOST, places), 2);
    assert_true(places[0] == 3 && places[1] == 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_form_of_dixons_ratio_has_its_limit),
        ARENA_TEST(three_distinct_values_are_too_few),
        ARENA_TEST(large_groups_go_by_three_deviations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
