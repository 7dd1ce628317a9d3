#include "support/check.h"

#include "base/select.h"
#include "base/sort.h"
#include "recipes/spans.h"

enum { LATEST = 400 };

/* From nearly in order to in none, as `disorder` grows. Lane 0 comes first, so that table_order agrees on the lanes. */
static struct table *random_spans(struct arena *arena, uint64_t seed)
{
    struct table *spans = table_new(arena, "spans", "lane, startNs, endNs");
    uint64_t count = random_below(&seed, 300), disorder = 1 + random_below(&seed, 1 + seed % 3 * 40);
    for (uint64_t row = 0; row < count; row++) {
        uint64_t start = row + random_below(&seed, disorder);
        TABLE_APPEND(spans, INT(row ? random_below(&seed, 2) : 0), INT(start),
                     INT(start + random_below(&seed, row % 20 ? 3 : 15)));
    }
    return spans;
}

static void the_order_is_that_of_the_general_sort(void **state)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        const struct table *spans = random_spans(*state, seed);
        size_t size = spans->row_count * sizeof(uint32_t);
        assert_memory_equal(spans_order(*state, spans, "lane"), table_order(*state, spans, "lane, startNs, -endNs"),
                            size);
        assert_memory_equal(spans_order(*state, spans, NULL), table_order(*state, spans, "startNs, -endNs"), size);
    }
}

static void a_parent_is_the_innermost_span_of_the_lane_around_a_row(void **state)
{
    const struct table *spans =
        table_from_text(*state, "lane, startNs, endNs", "0,2,4;0,0,10;1,3,4;0,5,10;0,6,7;0,8,12;0,2,4");
    const uint32_t in_lanes[] = {1, NO_ROW, NO_ROW, 1, 3, NO_ROW, 0}, in_one[] = {1, NO_ROW, 6, 1, 3, NO_ROW, 0};
    assert_memory_equal(spans_parents(*state, spans, "lane", spans_order(*state, spans, "lane")), in_lanes,
                        sizeof in_lanes);
    assert_memory_equal(spans_parents(*state, spans, NULL, spans_order(*state, spans, NULL)), in_one, sizeof in_one);
}

static void the_covered_time_is_that_of_marking_each_moment(void **state)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        const struct table *spans = random_spans(*state, seed);
        bool expected[LATEST] = {0}, found[LATEST] = {0};
        for (size_t row = 0; row < spans->row_count; row++)
            for (int64_t at = table_ints(spans, "startNs")[row]; at < table_ints(spans, "endNs")[row]; at++)
                expected[at] = true;
        struct intervals covered = spans_covered(*state, spans);
        for (size_t i = 0; i < covered.count; i++) {
            assert_true(!i || covered.items[i - 1].end_ns < covered.items[i].start_ns);
            for (int64_t at = covered.items[i].start_ns; at < covered.items[i].end_ns; at++)
                found[at] = true;
        }
        assert_memory_equal(found, expected, sizeof found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_order_is_that_of_the_general_sort),
        ARENA_TEST(a_parent_is_the_innermost_span_of_the_lane_around_a_row),
        ARENA_TEST(the_covered_time_is_that_of_marking_each_moment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
