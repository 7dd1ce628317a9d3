#include "support/check.h"

#include "base/sort.h"
#include "recipes/diagnosis/cluster/median.h"

static void medians_are_the_middle_of_the_sorted_values(void **state)
{
    enum { MOST = 60 };
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        double values[MOST], again[MOST];
        int64_t sorted[MOST];
        size_t count = random_below(&seed, MOST), kept = 0;
        for (size_t i = 0; i < count; i++) {
            int64_t value = (int64_t)random_below(&seed, 2 + round % 50);
            values[i] = again[i] = value ? (double)(sorted[kept++] = value) : NULL_REAL;
        }
        sort_ints(*state, sorted, kept);
        double lower = lower_median(values, count), upper = upper_median(again, count);
        size_t below = (kept - 1) / 2, above = kept / 2;
        assert_true(kept ? lower == (double)sorted[below] : isnan(lower));
        assert_true(kept ? upper == (double)sorted[above] : isnan(upper));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(medians_are_the_middle_of_the_sorted_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
