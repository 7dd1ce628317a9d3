#include "profile/text/csv_number.h"

#include <string.h>

static size_t count_digits(const char *at, const char *end)
{
    size_t count = 0;
    while (at + count < end && at[count] >= '0' && at[count] <= '9')
        count++;
    return count;
}

/* The size of the mark at `at`, if it and three digits could be a group of thousands. */
static size_t group_mark_size(const char *at, const char *end)
{
    static const char *const MARKS[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf"};
    for (size_t i = 0; i < sizeof MARKS / sizeof *MARKS && at < end; i++) {
        size_t size = *at == *MARKS[i] ? strlen(MARKS[i]) : 0;
        if (size && (size_t)(end - at) > size && !memcmp(at, MARKS[i], size) && count_digits(at + size, end) == 3)
            return size;
    }
    return 0;
}

enum spelling csv_number_plain(const char *chars, size_t size, bool is_whole, char plain[PLAIN_NUMBER_SIZE],
                               size_t *plain_size)
{
    if (!size || size > PLAIN_NUMBER_SIZE)
        return SPELLING_WRONG;
    const char *end = chars + size, *digits = chars + (*chars == '-' || *chars == '+');
    const char *at = digits + count_digits(digits, end), *first_mark = at;
    char *to = mempcpy(plain, chars, (size_t)(at - chars));
    size_t mark = at > digits && at - digits <= 3 && *digits != '0' ? group_mark_size(at, end) : 0;
    bool is_unclear =
        mark && (*at == ',' || *at == '.') && !is_whole && (at + 4 == end || (at[4] != ',' && at[4] != '.'));
    while (mark && !is_unclear && at < end && *at == *first_mark && group_mark_size(at, end) == mark) {
        to = mempcpy(to, at + mark, 3);
        at += mark + 3;
    }
    *plain_size = (size_t)(to - plain) + (size_t)(end - at);
    memcpy(to, at, (size_t)(end - at));
    if (at == end || (*at != ',' && *at != '.'))
        return SPELLING_WHOLE;
    if (at > first_mark && *at == *first_mark)
        return SPELLING_WRONG;
    *to = '.';
    if (is_unclear && at + 4 == end)
        return *at == ',' ? SPELLING_COMMA_OR_GROUP : SPELLING_POINT_OR_GROUP;
    return *at == ',' ? SPELLING_COMMA : SPELLING_POINT;
}
