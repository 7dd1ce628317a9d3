/* The small parsers behind the modes on time and ranks: each reads back what was written, for random input. */
#include "support/check.h"

#include "base/buffer.h"
#include "base/select.h"
#include "recipes/meetings.h"
#include "recipes/ranks/tokens.h"
#include "recipes/time/parallel_types.h"

enum { TRIALS = 300 };

static int64_t tokens_of(const char *shapes)
{
    return tokens_of_shapes(shapes, strlen(shapes));
}

static void tokens_are_the_first_dimensions_but_the_last_two(void **state)
{
    assert_int_equal(tokens_of("\"512,7168;8,7168,2048;;;8\""), 512);
    assert_int_equal(tokens_of("4,4;4"), 0);
    const char *const bad[] = {"", "\"\"", "N/A", "5,5", ";;;", "x,1;2;3", "9223372036854775807;1;0;0"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_true(tokens_of(bad[i]) == NULL_INT);
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct buffer shapes = {.arena = *state};
        int64_t expected = 0;
        for (uint64_t left = 2 + random_below(&seed, 6); left; left--) {
            int first = (int)random_below(&seed, 100000);
            expected += left > 2 ? first : 0;
            buffer_printf(&shapes, "%s%d%s;%s", random_below(&seed, 2) ? " " : "", first,
                          random_below(&seed, 2) ? ",64,8" : "", random_below(&seed, 2) ? ";;" : "");
        }
        assert_int_equal(tokens_of(buffer_string(&shapes)), expected);
    }
}

static void parallel_types_are_read_back(void **state)
{
    assert_table(*state, parallel_types_parse(*state, " dp , edp;tp"), "0,dp,dp+edp;0,edp,dp+edp;1,tp,tp");
    const char *const bad[] = {"", " ", "dp;", ";dp", "dp;;tp", "dp,", "dp, ,tp"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_null(parallel_types_parse(*state, bad[i]));
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct buffer list = {.arena = *state};
        struct table *expected = table_new(*state, "roles", "number, role:text");
        for (int64_t number = 0, left = 1 + (int64_t)random_below(&seed, 8); left; left--) {
            const struct text *role = text_printf(*state, "role %d", (int)random_below(&seed, 50));
            bool ends_set = random_below(&seed, 2);
            TABLE_APPEND(expected, INT(number), TEXT(role));
            buffer_printf(&list, "%*s%s%*s%s", (int)random_below(&seed, 3), "", role->chars,
                          (int)random_below(&seed, 3), "",
                          left == 1  ? ""
                          : ends_set ? ";"
                                     : ",");
            number += ends_set;
        }
        assert_tables_equal(table_select(*state, parallel_types_parse(*state, buffer_string(&list)), "number, role"),
                            expected);
    }
}

static struct table *roles_of(struct arena *arena, const char *json)
{
    struct error error;
    return group_roles_parse(arena, text_of(arena, json), &error);
}

static void group_roles_are_read_back(void **state)
{
    assert_table(*state, roles_of(*state, "{\"a\": 1, \"b\": {\"group_rank\": \"x\"}}"), "b,,,");
    assert_null(roles_of(*state, "[1]"));
    assert_table(*state, group_roles_members(*state, text_of(*state, "[8, \"x\", -1, [3], 0]")), "8;0");
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct buffer json = {.arena = *state};
        struct table *expected = table_new(*state, "groups", "GroupName:text, role:text, ranks:text, place");
        for (int group = 0, count = 1 + (int)random_below(&seed, 5); group < count; group++) {
            struct buffer list = {.arena = *state};
            struct table *members = table_new(*state, "members", "rank");
            int size = 1 + (int)random_below(&seed, 9), place = (int)random_below(&seed, (uint64_t)size);
            for (int i = 0; i < size; i++) {
                TABLE_APPEND(members, INT(random_below(&seed, 5000)));
                buffer_printf(&list, "%s%d", i ? ", " : "[", (int)table_ints(members, "rank")[i]);
            }
            const struct text *ranks = text_printf(*state, "%s]", buffer_string(&list));
            assert_tables_equal(group_roles_members(*state, ranks), members);
            buffer_printf(&json, "%s\"g%d\": {\"global_ranks\": %s, \"group_rank\": %d, \"group_name\": \"r%d\"}",
                          group ? "," : "{", count - group, ranks->chars, place, size);
            TABLE_APPEND(expected, TEXT(text_printf(*state, "g%d", count - group)),
                         TEXT(text_printf(*state, "r%d", size)), TEXT(ranks), INT(place));
        }
        assert_null(roles_of(*state, buffer_string(&json)));
        buffer_puts(&json, "}");
        assert_tables_equal(roles_of(*state, buffer_string(&json)), expected);
    }
}

static void operators_are_known_by_their_names(void **state)
{
    static const struct {
        const char *name;
        enum operator_kind kind;
    } CASES[] = {{"hcom_send__576_0_1", OPERATOR_SEND},
                 {"HcclSend_576_0_1", OPERATOR_SEND},
                 {"hcom_receive__576_0_1", OPERATOR_RECEIVE},
                 {"HcclRecv_576_0_1", OPERATOR_RECEIVE},
                 {"hcom_batchSendRecv__576_0_1", OPERATOR_BATCH},
                 {"hcom_reduceScatter__576_0_1", OPERATOR_COLLECTIVE},
                 {"hcom_scatter__576_0_1", OPERATOR_COLLECTIVE},
                 {"hcom_broadcast__576_0_1", OPERATOR_COLLECTIVE},
                 {"", OPERATOR_COLLECTIVE}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_int_equal(operator_kind_of(text_of(*state, CASES[i].name)), CASES[i].kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(tokens_are_the_first_dimensions_but_the_last_two),
        ARENA_TEST(parallel_types_are_read_back),
        ARENA_TEST(group_roles_are_read_back),
        ARENA_TEST(operators_are_known_by_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
