#include <inttypes.h>

#include "recipes/model/flops.h"
#include "recipes/model/nesting.h"
#include "recipes/model/side_by_side.h"
#include "support/check.h"

static void operators_belong_to_the_innermost_module(void **state)
{
    struct arena *arena = *state;
    const struct table *modules =
        table_from_text(arena, "name:text, startNs, endNs, isBackward", "C,20,30,0;A,0,100,0;B,10,50,1;D,60,70,0");
    const struct table *operators = table_from_text(arena, "opStartNs, opEndNs", "200,201;20,30;35,40;65,75;5,6");
    struct nesting nesting = nest_operators(arena, modules, operators);
    assert_table(arena, table_select(arena, table_slice(arena, nesting.modules, 1, 3), "name, parent, isBackward"),
                 "B,A,1;C,A/B,1;D,A,0");
    assert_memory_equal(nesting.of_operator, ((uint32_t[]){NO_ROW, 2, 1, 0, 0}), 5 * sizeof(uint32_t));
}

static void a_stated_count_of_flops_reads_back(void **state)
{
    static const char *const MALFORMED[] = {"", "-a", "12", "12-", "0-a", "1.5-a", "1e3-a", " 1-a", "a-1"};
    double flops;
    const char *name;
    for (uint64_t seed = 0, i = 0; i < 2000; i++) {
        uint64_t stated = (random_next(&seed) >> i % 64) | 1;
        assert_true(flops_parse(text_printf(*state, "%" PRIu64 "-mat-mul", stated), &flops, &name));
        assert_true(flops == (double)stated);
        assert_string_equal(name, "mat-mul");
    }
    for (size_t i = 0; i < COUNT_OF(MALFORMED); i++)
        assert_false(flops_parse(text_of(*state, MALFORMED[i]), &flops, &name));
    assert_false(flops_parse(NULL, &flops, &name));
}

/* The texts are those that the peer stored. */
static void a_column_with_a_gap_is_stored_as_text(void **state)
{
    const struct table *report = table_from_text(
        *state, "us:real, count, whole",
        "15.478594618055554,1,1;124.15436111111111,,2;29.727208333333333,3,3;57.22985416666666,4,4;673.463,5,5;,6,6");
    assert_table(*state, with_spaces_for_nulls(*state, report),
                 "15.478594618055554,1.0,1;124.15436111111111, ,2;29.727208333333334,3.0,3;57.229854166666662,4.0,4;"
                 "673.463,5.0,5; ,6.0,6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(operators_belong_to_the_innermost_module),
                                       ARENA_TEST(a_stated_count_of_flops_reads_back),
                                       ARENA_TEST(a_column_with_a_gap_is_stored_as_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
