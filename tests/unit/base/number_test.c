#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/flag.h"
#include "base/names.h"
#include "base/number.h"
#include "base/quote.h"
#include "base/ranks.h"

static void integers_round_trip(void **state)
{
    for (uint64_t seed = 0, i = 0; i < 20000; i++) {
        int64_t value = i ? (int64_t)random_next(&seed) >> i % 64 : INT64_MIN, parsed;
        char chars[NUMBER_SIZE];
        size_t size = number_format_int(chars, value);
        assert_string_equal(chars, arena_printf(*state, "%" PRId64, value));
        assert_true(number_parse_int(chars, size, &parsed) && parsed == value);
        chars[random_below(&seed, size)] = "/: .e\xb9"[i % 6];
        assert_false(number_parse_int(chars, size, &parsed));
    }
    int64_t value;
    assert_false(number_parse_int("9223372036854775808", 19, &value));
    assert_false(number_parse_int("-", 1, &value));
}

static void reals_are_written_as_python_writes_them(void **state)
{
    static const char *const REPRS[] = {"0.0",
                                        "-1.0",
                                        "0.1",
                                        "0.0001",
                                        "1e-05",
                                        "1e+16",
                                        "9999999999999998.0",
                                        "1234.567",
                                        "0.30000000000000004",
                                        "1767225600599344.8",
                                        "5e-324",
                                        "inf"};
    char chars[NUMBER_SIZE];
    for (size_t i = 0; i < COUNT_OF(REPRS); i++) {
        number_format_real(chars, strtod(REPRS[i], NULL));
        assert_string_equal(chars, REPRS[i]);
    }
    for (uint64_t seed = 0, i = 0; i < 20000; i++) {
        double value = (double)((int64_t)random_next(&seed) >> i % 64) / (i % 3 ? 1000 : 7e9), parsed;
        size_t size = number_format_real(chars, value);
        assert_true(number_parse_real(chars, size, &parsed) && parsed == value);
    }
    for (uint64_t seed = 0, i = 0; i < 20000; i++) {
        size_t size = 1 + i % 17;
        double parsed;
        for (size_t at = 0; at < size; at++)
            chars[at] = (char)('0' + random_below(&seed, 10));
        chars[1 + random_below(&seed, size)] = '.';
        chars[size] = '\0';
        assert_true(number_parse_real(chars, size, &parsed) && parsed == strtod(chars, NULL));
    }
    for (uint64_t seed = 0, i = 0; i < 20000; i++) {
        char expected[NUMBER_SIZE];
        unsigned long long thousandths = i < 2100 ? i : random_below(&seed, 1000000000000000) >> i % 48;
        size_t size =
            (size_t)snprintf(expected, sizeof expected, "%llu.%03llu", thousandths / 1000, thousandths % 1000);
        while (expected[size - 1] == '0' && expected[size - 2] != '.')
            expected[--size] = '\0';
        assert_int_equal(number_format_real(chars, (double)thousandths / 1000), size);
        assert_string_equal(chars, expected);
    }
    number_format_scaled(chars, -1050, 3);
    assert_string_equal(chars, "-1.05");
    number_format_scaled(chars, 7, 3);
    assert_string_equal(chars, "0.007");
    (void)state;
}

/* Against the C library: the fewest digits that read back, and the nearest of those. */
static void long_numbers_have_the_digits_of_printf(void **state)
{
    char chars[NUMBER_SIZE], expected[NUMBER_SIZE];
    for (uint64_t seed = 1, i = 0; i < 30000; i++) {
        double value = ldexp((double)(random_next(&seed) >> 11 | (uint64_t)1 << 52), (int)(i % 64) - 65);
        for (int digits = 15; digits == 15 || strtod(expected, NULL) != value; digits++)
            snprintf(expected, sizeof expected, "%.*g", digits, value);
        number_format_real(chars, value);
        if (value != floor(value))
            assert_string_equal(chars, expected);
        long long whole = (int64_t)random_next(&seed) >> i % 64;
        snprintf(expected, sizeof expected, "%lld", whole);
        assert_int_equal(number_format_int(chars, whole), strlen(expected));
        assert_string_equal(chars, expected);
    }
    number_format_scaled(chars, INT64_MIN, 18);
    assert_string_equal(chars, "-9.223372036854775808");
    number_format_scaled(chars, 100000000000000000, 20);
    assert_string_equal(chars, "0.001");
    number_format_scaled(chars, 0, 18);
    assert_string_equal(chars, "0");
    (void)state;
}

static void the_three_roundings_differ_at_ties(void **state)
{
    assert_true(round_like_numpy(0.25, 1) == 0.2 && round_like_python(0.25, 1) == 0.2 &&
                round_like_sqlite(0.25, 1) == 0.3);
    /* 0.15 is held as a little less, but ten times it as exactly 1.5. */
    assert_true(round_like_numpy(0.15, 1) == 0.2 && round_like_python(0.15, 1) == 0.1 &&
                round_like_sqlite(0.15, 1) == 0.1);
    for (uint64_t seed = 0, i = 0; i < 5000; i++) {
        double value = (double)random_below(&seed, 10000000) / 1000 - 5000;
        assert_true(round_like_python(value, 2) == strtod(arena_printf(*state, "%.2f", value), NULL));
    }
}

static void rank_lists_round_trip(void **state)
{
    struct rank_set set, again;
    struct error error;
    assert_true(rank_set_parse(*state, "64, 2-4,3,-1,", &set, &error));
    assert_string_equal(rank_set_format(*state, set), "-1,2-4,64");
    static const char *const BAD[] = {"", ",", "1,,2", "a", "3-1", "1-", "1-2-3", "0-2000000", "-2", "1.5"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_true(!rank_set_parse(*state, BAD[i], &set, &error) && error.kind == ERROR_USAGE);
    for (uint64_t seed = 0, i = 0; i < 300; i++) {
        int64_t ranks[10];
        for (size_t r = 0; r < COUNT_OF(ranks); r++)
            ranks[r] = (int64_t)random_below(&seed, 25) - 1;
        set = rank_set_of(*state, ranks, COUNT_OF(ranks));
        assert_true(rank_set_parse(*state, rank_set_format(*state, set), &again, &error));
        assert_int_equal(again.count, set.count);
        assert_memory_equal(again.items, set.items, set.count * sizeof *set.items);
    }
}

static void sizes_are_powers_of_1024(void **state)
{
    static const struct flag FLAGS[] = {{"memory", FLAG_SIZE}, {0}};
    struct settings settings = settings_create(*state, FLAGS);
    struct error error;
    assert_true(setting_assign(*state, settings.items, "1.5GiB", &error));
    assert_int_equal(settings_int(&settings, "memory"), 3 << 29);
    static const char *const BAD[] = {"", "0", "G", "-1G", "4X", "4Gx", "99999999T"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(setting_assign(*state, settings.items, BAD[i], &error));
}

static void text_stays_text(void **state)
{
    assert_string_equal(shell_quote(*state, "it's $x"), "'it'\\''s $x'");
    assert_string_equal(sql_quote(*state, "a\"b'", '"'), "\"a\"\"b'\"");
    assert_string_equal(utf8_clean(*state, "卡\xff\033[", true), "卡\xef\xbf\xbd\xef\xbf\xbd[");
    static const char *const NAMES[] = {"hccl_sum", "mstx_sum"};
    assert_string_equal(names_nearest("HCCL-summ", NAMES, 2), "hccl_sum");
    assert_null(names_nearest("bandwidth", NAMES, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(integers_round_trip),
        ARENA_TEST(reals_are_written_as_python_writes_them),
        ARENA_TEST(long_numbers_have_the_digits_of_printf),
        ARENA_TEST(the_three_roundings_differ_at_ties),
        ARENA_TEST(rank_lists_round_trip),
        ARENA_TEST(sizes_are_powers_of_1024),
        ARENA_TEST(text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
