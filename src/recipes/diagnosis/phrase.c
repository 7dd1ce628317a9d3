#include "recipes/diagnosis/phrase.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "recipes/result.h"

enum language language_named(const char *name)
{
    static const char *const VARIABLES[] = {"LC_ALL", "LC_MESSAGES", "LANG"};
    for (size_t i = 0; i < COUNT_OF(VARIABLES) && (!name || !*name); i++)
        name = getenv(VARIABLES[i]);
    return name && !strncmp(name, "zh", 2) ? CHINESE : ENGLISH;
}

struct phrase phrase_fill(struct arena *arena, struct phrase pattern, const struct phrase *arguments, size_t count)
{
    struct phrase filled;
    for (enum language language = 0; language < LANGUAGES; language++) {
        struct buffer text = {.arena = arena};
        for (const char *at = pattern.in[language]; *at; at++) {
            if (at[0] != '{' || at[1] < '0' || at[1] > '9' || at[2] != '}') {
                buffer_append(&text, at, 1);
                continue;
            }
            size_t index = (size_t)(at[1] - '0');
            if (index >= count)
                fatal("\"%s\" was given only %zu arguments", pattern.in[language], count);
            buffer_puts(&text, arguments[index].in[language] ? arguments[index].in[language] : "");
            at += 2;
        }
        filled.in[language] = buffer_string(&text);
    }
    return filled;
}

static struct phrase join(struct arena *arena, struct phrase pattern, struct phrase first, struct phrase second)
{
    return !first.in[ENGLISH] ? second : !second.in[ENGLISH] ? first : PHRASE_FILL(arena, pattern, first, second);
}

struct phrase phrase_then(struct arena *arena, struct phrase first, struct phrase second)
{
    return join(arena, (struct phrase){{"{0} {1}", "{0}{1}"}}, first, second);
}

struct phrase phrase_and(struct arena *arena, struct phrase list, struct phrase item)
{
    return join(arena, (struct phrase){{"{0}, {1}", "{0}、{1}"}}, list, item);
}

struct phrase phrase_plain(const char *text)
{
    return (struct phrase){{text, text}};
}

struct phrase phrase_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return phrase_plain(text);
}

struct phrase phrase_number(struct arena *arena, int64_t number)
{
    return phrase_printf(arena, "%lld", (long long)number);
}

struct phrase phrase_ranks(struct arena *arena, struct rank_set ranks)
{
    const char *list = rank_set_format(arena, ranks);
    return (struct phrase){
        {arena_printf(arena, "rank%s %s", ranks.count == 1 ? "" : "s", list), arena_printf(arena, "rank %s", list)}};
}

static const char *const UNIT_NAMES[UNITS] = {"number", "ns", "share", "times", "bytes", "GB/s", "MHz", "TFLOPS"};

const char *unit_name(enum unit unit)
{
    return UNIT_NAMES[unit];
}

enum unit unit_named(const char *name)
{
    enum unit unit = UNITS - 1;
    while (unit != UNIT_NUMBER && strcmp(UNIT_NAMES[unit], name) != 0)
        unit--;
    return unit;
}

static const char *rounded(struct arena *arena, double value)
{
    return fabs(value) >= 99.95 ? arena_printf(arena, "%.0f", value) : arena_printf(arena, "%.3g", value);
}

const char *quantity_format(struct arena *arena, double value, enum unit unit)
{
    static const char *const SIZES[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    if (!isfinite(value))
        return "-";
    size_t size = 0;
    switch (unit) {
    case UNIT_NUMBER:
        return rounded(arena, value);
    case UNIT_NS:
        return duration_format(arena, value);
    case UNIT_SHARE:
        return arena_printf(arena, "%.1f%%", fabs(value) < 0.0005 ? 0 : 100 * value);
    case UNIT_TIMES:
        return arena_printf(arena, "%.2fx", value);
    case UNIT_BYTES:
        for (; size + 1 < COUNT_OF(SIZES) && fabs(value) >= 1024; size++)
            value /= 1024;
        return arena_printf(arena, "%s %s", rounded(arena, value), SIZES[size]);
    default:
        return arena_printf(arena, "%s %s", rounded(arena, value), unit_name(unit));
    }
}

struct phrase phrase_quantity(struct arena *arena, double value, enum unit unit)
{
    return phrase_plain(quantity_format(arena, value, unit));
}
