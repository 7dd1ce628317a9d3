#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

bool number_parse_int(const char *chars, size_t size, int64_t *value)
{
    bool negative = size && *chars == '-';
    size_t at = size && (negative || *chars == '+');
    while (size - at > 19 && chars[at] == '0')
        at++;
    if (at == size || size - at > 19)
        return false;
    uint64_t magnitude = 0;
    for (uint64_t eight; size - at >= 8; at += 8) {
        if (!number_parse_eight(chars + at, &eight))
            return false;
        magnitude = magnitude * 100000000 + eight;
    }
    for (; at < size; at++) {
        if (chars[at] < '0' || chars[at] > '9')
            return false;
        magnitude = magnitude * 10 + (uint64_t)(chars[at] - '0');
    }
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

/* Digits and a point, as most figures are. Up to 15 digits are exact in a double, so one division rounds rightly. */
static bool parse_short(const char *chars, size_t size, double *value)
{
    uint64_t digits = 0;
    size_t point = size;
    for (size_t at = 0; at < size; at++) {
        if (chars[at] >= '0' && chars[at] <= '9')
            digits = digits * 10 + (uint64_t)(chars[at] - '0');
        else if (chars[at] == '.' && point == size && at)
            point = at;
        else
            return false;
    }
    *value = point == size ? (double)digits : (double)digits / POWERS_OF_TEN[size - point - 1];
    return true;
}

bool number_parse_real(const char *chars, size_t size, double *value)
{
    if (size && size <= 15 && parse_short(chars, size, value))
        return true;
    char copy[128], *end;
    if (!size || size >= sizeof copy)
        return false;
    memcpy(copy, chars, size);
    copy[size] = '\0';
    if (strspn(copy, "0123456789+-.eE \t\r\n") != size)
        return false;
    *value = strtod(copy, &end);
    return end != copy && !end[strspn(end, " \t\r\n")];
}

#define EIGHT_DIGITS ((uint64_t)100000000)

/* The digits of a number below 10^8, one in each byte, the first in the lowest. */
static uint64_t eight_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f, twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

/* These store eight bytes, whatever they keep of them, and return the new end. */
static char *put_digits(char *at, uint64_t digits, size_t count)
{
    digits |= 0x3030303030303030;
    memcpy(at, &digits, sizeof digits);
    return at + count;
}

static char *put_whole(char *at, uint64_t number)
{
    if (number >= EIGHT_DIGITS)
        return put_digits(put_whole(at, number / EIGHT_DIGITS), eight_digits(number % EIGHT_DIGITS), 8);
    uint64_t digits = eight_digits(number);
    size_t zeros = (size_t)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    return put_digits(at, digits >> 8 * zeros, 8 - zeros);
}

/* The digits of each number below 1000, as eight_digits has them. */
#define TEN_OF(n)                                                                                                 \
    (n), (n) + 0x10000, (n) + 0x20000, (n) + 0x30000, (n) + 0x40000, (n) + 0x50000, (n) + 0x60000, (n) + 0x70000, \
        (n) + 0x80000, (n) + 0x90000
#define HUNDRED_OF(n)                                                                              \
    TEN_OF(n), TEN_OF((n) + 0x100), TEN_OF((n) + 0x200), TEN_OF((n) + 0x300), TEN_OF((n) + 0x400), \
        TEN_OF((n) + 0x500), TEN_OF((n) + 0x600), TEN_OF((n) + 0x700), TEN_OF((n) + 0x800), TEN_OF((n) + 0x900)
static const uint32_t THREE_DIGITS[1000] = {HUNDRED_OF(0), HUNDRED_OF(1), HUNDRED_OF(2), HUNDRED_OF(3), HUNDRED_OF(4),
                                            HUNDRED_OF(5), HUNDRED_OF(6), HUNDRED_OF(7), HUNDRED_OF(8), HUNDRED_OF(9)};

/* `fraction` is not 0. Its zeros at the end are left out. */
static char *put_fraction(char *at, uint64_t fraction, int places)
{
    const uint64_t sixteen_digits = EIGHT_DIGITS * EIGHT_DIGITS;
    if (places > 16) {
        at = put_digits(at, eight_digits(fraction / sixteen_digits) >> 8 * (24 - places), (size_t)places - 16);
        fraction %= sixteen_digits;
    } else {
        fraction *= (uint64_t)(int64_t)POWERS_OF_TEN[16 - places];
    }
    if (!fraction) {
        while (at[-1] == '0')
            at--;
        return at;
    }
    uint64_t digits = eight_digits(fraction / EIGHT_DIGITS);
    if (fraction % EIGHT_DIGITS) {
        at = put_digits(at, digits, 8);
        digits = eight_digits(fraction % EIGHT_DIGITS);
    }
    return put_digits(at, digits, 8 - (size_t)__builtin_clzll(digits) / 8);
}

size_t number_format_scaled(char chars[NUMBER_SIZE], int64_t value, int places)
{
    uint64_t whole = value < 0 ? -(uint64_t)value : (uint64_t)value, fraction = 0;
    if (places) {
        uint64_t unit = places > 18 ? UINT64_MAX : (uint64_t)(int64_t)POWERS_OF_TEN[places];
        fraction = whole % unit;
        whole /= unit;
    }
    *chars = '-';
    char *at = put_whole(chars + (value < 0), whole);
    if (fraction) {
        *at = '.';
        at = put_fraction(at + 1, fraction, places);
    }
    *at = '\0';
    return (size_t)(at - chars);
}

size_t number_format_int(char chars[NUMBER_SIZE], int64_t value)
{
    if ((uint64_t)value < 1000) {
        size_t zeros = (size_t)(value < 10) + (value < 100);
        memcpy(chars, &(uint32_t){(THREE_DIGITS[value] | 0x303030) >> 8 * zeros}, sizeof(uint32_t));
        return 3 - zeros;
    }
    return number_format_scaled(chars, value, 0);
}

/* Most results have at most 15 digits, which one exact division confirms. Returns 0 for the others. */
static size_t format_short(char chars[NUMBER_SIZE], double value)
{
    double magnitude = fabs(value);
    if (!(magnitude >= 1e-4 && magnitude < 1e15))
        return 0;
    int places = 18;
    while (magnitude * POWERS_OF_TEN[places] >= 1e15)
        places--;
    double scaled = rint(value * POWERS_OF_TEN[places]);
    return scaled / POWERS_OF_TEN[places] == value ? number_format_scaled(chars, (int64_t)scaled, places) : 0;
}

/* Whether `value` in 16 digits reads back as itself is decided exactly in 128 bits; if not, 17 digits do. For values
 * that format_short has declined. Returns 0 where there would be an exponent, or no fraction. */
static size_t format_exact(char chars[NUMBER_SIZE], double value)
{
    __extension__ typedef unsigned __int128 wide;
    double magnitude = fabs(value);
    uint64_t bits, one = (uint64_t)1 << 52;
    memcpy(&bits, &magnitude, sizeof bits);
    uint64_t mantissa = (bits & (one - 1)) | one;
    int shift = 1075 - (int)(bits >> 52), places = 0;
    if (magnitude < 1e-4 || shift < 1 || mantissa == one) /* below a power of two, doubles lie closer together */
        return 0;
    wide scale = 1, unit = (wide)1 << shift;
    for (; (mantissa * scale) >> shift < 1000000000000000; scale *= 10)
        places++;
    wide rest = (mantissa * scale) & (unit - 1), error = rest > unit / 2 ? unit - rest : rest;
    if (2 * error >= scale) {
        scale *= 10;
        places++;
        rest = (mantissa * scale) & (unit - 1);
    }
    int64_t digits = (int64_t)((mantissa * scale) >> shift);
    digits += rest > unit / 2 || (rest == unit / 2 && digits % 2);
    return number_format_scaled(chars, value < 0 ? -digits : digits, places);
}

static size_t format_long(char chars[NUMBER_SIZE], double value)
{
    int size = 0;
    bool has_exponent = fabs(value) >= 1e16 || fabs(value) < 1e-4;
    for (int digits = has_exponent ? 1 : 16; digits <= 17; digits++) {
        size = has_exponent ? snprintf(chars, NUMBER_SIZE, "%.*e", digits - 1, value)
                            : snprintf(chars, NUMBER_SIZE, "%.*g", digits, value);
        if (digits == 17 || strtod(chars, NULL) == value)
            break;
    }
    return (size_t)size;
}

__attribute__((noinline)) static size_t format_any(char chars[NUMBER_SIZE], double value)
{
    if (!isfinite(value) || value == 0)
        return (size_t)snprintf(chars, NUMBER_SIZE, "%.1f", isnan(value) ? fabs(value) : value);
    size_t size = format_short(chars, value);
    if (!size)
        size = format_exact(chars, value);
    if (!size)
        size = format_long(chars, value);
    if (fabs(value) < 1e16 && value == (double)(int64_t)value) {
        memcpy(chars + size, ".0", 3);
        size += 2;
    }
    return size;
}

/* Ratios, and nanoseconds as microseconds, are whole thousandths. They take a way with few branches. */
size_t number_format_real(char chars[NUMBER_SIZE], double value)
{
    if (signbit(value) || !(value < 1e12))
        return format_any(chars, value);
    int64_t thousandths = (int64_t)(value * 1000 + 0.5);
    if ((double)thousandths / 1000 != value)
        return format_any(chars, value);
    uint64_t whole = (uint64_t)thousandths / 1000;
    uint32_t digits = THREE_DIGITS[(uint64_t)thousandths % 1000];
    size_t size = 2 + (size_t)(digits >> 8 != 0) + (digits >> 16 != 0), zeros = (size_t)(whole < 10) + (whole < 100);
    uint64_t fraction = ((uint64_t)digits << 8 | 0x30303000 | '.') & (((uint64_t)1 << 8 * size) - 1);
    if (whole >= 1000) {
        char *at = put_whole(chars, whole);
        memcpy(at, &fraction, sizeof fraction);
        return (size_t)(at - chars) + size;
    }
    uint64_t all = (THREE_DIGITS[whole] | 0x303030 | fraction << 24) >> 8 * zeros;
    memcpy(chars, &all, sizeof all);
    return 3 - zeros + size;
}

double round_like_numpy(double value, int places)
{
    return rint(value * POWERS_OF_TEN[places]) / POWERS_OF_TEN[places];
}

static double round_exact(double value, int places, bool ties_away)
{
    double scale = POWERS_OF_TEN[places], scaled = value * scale;
    if (!(fabs(scaled) < 0x1p52))
        return value;
    double nearest = rint(scaled);
    if (fabs(scaled - nearest) == 0.5) {
        /* The product looks like a tie. What its rounding lost says on which side the true one lies. */
        double lost = fma(value, scale, -scaled);
        if (lost != 0)
            nearest = scaled + copysign(0.5, lost);
        else if (ties_away)
            nearest = scaled + copysign(0.5, scaled);
    }
    return nearest / scale;
}

double round_like_python(double value, int places)
{
    return round_exact(value, places, false);
}

double round_like_sqlite(double value, int places)
{
    return round_exact(value, places, true);
}
