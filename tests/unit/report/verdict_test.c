#include "recipes/diagnosis/finding.h"
#include "report/verdict_json.h"
#include "report/verdict_markdown.h"
#include "support/check.h"

static const struct flag FLAGS[] = {FINDING_FLAGS, {0}};
static const struct result_spec VERDICT[] = VERDICT_SPECS("Test");
static const struct recipe RECIPE = {.name = "test", .folder = "Test"};
static const struct phrase SLOW = {{"{0} is slow on {1}", "{1} 上的 {0} 较慢"}};
static const struct action DRAIN = {
    "drain", LEVEL_HIGH, {{"Drain it", "下线"}}, .basis = GAIN_DERIVED, .least_gain_ns = 1e6, .most_gain_ns = 2e6};

static struct findings *start(struct arena *arena, const char *language)
{
    struct settings *flags = ARENA_NEW(arena, struct settings);
    *flags = settings_create(arena, FLAGS);
    settings_find(flags, "lang")->value = language;
    struct reducer *reducer = ARENA_NEW(arena, struct reducer);
    *reducer = (struct reducer){.arena = arena, .flags = flags, .recipe = &RECIPE};
    return findings_start(reducer);
}

static struct findings *two_findings(struct arena *arena, const char *language)
{
    struct findings *findings = start(arena, language);
    findings_add(findings, "cheap", phrase_plain("cheap"), phrase_plain("-"))->saving_ns = 10;
    struct finding *finding =
        findings_add(findings, "dear", PHRASE_FILL(arena, SLOW, phrase_plain("<b>|{0}"), phrase_number(arena, 5)),
                     phrase_plain("-"));
    finding->saving_ns = 2e6;
    finding->ranks = rank_set_of(arena, (int64_t[]){5, -1}, 2);
    finding_evidence(finding, "diagnose.slow_kernels", 1.3, "a / b", "TASK");
    finding_action(finding, &DRAIN);
    findings_publish(findings, VERDICT, phrase_plain("Title"));
    return findings;
}

static void the_report_has_the_chain_in_either_language(void **state)
{
    const char *page = verdict_markdown(*state, &two_findings(*state, "en")->verdict, NULL, 0);
    assert_non_null(strstr(page, "## 1. &lt;b&gt;\\|{0} is slow on 5\n"));
    assert_non_null(strstr(page, "| 1.30x | &gt; 1.05x | a / b | TASK |\n"));
    assert_non_null(strstr(page, "| Drain it | high |  |  | 1.00 ms to 2.00 ms (derived from this data) |\n"));
    assert_non_null(strstr(page, "## 2. cheap\n"));
    page = verdict_markdown(*state, &two_findings(*state, "zh")->verdict, NULL, 0);
    assert_non_null(strstr(page, "## 1. 5 上的 &lt;b&gt;\\|{0} 较慢\n"));
    assert_non_null(strstr(page, "**预期收益：** 每步 2.00 ms"));
}

static void the_json_is_costliest_first(void **state)
{
    struct mode_outcome mode = {.results = two_findings(*state, "en")->reducer->results};
    const char *json =
        json_finish(*state, findings_json(*state, &(struct outcome){.modes = &mode, .mode_count = 1}), JSON_COMPACT);
    assert_ptr_equal(strstr(json, "[{\"cause\":\"dear\""), json);
    assert_non_null(strstr(json, "\"ranks\":[-1,5]"));
    assert_non_null(strstr(json, "\"saving_ns\":2000000,"));
}

static void no_finding_is_told_from_no_data(void **state)
{
    for (int has_data = 0; has_data < 2; has_data++) {
        struct findings *findings = start(*state, "en");
        assert_false(
            findings_check(findings, "diagnose.slow_kernels", NULL, has_data ? 1.01 : NULL_REAL, (struct phrase){0}));
        findings_publish(findings, VERDICT, phrase_plain("Title"));
        const char *page = verdict_markdown(*state, &findings->verdict, NULL, 0);
        assert_non_null(strstr(page, has_data ? "Nothing crosses a threshold." : "The data cannot tell."));
        assert_non_null(strstr(page, has_data ? "| 1.01x | &gt; 1.05x | within |" : "| cannot tell |"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(the_report_has_the_chain_in_either_language),
                                       ARENA_TEST(the_json_is_costliest_first),
                                       ARENA_TEST(no_finding_is_told_from_no_data)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
