/* Reading the plainest JSON straight from a window, with the position in a register. Each returns what follows, or
 * NULL at anything else (an escape, a container, damage, the window's end), which is then left to json_stream. */
#pragma once

#include "profile/text/find.h"
#include "profile/text/json_stream.h"

static ALWAYS_INLINE char *quick_space(char *at)
{
    while (*at == ' ' || UNLIKELY(*at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* `at` is a string's opening quote. */
static ALWAYS_INLINE char *quick_string(char *at, bool is_wanted, struct scalar *string)
{
    char *stop = find_byte(at + 1, '"', '\\', '"');
    while (UNLIKELY(*stop != '"')) {
        if (is_wanted || !*stop || !stop[1])
            return NULL;
        stop = find_byte(stop + 2, '"', '\\', '"');
    }
    *string = (struct scalar){at + 1, (uint32_t)(stop - at - 1), SCALAR_STRING};
    return stop + 1;
}

/* A key, its colon, and the space before the value. */
static ALWAYS_INLINE char *quick_key(char *at, struct scalar *key)
{
    return *at == '"' && (at = quick_string(at, true, key)) && *at == ':' ? quick_space(at + 1) : NULL;
}

/* A string or a number. */
static ALWAYS_INLINE char *quick_value(char *at, bool is_wanted, struct scalar *value)
{
    if (*at == '"')
        return quick_string(at, is_wanted, value);
    char *stop = at;
    while ((unsigned char)(*stop - '-') <= '9' - '-' && *stop != '/')
        stop++;
    *value = (struct scalar){at, (uint32_t)(stop - at), SCALAR_WORD};
    return stop > at ? stop : NULL;
}

/* After a member: the next key, or the closing brace. */
static ALWAYS_INLINE char *quick_next(char *at)
{
    if (LIKELY(*at == ','))
        return quick_space(at + 1);
    return *(at = quick_space(at)) == '}' ? at : NULL;
}
