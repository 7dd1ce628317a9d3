#include "profile/text/json_escapes.h"

#include <stdint.h>

/* The code unit of the \uXXXX at `at`, or -1. */
static int32_t unit_at(const char *at, const char *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int letter = at[i] | 0x20;
        if (at[i] >= '0' && at[i] <= '9')
            unit = unit * 16 + at[i] - '0';
        else if (letter >= 'a' && letter <= 'f')
            unit = unit * 16 + letter - 'a' + 10;
        else
            return -1;
    }
    return unit;
}

static char *put_utf8(char *to, int32_t code)
{
    static const unsigned char LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(LEADS[trailing] | code >> 6 * trailing);
    while (trailing--)
        *to++ = (char)(0x80 | (code >> 6 * trailing & 0x3f));
    return to;
}

bool json_unescape(char *chars, size_t *size)
{
    static const char SHORT[256] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    char *to = chars;
    for (const char *at = chars, *end = chars + *size; at < end;) {
        if (*at != '\\') {
            *to++ = *at++;
        } else if (at + 1 < end && SHORT[(unsigned char)at[1]]) {
            *to++ = SHORT[(unsigned char)at[1]];
            at += 2;
        } else {
            int32_t code = unit_at(at, end);
            if (code < 0)
                return false;
            at += 6;
            int32_t low = unit_at(at, end);
            if (code >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
                at += 6;
            }
            to = put_utf8(to, !code || code >> 11 == 0xd800 >> 11 ? 0xfffd : code);
        }
    }
    *size = (size_t)(to - chars);
    return true;
}
