#include "support/check.h"

#include <jansson.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/quote.h"
#include "output/notify/prometheus.h"
#include "output/notify/service.h"

static const struct notice PLAIN = {"n1", "Slower", "by 5%", NULL, "{\"a\": 1}"};

static struct channel channel_of(enum channel_kind kind, const char *secret)
{
    struct channel channel = CHANNEL_DEFAULTS;
    channel.kind = kind;
    channel.url = "http://me:pw@127.0.0.1/hook/0123456789/send?access_token=t0ken";
    channel.secret = secret;
    return channel;
}

static struct post compose(struct arena *arena, enum channel_kind kind, const char *secret, struct notice notice)
{
    struct channel channel = channel_of(kind, secret);
    struct post post;
    struct error error;
    assert_true(service_compose(arena, &channel, &notice, 1700000000123, &post, &error));
    return post;
}

static const char *text_sent(struct arena *arena, enum channel_kind kind, struct notice notice)
{
    json_t *body = json_loads(compose(arena, kind, NULL, notice).body, 0, NULL);
    json_t *text = json_object_get(kind == CHANNEL_FEISHU ? json_object_get(body, "content") : body, "text");
    const char *copy =
        arena_strdup(arena, json_string_value(json_is_object(text) ? json_object_get(text, "content") : text));
    json_decref(body);
    return copy;
}

/* The signatures were worked out with Python's hmac. */
static void each_service_gets_its_own_signature(void **state)
{
    assert_string_equal(compose(*state, CHANNEL_FEISHU, "SECtest", PLAIN).body,
                        "{\"msg_type\":\"text\",\"content\":{\"text\":\"Slower\\nby 5%\"},\"timestamp\":\"1700000000\","
                        "\"sign\":\"G7XpBpG8NgG02fJOAhX6FRAObIljmFoxVReo8I62pEk=\"}\n");
    assert_string_equal(
        strchr(compose(*state, CHANNEL_DINGTALK, "SECtest", PLAIN).url, '?'),
        "?access_token=t0ken&timestamp=1700000000123&sign=lrMq5E54T40t3FfGVjxdvoqIbXlWY6mzkZYiVoI6emk%3D");
    assert_string_equal(
        compose(*state, CHANNEL_JSON, "SECtest", PLAIN).header,
        "X-Msprof-Cluster-Signature: sha256=de0fcdff1157b42bef2f550a7ca1c0e5db54c0d72ffcdf55a1398ab509288b63");
}

static void text_mentions_nobody(void **state)
{
    struct notice notice = {"n", "a\nb", "<!channel> & <at user_id=\"all\"> <@li>\r\n\x1b\xff\n", "/r"};
    assert_string_equal(text_sent(*state, CHANNEL_SLACK, notice),
                        "a b\n&lt;!channel&gt; &amp; &lt;at user_id=\"all\"&gt; &lt;@li&gt;\n\uFFFD\uFFFD\n/r");
    for (enum channel_kind kind = CHANNEL_FEISHU; kind <= CHANNEL_WECOM; kind += 2)
        assert_string_equal(text_sent(*state, kind, notice),
                            "a b\n＜!channel> & ＜at user_id=\"all\"> ＜＠li>\n\uFFFD\uFFFD\n/r");
    assert_null(strchr(text_sent(*state, CHANNEL_DINGTALK, notice), '@'));
}

static const char *random_text(struct arena *arena, uint64_t *seed, size_t most)
{
    static const char *const PIECES[] = {"a", "慢", "😀", "\"", "\\", "\n", "<", "@", "&", "\x01", "\xe6", "\t"};
    struct buffer text = {.arena = arena};
    for (uint64_t left = random_below(seed, most); left; left--)
        buffer_puts(&text, PIECES[random_below(seed, COUNT_OF(PIECES))]);
    return buffer_string(&text);
}

static void any_text_fits_and_keeps_its_link(void **state)
{
    uint64_t seed = 9;
    for (size_t i = 0; i < 200; i++) {
        enum channel_kind kind = CHANNEL_SLACK + i % 4;
        struct notice notice = {"n", random_text(*state, &seed, i % 5 ? 30 : 4000),
                                random_text(*state, &seed, i % 3 ? 1500 : 15000), "/reports/x.html"};
        const char *text = text_sent(*state, kind, notice);
        assert_true(strlen(text) <= (kind == CHANNEL_WECOM ? 2048 : kind == CHANNEL_SLACK ? 4000 : 19000));
        assert_true(strlen(compose(*state, kind, kind == CHANNEL_FEISHU ? "s" : NULL, notice).body) < 20000);
        assert_string_equal(utf8_clean(*state, text, false), text);
        assert_string_equal(strrchr(text, '\n'), "\n/reports/x.html");
        assert_null(strchr(text, kind == CHANNEL_DINGTALK ? '@' : '<'));
        for (const char *at = text; kind == CHANNEL_SLACK && (at = strchr(at, '&')); at++)
            assert_true(!strncmp(at, "&amp;", 5) || !strncmp(at, "&lt;", 4));
    }
}

static void a_cut_uses_the_room_and_says_so(void **state)
{
    char *text = arena_zalloc(*state, 3000, 1);
    memset(text, 'x', 2043);
    assert_string_equal(text_sent(*state, CHANNEL_WECOM, (struct notice){"n", "T", text}) + 2, text);
    text[2043] = 'x';
    assert_string_equal(text_sent(*state, CHANNEL_WECOM, (struct notice){"n", "T", text}) + 2 + 2039, "x…");
}

static void answers_are_read_in_each_services_way(void **state)
{
    static const struct {
        enum channel_kind kind;
        enum fate fate;
        long status;
        const char *answer, *reason;
    } CASES[] = {
        {CHANNEL_JSON, FATE_DELIVERED, 204, ""},
        {CHANNEL_JSON, FATE_MAY_PASS, 503, "t0ken", "the webhook answered with status 503"},
        {CHANNEL_JSON, FATE_REFUSED, 302, ""},
        {CHANNEL_SLACK, FATE_DELIVERED, 200, "ok"},
        {CHANNEL_SLACK, FATE_REFUSED, 200, "<html>Log in</html>"},
        {CHANNEL_SLACK, FATE_REFUSED, 404, "no_service", "Slack answered with status 404: no_service"},
        {CHANNEL_SLACK, FATE_MAY_PASS, 429, "rate_limited"},
        {CHANNEL_FEISHU, FATE_DELIVERED, 200, "{\"code\":0}"},
        {CHANNEL_FEISHU, FATE_DELIVERED, 200, "{\"StatusCode\":0}"},
        {CHANNEL_FEISHU, FATE_REFUSED, 200, "{\"code\":19021,\"StatusCode\":0}", "Feishu answered with error 19021"},
        {CHANNEL_FEISHU, FATE_MAY_PASS, 200, "{\"code\":11232}"},
        {CHANNEL_FEISHU, FATE_REFUSED, 200, "{\"code\":\"0\"}"},
        {CHANNEL_DINGTALK, FATE_MAY_PASS, 200, "{\"errcode\":410100}"},
        {CHANNEL_DINGTALK, FATE_MAY_PASS, 502, "{\"errcode\":0}"},
        {CHANNEL_DINGTALK, FATE_REFUSED, 200,
         "{\"errcode\":310000,\"errmsg\":\"access_token t0ken SEC pw\\n0123456789\"}",
         "DingTalk answered with error 310000: access_token *** *** *** ***"},
        {CHANNEL_WECOM, FATE_DELIVERED, 200, "{\"errcode\":0,\"errmsg\":\"ok\"}"},
        {CHANNEL_WECOM, FATE_MAY_PASS, 200, "{\"errcode\":45009}"},
        {CHANNEL_WECOM, FATE_REFUSED, 200, "[]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct channel channel = channel_of(CASES[i].kind, "SEC");
        struct attempt attempt = service_judge(*state, &channel, CASES[i].status, CASES[i].answer);
        assert_int_equal(attempt.fate, CASES[i].fate);
        if (CASES[i].reason)
            assert_string_equal(attempt.reason, CASES[i].reason);
    }
}

static void a_wrong_setting_is_named_and_not_shown(void **state)
{
    (void)state;
    static const struct {
        struct channel channel;
        const char *field;
    } CASES[] = {
        {{CHANNEL_JSON, "file:///t0ken", NULL, NULL, 1, 0, 1}, "url"},
        {{CHANNEL_JSON, "http://", NULL, NULL, 1, 0, 1}, "url"},
        {{CHANNEL_JSON, "http://127.0.0.1/t0ken\n", NULL, NULL, 1, 0, 1}, "url"},
        {{CHANNEL_SLACK, "http://127.0.0.1/", "t0ken", NULL, 1, 0, 1}, "secret"},
        {{CHANNEL_COMMAND, NULL, NULL, NULL, 1, 0, 1}, "command"},
        {{CHANNEL_COMMAND, NULL, NULL, "true", 0, 0, 1}, "attempts"},
        {{CHANNEL_COMMAND, NULL, NULL, "true", 1, NAN, 1}, "backoff_s"},
        {{CHANNEL_COMMAND, NULL, NULL, "true", 1, 0, 0}, "timeout_s"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *field;
        struct error error;
        assert_false(channel_check(&CASES[i].channel, &field, &error));
        assert_string_equal(field, CASES[i].field);
        assert_null(strstr(error.message, "t0ken"));
    }
}

/* Runs `script` in a new folder, and returns what it left in the file "out". */
static const char *hook(struct arena *arena, const char *script, struct notice notice, double timeout_s,
                        const char *failure)
{
    const char *folder = temporary_folder(arena);
    struct channel channel = {CHANNEL_COMMAND,
                              .command = arena_printf(arena, "cd %s; %s", shell_quote(arena, folder), script),
                              .attempts = 3, .timeout_s = timeout_s};
    struct error error;
    assert_int_equal(notify_send(&channel, &notice, &error), !failure);
    if (failure)
        assert_string_equal(error.message, failure);
    size_t size;
    return file_read(arena, path_join(arena, folder, "out"), 1 << 20, &size, &error);
}

static void a_command_gets_the_notice_as_data(void **state)
{
    struct notice notice = {"n1", "$(exit 1)\nBcc: x", "~!id\n.\nend", "/r"};
    assert_string_equal(
        hook(*state, "{ printf '%s|' \"$NOTICE_ID\" \"$NOTICE_TITLE\" \"$NOTICE_LINK\"; cat; } >out", notice, 60, NULL),
        "n1|$(exit 1) Bcc: x|/r|$(exit 1) Bcc: x\n ~!id\n .\nend\n/r\n");
    assert_non_null(strstr(hook(*state, "cat \"$NOTICE_JSON\" >out", PLAIN, 60, NULL), "\"details\":{\"a\":1}}"));
}

static void a_command_is_retried_unless_it_cannot_run(void **state)
{
    assert_string_equal(hook(*state, "echo >>out; test $(wc -l <out) = 2", PLAIN, 60, NULL), "\n\n");
    assert_string_equal(hook(*state, "echo >>out; exit 75", PLAIN, 60, "the command exited with 75 (attempt 3)"),
                        "\n\n\n");
    assert_string_equal(
        hook(*state, "echo >>out; ./absent 2>/dev/null", PLAIN, 60, "the shell cannot find or run the command"), "\n");
    assert_null(hook(*state, "sleep 60; echo >out", PLAIN, 0.05, "the command took over 0.05 seconds (attempt 3)"));
}

static void gauges_are_grouped_escaped_and_readable(void **state)
{
    const struct gauge gauges[] = {{"b_seconds", "B\\.", {{"name", "x\"\\\n\xff"}, {"host", "h"}}, 0.25},
                                   {"a", "A.", .value = NAN},
                                   {"b_seconds", "B\\.", {{"name", "a"}}, -INFINITY},
                                   {"b_seconds", "B\\.", {{"name", "a"}}, 2}};
    const char *path = path_join(*state, temporary_folder(*state), "m.prom");
    struct error error;
    size_t size;
    struct stat status;
    mode_t mask = umask(077);
    assert_true(prometheus_write(path, gauges, COUNT_OF(gauges), &error));
    umask(mask);
    assert_string_equal(file_read(*state, path, 1000, &size, &error),
                        "# HELP a A.\n# TYPE a gauge\na NaN\n# HELP b_seconds B\\\\.\n# TYPE b_seconds gauge\n"
                        "b_seconds{name=\"a\"} -Inf\nb_seconds{name=\"x\\\"\\\\\\n\uFFFD\",host=\"h\"} 0.25\n");
    assert_true(!stat(path, &status) && (status.st_mode & 0777) == 0644);
    assert_false(prometheus_write(path_join(*state, path, "below-a-file"), gauges, 1, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_service_gets_its_own_signature),    ARENA_TEST(text_mentions_nobody),
        ARENA_TEST(any_text_fits_and_keeps_its_link),       ARENA_TEST(a_cut_uses_the_room_and_says_so),
        ARENA_TEST(answers_are_read_in_each_services_way),  ARENA_TEST(a_wrong_setting_is_named_and_not_shown),
        ARENA_TEST(a_command_gets_the_notice_as_data),      ARENA_TEST(a_command_is_retried_unless_it_cannot_run),
        ARENA_TEST(gauges_are_grouped_escaped_and_readable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
