/* Numbers as spreadsheets save them: with a decimal comma, or with their thousands grouped. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { PLAIN_NUMBER_SIZE = 64 };

enum spelling {
    SPELLING_WHOLE,          /* 1892, 1,892,000 */
    SPELLING_POINT,          /* 1892.92, 1,892.92 */
    SPELLING_COMMA,          /* 1892,92, 1.892,92 */
    SPELLING_POINT_OR_GROUP, /* 1.892 */
    SPELLING_COMMA_OR_GROUP, /* 1,892 */
    SPELLING_WRONG,
    SPELLING_COUNT
};

/* Writes the number without groups and with a decimal point. A mark that could be either is taken for the decimal
 * one, unless the number `is_whole`. Whether the rest is a number is left to whoever parses `plain`. */
enum spelling csv_number_plain(const char *chars, size_t size, bool is_whole, char plain[PLAIN_NUMBER_SIZE],
                               size_t *plain_size);
