#include "base/names.h"

#include <ctype.h>
#include <string.h>

static struct name_item parse_item(char *start, char *end, bool with_functions)
{
    struct name_item item = {0};
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    item.optional = end > start && end[-1] == '?';
    end -= item.optional;
    *end = '\0';
    item.descending = *start == '-';
    start += item.descending;
    char *mark = strrchr(start, ':');
    if (mark) {
        item.type = mark + 1;
        *(end = mark) = '\0';
    }
    if ((mark = strchr(start, '='))) {
        item.alias = start;
        *mark = '\0';
        start = mark + 1;
    }
    if (with_functions && (mark = strchr(start, '(')) && end[-1] == ')') {
        item.function = start;
        *mark = end[-1] = '\0';
        start = mark + 1;
    }
    item.name = start;
    if (!item.alias)
        item.alias = start;
    return item;
}

struct name_list names_parse(struct arena *arena, const char *list, bool with_functions)
{
    struct name_list names = {0};
    if (!list || !*list)
        return names;
    names.count = 1;
    for (const char *at = list; (at = strchr(at, ',')); at++)
        names.count++;
    names.items = ARENA_ARRAY(arena, struct name_item, names.count);
    char *start = arena_strdup(arena, list);
    for (size_t i = 0; i < names.count; i++) {
        char *end = strchrnul(start, ',');
        names.items[i] = parse_item(start, end, with_functions);
        start = end + 1;
    }
    return names;
}

enum { LONGEST_COMPARED = 63 };

static int folded(char c)
{
    return c == '-' ? '_' : tolower((unsigned char)c);
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t a_size = strnlen(a, LONGEST_COMPARED), b_size = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= LONGEST_COMPARED; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replaced = diagonal + (folded(a[i - 1]) != folded(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN_OF(replaced, MIN_OF(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_size];
}

const char *names_nearest(const char *name, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    size_t limit = MAX_OF(strlen(name) / 2, (size_t)2), least = limit + 1;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(name, candidates[i]);
        if (distance > limit && strlen(name) >= 3 && strcasestr(candidates[i], name))
            distance = limit;
        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

bool name_is_duration(const char *name)
{
    size_t size = strlen(name);
    return size > 2 && !strcmp(name + size - 2, "Ns");
}
