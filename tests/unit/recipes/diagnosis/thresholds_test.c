#include "recipes/diagnosis/thresholds.h"

#include "support/check.h"

static void any_threshold_can_be_overridden_alone(void **state)
{
    uint64_t seed = 7;
    struct error error;
    for (const struct threshold *chosen = THRESHOLDS; chosen->name; chosen++) {
        double value = (double)random_below(&seed, 1000) / 8;
        const char *json = arena_printf(*state, "{\"format\": 1, \"thresholds\": {\"%s\": %.3f}}", chosen->name, value);
        const struct table *thresholds = thresholds_parse(*state, json, strlen(json), &error);
        assert_non_null(thresholds);
        for (const struct threshold *each = THRESHOLDS; each->name; each++)
            assert_true(threshold_value(thresholds, each->name) == (each == chosen ? value : each->value));
        assert_false(threshold_is_crossed(thresholds, chosen->name, value));
        assert_true(threshold_is_crossed(thresholds, chosen->name, value + (chosen->crossing == WHEN_ABOVE ? 1 : -1)));
        assert_null(thresholds_parse(*state, json, random_below(&seed, strlen(json)), &error));
        for (enum language language = 0; language < LANGUAGES; language++)
            assert_true(*chosen->label.in[language] && *chosen->reason.in[language]);
    }
}

static void mistakes_are_named(void **state)
{
    static const char *const CASES[][2] = {
        {"{\n\"format\": }", "line 2"},
        {"{\"thresholds\": {}}", "expected {\"format\": 1"},
        {"{\"format\": 2, \"other\": 1}", "later version"},
        {"{\"format\": 1, \"thresholds\": {\"diagnose.slow_kernel\": 1}}", "did you mean diagnose.slow_kernels?"},
        {"{\"format\": 1, \"thresholds\": {\"diagnose.slow_kernels\": \"2\"}}", "takes a number"},
        {"{\"format\": 1, \"thresholds\": {\"diagnose.slow_kernels\": -1}}", "from 0 up"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct error error;
        assert_null(thresholds_parse(*state, CASES[i][0], strlen(CASES[i][0]), &error));
        assert_int_equal(error.kind, ERROR_USAGE);
        assert_non_null(strstr(error.message, CASES[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(any_threshold_can_be_overridden_alone),
                                       ARENA_TEST(mistakes_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
