#include "recipes/diagnosis/cluster/host_map.h"

#include "base/buffer.h"
#include "support/check.h"

static void random_maps_give_each_host_its_name(void **state)
{
    enum { HOSTS = 20 };
    static const char *const SPACES[] = {" ", "\t", "  \t"}, *const ENDS[] = {"\n", "\r\n", " # a note\n", "\n\n"};
    for (uint64_t trial = 0; trial < 100; trial++) {
        uint64_t seed = trial;
        struct buffer text = {.arena = *state};
        for (int host = 0; host < HOSTS; host++) {
            if (random_below(&seed, 2))
                buffer_printf(&text, "ranks:%d-%d,%d", 8 * host, 8 * host + 2, 8 * host + 5);
            else
                buffer_printf(&text, "%d", 1000 + host);
            buffer_printf(&text, "%snode%d%s", SPACES[random_below(&seed, 3)], host, ENDS[random_below(&seed, 4)]);
        }
        struct error error;
        const struct table *map = host_map_parse(*state, text.bytes, text.size, &error);
        for (int64_t host = 0; host < HOSTS; host++) {
            const struct text *name = host_map_find(map, text_printf(*state, "%d", 1000 + (int)host), 8 * host + 5);
            assert_string_equal(text_chars(name), arena_printf(*state, "node%d", (int)host));
            assert_null(host_map_find(map, NULL, 8 * host + 3));
        }
    }
}

static void a_mistake_names_its_line(void **state)
{
    static const char *const WRONG[] = {"1 a\n2", "\n1 a b", "# x\nranks:3-x a"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++) {
        struct error error;
        assert_null(host_map_parse(*state, WRONG[i], strlen(WRONG[i]), &error));
        assert_non_null(strstr(error.message, "line 2"));
    }
}

static void a_byte_order_mark_is_skipped_and_a_zero_byte_refused(void **state)
{
    static const char MARKED[] = "\xef\xbb\xbfranks:0-7 node0", CUT[] = "1 a\0\n2 b";
    struct error error;
    const struct table *map = host_map_parse(*state, MARKED, strlen(MARKED), &error);
    assert_string_equal(text_chars(host_map_find(map, NULL, 3)), "node0");
    assert_null(host_map_parse(*state, CUT, sizeof CUT - 1, &error));
    assert_non_null(strstr(error.message, "zero byte"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(random_maps_give_each_host_its_name),
                                       ARENA_TEST(a_mistake_names_its_line),
                                       ARENA_TEST(a_byte_order_mark_is_skipped_and_a_zero_byte_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
