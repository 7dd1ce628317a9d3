#include "recipes/ranks/tokens.h"

#include "base/number.h"

static void trim(const char **start, const char **end, char padding)
{
    while (*start < *end && **start == padding)
        ++*start;
    while (*start < *end && (*end)[-1] == padding)
        --*end;
}

static const char *find_or_end(const char *start, const char *end, char wanted)
{
    const char *found = memchr(start, wanted, (size_t)(end - start));
    return found ? found : end;
}

static int64_t first_dimension(const char *start, const char *end)
{
    int64_t value;
    end = find_or_end(start, end, ',');
    trim(&start, &end, ' ');
    return number_parse_int(start, (size_t)(end - start), &value) ? value : NULL_INT;
}

int64_t tokens_of_shapes(const char *chars, size_t size)
{
    const char *end = chars + size;
    trim(&chars, &end, '"');
    /* An input counts only once two more have followed it. */
    int64_t held[2] = {0, 0}, total = 0;
    size_t inputs = 0;
    while (chars < end) {
        const char *input_end = find_or_end(chars, end, ';');
        if (input_end > chars) {
            int64_t *oldest = &held[inputs++ % 2];
            if (*oldest == NULL_INT || __builtin_add_overflow(total, *oldest, &total))
                return NULL_INT;
            *oldest = first_dimension(chars, input_end);
        }
        chars = input_end + (input_end < end);
    }
    return inputs < 2 ? NULL_INT : total;
}
