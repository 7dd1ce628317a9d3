#include "coordinator/nightly/config.h"

#include "base/buffer.h"
#include "support/check.h"

enum { ROUNDS = 300, MOST_JOBS = 4, KEYS = 6, LINES_BEFORE_JOBS = 1 };

struct planned_job {
    uint64_t keep_runs, recent_runs, settle_minutes, percent;
    const char *lines[KEYS]; /* shuffled */
};

static struct planned_job plan_job(struct arena *arena, uint64_t *seed, size_t number)
{
    struct planned_job job = {1 + random_below(seed, 999), 1 + random_below(seed, 365), random_below(seed, 99),
                              random_below(seed, 99)};
    const char *lines[KEYS] = {
        arena_printf(arena, "\"name\": \"任务-%zu\"", number),
        "\"path\": \"a \\\"b\\\"/*\"",
        arena_printf(arena, "\"keep_runs\": %d", (int)job.keep_runs),
        arena_printf(arena, "\"recent_runs\": %d.0", (int)job.recent_runs),
        arena_printf(arena, "\"settle_minutes\": %d", (int)job.settle_minutes),
        arena_printf(arena, "\"thresholds\": {\"nightly.noise\": %d}", (int)job.percent),
    };
    for (size_t i = 0; i < KEYS; i++) {
        size_t other = random_below(seed, i + 1);
        job.lines[i] = job.lines[other];
        job.lines[other] = lines[i];
    }
    return job;
}

/* Each key of a job has a line of its own. */
static bool parse(struct arena *arena, const struct planned_job *jobs, size_t count, struct nightly_config *config,
                  struct error *error)
{
    struct buffer text = {.arena = arena};
    buffer_puts(&text, "{\"format\": 1, \"output\": \"out\", \"thresholds\": {\"nightly.regression\": 2}, \"jobs\": [");
    for (size_t i = 0; i < count; i++)
        for (size_t key = 0; key < KEYS; key++)
            buffer_printf(&text, "\n%s%s%s",
                          key ? ","
                          : i ? ",{"
                              : "{",
                          jobs[i].lines[key], key == KEYS - 1 ? "}" : "");
    buffer_puts(&text, "]}");
    return config_parse(arena, text.bytes, text.size, "/site", config, error);
}

static void random_configs_read_back_and_each_mistake_names_its_line_and_key(void **state)
{
    static const char *const WRONG[] = {"null", "-1", "[\"SECRET\"]", "true", "\"\""};
    struct arena *arena = *state;
    uint64_t seed = 9;
    for (size_t round = 0; round < ROUNDS; round++) {
        struct planned_job jobs[MOST_JOBS];
        struct nightly_config config;
        struct error error;
        size_t count = 1 + random_below(&seed, MOST_JOBS);
        for (size_t i = 0; i < count; i++)
            jobs[i] = plan_job(arena, &seed, i);
        assert_true(parse(arena, jobs, count, &config, &error));
        assert_string_equal(config.output, "/site/out");
        assert_int_equal(config.job_count, count);
        for (size_t i = 0; i < count; i++) {
            const struct nightly_job *job = &config.jobs[i];
            assert_string_equal(job->name, arena_printf(arena, "任务-%zu", i));
            assert_string_equal(job->pattern, "a \"b\"/*");
            assert_int_equal(job->keep_runs, jobs[i].keep_runs);
            assert_int_equal(job->recent_runs, jobs[i].recent_runs);
            assert_true(job->settle_s == 60.0 * (double)jobs[i].settle_minutes);
            assert_true(threshold_value(job->thresholds, "nightly.noise") == (double)jobs[i].percent);
            assert_true(threshold_value(job->thresholds, "nightly.regression") == 2);
        }

        size_t job = random_below(&seed, count), line = random_below(&seed, KEYS);
        const char *old = jobs[job].lines[line] + 1;
        const char *key = arena_printf(arena, "%.*s%s", (int)strcspn(old, "\""), old, round % 3 ? "" : "x");
        jobs[job].lines[line] = arena_printf(arena, "\"%s\": %s", key, WRONG[random_below(&seed, COUNT_OF(WRONG))]);
        assert_false(parse(arena, jobs, count, &config, &error));
        const char *start =
            arena_printf(arena, "line %zu: jobs[%zu].%s: ", LINES_BEFORE_JOBS + 1 + job * KEYS + line, job, key);
        assert_string_equal(arena_strndup(arena, error.message, MIN_OF(strlen(start), strlen(error.message))), start);
        assert_null(strstr(error.message, "SECRET"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(random_configs_read_back_and_each_mistake_names_its_line_and_key)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
