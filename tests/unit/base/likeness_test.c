#include "base/likeness.h"

#include "base/buffer.h"
#include "support/check.h"

static double of(struct arena *arena, const char *a, const char *b)
{
    return likeness(arena, text_of(arena, a), text_of(arena, b));
}

static void counts_the_longest_blocks_first(void **state)
{
    assert_true(of(*state, "abcd", "bcde") == 0.75);
    assert_true(of(*state, "tide", "diet") == 0.25); /* the t, which leaves nothing on either side */
    assert_true(of(*state, "diet", "tide") == 0.5);
    assert_true(of(*state, "Qwen3MoeAttention", "Qwen3MoeFlashAttention") == 34.0 / 39);
    assert_true(of(*state, "注意力", "注意") == 0.8);
    assert_true(of(*state, "a\xa3\xa3\xa3\xa3", "b\xa3\xa3\xa3\xa3") == 0);
    assert_true(of(*state, "", "") == 1 && of(*state, "a", "") == 0);
}

static void a_long_name_starts_no_match_on_a_common_character(void **state)
{
    char a[202] = "x", b[202] = "y";
    memset(a + 1, 'a', 198);
    memset(b + 1, 'a', 198);
    assert_true(of(*state, a, b) == 198.0 / 199);
    a[199] = b[199] = 'a';
    assert_true(of(*state, a, b) == 0);
}

static void the_bound_holds_for_any_bytes(void **state)
{
    static const char *const PIECES[] = {"a", "b", "/", "é", "注", "\x80", "\xe6"};
    for (uint64_t seed = 0, i = 0; i < 2000; i++) {
        const struct text *texts[2];
        for (size_t side = 0; side < 2; side++) {
            struct buffer text = {.arena = *state};
            for (uint64_t left = random_below(&seed, i % 50 ? 20 : 300); left; left--)
                buffer_puts(&text, PIECES[random_below(&seed, COUNT_OF(PIECES))]);
            texts[side] = text_of(*state, buffer_string(&text));
        }
        double bound = likeness_bound(texts[0], texts[1]);
        assert_true(likeness(*state, texts[0], texts[1]) <= bound && bound <= 1);
        assert_true(likeness(*state, texts[0], texts[0]) == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(counts_the_longest_blocks_first),
                                       ARENA_TEST(a_long_name_starts_no_match_on_a_common_character),
                                       ARENA_TEST(the_bound_holds_for_any_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
