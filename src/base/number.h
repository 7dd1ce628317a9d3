/* Numbers to and from text, and the kinds of rounding that results need. None of it depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NUMBER_SIZE = 40 }; /* room for any formatted number, with its NUL */

/* The whole text must be the number: an optional sign, then digits. False on overflow. */
bool number_parse_int(const char *chars, size_t size, int64_t *value);
/* Decimal, with an optional exponent and white space around it. */
bool number_parse_real(const char *chars, size_t size, double *value);

/* Exactly eight digits, at once. */
static inline bool number_parse_eight(const char *chars, uint64_t *value)
{
    uint64_t word;
    __builtin_memcpy(&word, chars, sizeof word);
    word -= 0x3030303030303030;
    bool all_digits = !((word | (word + 0x7676767676767676)) & 0x8080808080808080);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *value = (word * 10000 + (word >> 32)) & 0xffffffff;
    return all_digits;
}

/* These return the length. */
size_t number_format_int(char chars[NUMBER_SIZE], int64_t value);
/* The fewest digits that read back as `value`, in the form of Python's repr: 1.0, 0.25, 1e-05, 1e+16. */
size_t number_format_real(char chars[NUMBER_SIZE], double value);
/* value / 10^places exactly, with no trailing zeros: (1500, 3) is "1.5" and (2000, 3) is "2". `places` <= 20. */
size_t number_format_scaled(char chars[NUMBER_SIZE], int64_t value, int places);

/* The peer rounds in three ways, which differ at ties. `places` is from 0 to 15. */
double round_like_numpy(double value, int places);  /* scale, round half to even, scale back */
double round_like_python(double value, int places); /* the exact binary value, half to even */
double round_like_sqlite(double value, int places); /* the exact binary value, half away from zero */
