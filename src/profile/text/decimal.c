#include "profile/text/decimal.h"

#include "base/number.h"

static bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static bool parse_any(const char *at, const char *end, int places, int64_t *value)
{
    bool is_negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    const char *first = at, *point = NULL;
    for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++)
        point = *at == '.' ? at : point;
    int64_t exponent = 0;
    if (at - first == (point != NULL) ||
        (at < end && ((*at | 0x20) != 'e' || !number_parse_int(at + 1, (size_t)(end - at - 1), &exponent))) ||
        exponent < -9999 || exponent > 9999)
        return false;
    int64_t whole_digits = ((point ? point : at) - first) + exponent + places, result = 0;
    for (; whole_digits >= 0; whole_digits--) {
        first += first == point;
        int digit = first < at ? *first++ - '0' : 0;
        if (whole_digits ? __builtin_mul_overflow(result, 10, &result) || __builtin_add_overflow(result, digit, &result)
                         : __builtin_add_overflow(result, digit >= 5, &result))
            return false;
    }
    *value = is_negative ? -result : result;
    return true;
}

/* What profilers write, digits and at most `places` decimals, takes the short way. */
bool decimal_parse(const char *chars, size_t size, int places, int64_t *value)
{
    const char *at = chars, *end = chars + size;
    uint64_t result = 0, eight;
    for (; end - at >= 8 && number_parse_eight(at, &eight); at += 8)
        result = result * 100000000 + eight;
    for (; at < end && is_digit(*at); at++)
        result = result * 10 + (uint64_t)(*at - '0');
    bool fits = at > chars && at - chars + places <= 19;
    at += at < end && *at == '.';
    for (int i = 0; i < places; i++)
        result = result * 10 + (at < end && is_digit(*at) ? (uint64_t)(*at++ - '0') : 0);
    if (!fits || at < end || result > INT64_MAX)
        return parse_any(chars, end, places, value);
    *value = (int64_t)result;
    return true;
}
