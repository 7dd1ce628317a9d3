#include "support/check.h"

#include "base/buffer.h"
#include "cli/serve/request.h"

#define TOKEN "5ecret"
#define JOB "/v1/jobs/0123456789abcdef"

static struct head head_of(const char *method, const char *target)
{
    return (struct head){method, target, "127.0.0.1:80", .authorization = "Bearer " TOKEN, .content_length = "0"};
}

/* 0 if it is accepted. */
static unsigned status_of(struct arena *arena, struct head head, struct request *request)
{
    struct reply reply = {arena};
    bool ok = request_parse(&head, TOKEN, request, &reply);
    assert_int_equal(ok, !reply.status);
    return reply.status;
}

static void each_route_is_found(void **state)
{
    static const struct {
        const char *method, *target;
        unsigned status;
        enum route route;
    } CASES[] = {
        {"GET", "/?a=b", 0, ROUTE_START_PAGE},
        {"HEAD", "/v1/jobs", 0, ROUTE_LIST_JOBS},
        {"POST", "/v1/jobs", 0, ROUTE_CREATE_JOB},
        {"GET", JOB, 0, ROUTE_SHOW_JOB},
        {"DELETE", JOB, 0, ROUTE_DELETE_JOB},
        {"PUT", JOB "/files/a/..b/c.", 0, ROUTE_PUT_FILE},
        {"GET", JOB "/report", 0, ROUTE_REPORT},
        {"GET", JOB "/timeline?rank=-1", 0, ROUTE_TIMELINE},
        {"GET", "", 404},
        {"GET", "/v1/jobs/", 404},
        {"GET", "/v1/jobs/:", 404},
        {"GET", "/v2/jobs", 404},
        {"GET", JOB "0", 404},
        {"GET", JOB "/report/x", 404},
        {"GET", JOB "/files/a", 405},
        {"OPTIONS", "/v1/jobs", 405},
        {"PUT", JOB "/files/", 400},
        {"PUT", JOB "/files//etc", 400},
        {"PUT", JOB "/files/a/%2e%2E%2fb", 400},
        {"PUT", JOB "/files/a%00b", 400},
        {"PUT", JOB "/files/a%2", 400},
        {"GET", JOB "/timeline", 400},
        {"GET", JOB "/timeline?rank=1x", 400},
        {"GET", JOB "/timeline?rank=1&events=0", 400},
        {"GET", JOB "/timeline?rank=1&start_ns=2&end_ns=1", 400},
        {"GET", JOB "/timeline?rank=1&end_ns=9223372036854775808", 400},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct request request;
        assert_int_equal(status_of(*state, head_of(CASES[i].method, CASES[i].target), &request), CASES[i].status);
        if (!CASES[i].status)
            assert_int_equal(request.route, CASES[i].route);
    }
}

static void only_loopback_pages_with_the_token_pass(void **state)
{
    static const struct {
        const char *host, *origin, *authorization, *target;
        unsigned status;
    } CASES[] = {
        {"LocalHost:9000", "http://localhost:9000", NULL, "/?x=1&token=" TOKEN, 0},
        {"[::1]", NULL, "bearer " TOKEN, "/", 0},
        {NULL, NULL, "Bearer " TOKEN, "/", 403},
        {"localhost.example", NULL, "Bearer " TOKEN, "/", 403},
        {"127.0.0.1:80@example", NULL, "Bearer " TOKEN, "/", 403},
        {"127.0.0.1:80", "http://127.0.0.1:81", "Bearer " TOKEN, "/", 403},
        {"127.0.0.1:80", "null", "Bearer " TOKEN, "/", 403},
        {"localhost", NULL, NULL, "/absent", 401},
        {"localhost", NULL, "Bearer ", "/", 401},
        {"localhost", NULL, "Bearer 5ecreT", "/", 401},
        {"localhost", NULL, NULL, "/?token=" TOKEN "0", 401},
        {"localhost", NULL, NULL, "/?mytoken=" TOKEN, 401},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct request request;
        struct head head = {"GET", CASES[i].target, CASES[i].host, CASES[i].origin, CASES[i].authorization};
        assert_int_equal(status_of(*state, head, &request), CASES[i].status);
    }
}

static void any_name_arrives_whole_or_is_refused(void **state)
{
    static const char *const PARTS[] = {"a", "性能 %+?#&", "..", ".", "", "...", "a\nb", "\\..\\", "\xff"};
    uint64_t seed = 4;
    size_t accepted = 0;
    for (size_t i = 0; i < 3000; i++) {
        struct buffer name = {.arena = *state}, target = {.arena = *state};
        bool is_plain = true;
        for (uint64_t depth = 0, count = 1 + random_below(&seed, 4); depth < count; depth++) {
            uint64_t part = random_below(&seed, COUNT_OF(PARTS));
            is_plain &= part < 2 || part == 5 || part > 6;
            buffer_printf(&name, "%s%s", depth ? "/" : "", PARTS[part]);
        }
        buffer_puts(&target, JOB "/files/");
        for (const char *at = buffer_string(&name); *at; at++) {
            uint64_t form = strchr("%?", *at) ? 0 : random_below(&seed, 3);
            buffer_printf(&target, form == 2 ? "%c" : form ? "%%%02x" : "%%%02X", (unsigned char)*at);
        }
        struct request request;
        assert_int_equal(status_of(*state, head_of("PUT", buffer_string(&target)), &request), is_plain ? 0 : 400);
        if (is_plain)
            assert_string_equal(request.file, buffer_string(&name));
        accepted += is_plain;
    }
    assert_in_range(accepted, 300, 2700);
}

static void a_name_may_reach_its_limits(void **state)
{
    static const struct {
        int levels, bytes_of_each, bytes_of_last;
        unsigned status;
    } CASES[] = {{32, 1, 1, 0},    {33, 1, 1, 400},  {1, 0, 255, 0},
                 {1, 0, 256, 400}, {5, 204, 204, 0}, {5, 204, 205, 400}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct buffer target = {.arena = *state};
        buffer_puts(&target, JOB "/files");
        for (int left = CASES[i].levels; left; left--)
            buffer_printf(&target, "/%0*d", left > 1 ? CASES[i].bytes_of_each : CASES[i].bytes_of_last, 0);
        struct request request;
        assert_int_equal(status_of(*state, head_of("PUT", buffer_string(&target)), &request), CASES[i].status);
    }
}

static void a_window_keeps_every_nanosecond(void **state)
{
    uint64_t seed = 5;
    for (size_t i = 0; i < 1000; i++) {
        long long a = (long long)random_next(&seed), b = (long long)random_next(&seed);
        struct request request;
        const char *target = arena_printf(*state, JOB "/timeline?end_ns=%lld&rank=%zu&start_ns=%lld", b, i, a);
        assert_int_equal(status_of(*state, head_of("GET", target), &request), a > b ? 400 : 0);
        assert_true(a > b ||
                    (request.window.start_ns == a && request.window.end_ns == b && request.rank == (int64_t)i));
    }
}

static void an_order_has_one_of_two_forms(void **state)
{
    static const struct {
        const char *body;
        unsigned status;
    } CASES[] = {
        {"{\"path\": \"a\"}", 0},
        {"{\"name\": \"a\", \"files\": 1000000, \"bytes\": 0}", 0},
        {"{\"name\": \"a\", \"files\": 1000001, \"bytes\": 0}", 413},
        {"{\"name\": \"a\", \"files\": 0, \"bytes\": 0}", 400},
        {"{\"name\": \"a\", \"files\": 1, \"bytes\": -1}", 400},
        {"{\"path\": \"a\", \"name\": \"a\", \"files\": 1, \"bytes\": 1}", 400},
        {"{\"path\": \"a\\u0000b\"}", 400},
        {"{\"path\": \"\"}", 400},
        {"[]", 400},
        {"", 400},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct reply reply = {*state};
        struct job_order order;
        assert_int_equal(order_parse(CASES[i].body, strlen(CASES[i].body), &order, &reply), !CASES[i].status);
        assert_int_equal(reply.status, CASES[i].status);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(each_route_is_found),
                                       ARENA_TEST(only_loopback_pages_with_the_token_pass),
                                       ARENA_TEST(any_name_arrives_whole_or_is_refused),
                                       ARENA_TEST(a_name_may_reach_its_limits),
                                       ARENA_TEST(a_window_keeps_every_nanosecond),
                                       ARENA_TEST(an_order_has_one_of_two_forms)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
