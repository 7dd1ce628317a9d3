#include "base/flag.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/number.h"
#include "base/quote.h"

struct settings settings_create(struct arena *arena, const struct flag *flags)
{
    struct settings settings = {0};
    for (const struct flag *flag = flags; flag && flag->name; flag++)
        ARENA_PUSH(arena, settings.items, settings.count, (struct setting){flag, flag->fallback, false});
    return settings;
}

struct setting *settings_find(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (!strcmp(settings->items[i].flag->name, name))
            return &settings->items[i];
    return NULL;
}

/* 512M, 1.5g, 2GB, 2GiB: all powers of 1,024, as in Slurm. */
static bool parse_size(const char *text, int64_t *bytes)
{
    static const char UNITS[] = "KMGT";
    size_t digits = strspn(text, "0123456789.");
    const char *rest = text + digits, *unit = *rest ? strchr(UNITS, toupper((unsigned char)*rest)) : NULL;
    rest += unit != NULL;
    double value;
    if (!number_parse_real(text, digits, &value) ||
        (*rest && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "ib") != 0))
        return false;
    value = ldexp(value, unit ? 10 * (int)(unit - UNITS + 1) : 0);
    *bytes = value < 0x1p62 ? (int64_t)value : 0;
    return *bytes > 0;
}

static bool is_choice(const char *value, const char *choices)
{
    for (const char *end; *choices; choices = *end ? end + 1 : end) {
        end = strchrnul(choices, '|');
        if (strlen(value) == (size_t)(end - choices) && !strncmp(value, choices, strlen(value)))
            return true;
    }
    return false;
}

static const char *absolute_path(struct arena *arena, const char *path)
{
    char here[PATH_MAX];
    const char *home = getenv("HOME");
    if (home && path[0] == '~' && (!path[1] || path[1] == '/'))
        return arena_printf(arena, "%s%s", home, path + 1);
    return *path == '/' || !getcwd(here, sizeof here) ? path
                                                      : path_join(arena, here, strcmp(path, ".") != 0 ? path : "");
}

/* What the flag takes, if `value` is not that. */
static const char *unmet_form(struct arena *arena, const struct flag *flag, const char *value)
{
    int64_t integer;
    double real;
    switch (flag->kind) {
    case FLAG_INT:
        if (number_parse_int(value, strlen(value), &integer) && integer >= flag->least)
            return NULL;
        return flag->least == INT64_MIN ? "a whole number"
                                        : arena_printf(arena, "a whole number from %lld up", (long long)flag->least);
    case FLAG_REAL:
        return number_parse_real(value, strlen(value), &real) && isfinite(real) ? NULL : "a number";
    case FLAG_SIZE:
        return parse_size(value, &integer) ? NULL : "a size such as 512M or 4G";
    case FLAG_CHOICE:
        return is_choice(value, flag->value_name) ? NULL : flag->value_name;
    case FLAG_PATH:
        return *value ? NULL : "a path";
    default:
        return NULL;
    }
}

bool setting_assign(struct arena *arena, struct setting *setting, const char *value, struct error *error)
{
    const char *form = unmet_form(arena, setting->flag, value);
    if (form)
        return error_set_kind(error, ERROR_USAGE, "--%s takes %s, not \"%s\"", setting->flag->name, form, value);
    setting->value = setting->flag->kind == FLAG_PATH ? absolute_path(arena, value) : value;
    setting->is_given = true;
    return true;
}

static const struct setting *require(const struct settings *settings, const char *name)
{
    const struct setting *setting = settings_find(settings, name);
    if (!setting)
        fatal("there is no flag --%s here", name);
    return setting;
}

bool settings_given(const struct settings *settings, const char *name)
{
    return require(settings, name)->is_given;
}

const char *settings_text(const struct settings *settings, const char *name)
{
    return require(settings, name)->value;
}

int64_t settings_int(const struct settings *settings, const char *name)
{
    const struct setting *setting = require(settings, name);
    int64_t value = 0;
    if (setting->value && setting->flag->kind == FLAG_SIZE)
        parse_size(setting->value, &value);
    else if (setting->value)
        number_parse_int(setting->value, strlen(setting->value), &value);
    return value;
}

double settings_real(const struct settings *settings, const char *name)
{
    const char *text = settings_text(settings, name);
    double value = 0;
    return text && number_parse_real(text, strlen(text), &value) ? value : 0;
}

const char *settings_format(struct arena *arena, const struct settings *settings)
{
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = &settings->items[i];
        if (!setting->value)
            continue;
        buffer_printf(&text, "%s--%s", text.size ? " " : "", setting->flag->name);
        if (setting->flag->kind != FLAG_SWITCH)
            buffer_printf(&text, " %s", shell_quote(arena, setting->value));
    }
    return buffer_string(&text);
}
