/* A sink's quick ways to write numbers, against printf. */
#include <inttypes.h>

#include "output/export/sink.h"
#include "support/check.h"

static void numbers_of_every_length_read_as_printf_writes_them(void **state)
{
    struct sink *sink = ARENA_NEW(*state, struct sink);
    sink->start = arena_alloc(*state, SINK_SLACK, 1);
    int64_t power = 1, last = 0;
    for (uint64_t seed = 1, i = 0; i < 20000; i++) {
        power = power > INT64_MAX / 10 ? 1 : power * 10;
        const int64_t values[] = {(int64_t)random_next(&seed) >> random_below(&seed, 64), power, power - 1, last,
                                  i % 2 ? INT64_MIN : INT64_MAX};
        for (const int64_t *value = values; value < values + COUNT_OF(values); value++) {
            uint64_t size = *value < 0 ? -(uint64_t)*value : (uint64_t)*value;
            sink->at = sink->start;
            put_int(sink, *value);
            PUT(sink, " ");
            put_thousandths(sink, *value);
            *sink->at = '\0';
            assert_string_equal(sink->start, arena_printf(*state, "%" PRId64 " %s%" PRIu64 ".%03" PRIu64, *value,
                                                          *value < 0 ? "-" : "", size / 1000, size % 1000));
        }
        last = values[0];
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(numbers_of_every_length_read_as_printf_writes_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
