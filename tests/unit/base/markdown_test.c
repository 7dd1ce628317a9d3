#include "base/markdown.h"

#include "support/check.h"

static void markup_stays_text(void **state)
{
    static const char *const CASES[][2] = {
        {"hcom_allReduce__576_0_1", "hcom_allReduce__576_0_1"},
        {"1.25 ms", "1.25 ms"},
        {"a|b", "a\\|b"},
        {"</script><img src=x>&amp;", "&lt;/script&gt;&lt;img src=x&gt;&amp;amp;"},
        {"_a_ *b* `c` ![d](e)", "\\_a\\_ \\*b\\* \\`c\\` !\\[d\\](e)"},
        {"    - x", "\\- x"},
        {"12. x", "12\\. x"},
        {"# http://a www.b c@d", "\\# http\\://a www\\.b c\\@d"},
        {"a\\", "a\\\\"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(markdown_escape(*state, CASES[i][0]), CASES[i][1]);
    assert_null(strchr(markdown_escape(*state, "a\n# b"), '\n'));
}

static void code_cannot_close_its_fence(void **state)
{
    struct buffer page = {.arena = *state};
    markdown_code(&page, "", "a\n````\nb");
    assert_string_equal(buffer_string(&page), "`````\na\n````\nb\n`````\n\n");
}

static void a_sign_in_a_cell_is_left_alone(void **state)
{
    struct buffer page = {.arena = *state};
    markdown_row(&page, MARKDOWN_CELLS("-1.5", "+2|", "\\-", NULL));
    assert_string_equal(buffer_string(&page), "| -1.5 | +2\\| | \\\\- |  |\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(markup_stays_text), ARENA_TEST(code_cannot_close_its_fence),
                                       ARENA_TEST(a_sign_in_a_cell_is_left_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
