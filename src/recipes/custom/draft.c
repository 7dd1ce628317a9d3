#include "recipes/custom/draft.h"

#include <ctype.h>
#include <strings.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/quote.h"

enum { LONGEST_NAME = 64, MOST_FLAGS = 64 };

#define refuse(error, ...) error_set_kind(error, ERROR_USAGE, __VA_ARGS__)

bool is_plain_name(const char *name, const char *also)
{
    size_t size = 0;
    while (name[size] && (isalnum((unsigned char)name[size]) || name[size] == '_' || strchr(also, name[size])))
        size++;
    return isalpha((unsigned char)*name) && !name[size] && size <= LONGEST_NAME;
}

const char *digest_of(struct arena *arena, const char *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return arena_printf(arena, "%016llx%016llx", (unsigned long long)hash.high64, (unsigned long long)hash.low64);
}

static bool check_name(const char *what, const char *name, const char *also, struct error *error)
{
    return is_plain_name(name, also) ||
           refuse(error, "\"%s\" cannot name %s: use a letter, then up to %d letters, digits and underscores", name,
                  what, LONGEST_NAME - 1);
}

/* Help is printed as it is. */
static const char *printable(const struct draft *draft, const char *text)
{
    return text ? arena_strdup(draft->arena, utf8_clean(draft->arena, text, true)) : NULL;
}

bool draft_start(struct draft *draft, struct arena *arena, const char *name, struct error *error)
{
    name = arena_strdup(arena, name);
    *draft = (struct draft){{.name = name, .version = 1, .folder = name}, arena};
    draft->recipe.flags = draft->flags = ARENA_ZEROS(arena, struct flag, 2 * (size_t)MOST_FLAGS);
    return check_name("a recipe", name, "-", error);
}

bool draft_question(struct draft *draft, const char *question, struct error *error)
{
    if (draft->recipe.question || !*question)
        return refuse(error, "a recipe has one line of help");
    draft->recipe.question = printable(draft, question);
    return true;
}

void draft_add_flag(struct draft *draft, struct flag flag)
{
    draft->flags[draft->flag_count++] = flag;
}

static bool set_type(const struct draft *draft, struct flag *flag, const char *type, struct error *error)
{
    static const struct flag TYPES[] = {
        {"int", FLAG_INT, "N"}, {"real", FLAG_REAL, "X"}, {"text", FLAG_TEXT, "TEXT"}, {"switch", FLAG_SWITCH}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (!strcmp(type, TYPES[i].name)) {
            flag->kind = TYPES[i].kind;
            flag->value_name = TYPES[i].value_name;
            return true;
        }
    }
    flag->kind = FLAG_CHOICE;
    flag->value_name = printable(draft, type);
    return strchr(type, '|') ||
           refuse(error, "a flag's type is int, real, text, switch or choices such as a|b, not \"%s\"", type);
}

bool draft_flag(struct draft *draft, const char *name, const char *type, const char *fallback, const char *help,
                struct error *error)
{
    struct flag flag = {arena_strdup(draft->arena, name), .fallback = printable(draft, fallback),
                        .help = printable(draft, help), .least = INT64_MIN};
    if (!check_name("a flag", name, "", error) || !set_type(draft, &flag, type, error))
        return false;
    for (size_t i = 0; i < draft->flag_count; i++)
        if (!strcmp(draft->flags[i].name, name))
            return refuse(error, "there is a flag --%s already", name);
    if (draft->flag_count >= MOST_FLAGS)
        return refuse(error, "a recipe has at most %d flags", MOST_FLAGS);
    if (fallback && flag.kind == FLAG_SWITCH)
        return refuse(error, "the switch --%s cannot have a default", name);
    if (fallback && !setting_assign(draft->arena, &(struct setting){&flag}, flag.fallback, error))
        return error_prefix(error, "the default does not fit");
    draft_add_flag(draft, flag);
    return true;
}

bool draft_result(struct draft *draft, const char *table, const char *about, struct error *error)
{
    if (!check_name("a table", table, "", error))
        return false;
    if (!strncasecmp(table, "sqlite_", strlen("sqlite_")) || !strncasecmp(table, "Run", strlen("Run")))
        return refuse(error, "%s cannot name a table: Run* is kept for the run's record, and sqlite_* for SQLite",
                      table);
    for (size_t i = 0; i < draft->result_count; i++)
        if (!strcasecmp(draft->recipe.results[i]->table, table))
            return refuse(error, "there is a result %s already", table);
    if (draft->result_count == MOST_RESULTS)
        return refuse(error, "a recipe has at most %d results", MOST_RESULTS);
    struct result_spec *spec = ARENA_NEW(draft->arena, struct result_spec);
    *spec = (struct result_spec){arena_strdup(draft->arena, table), arena_printf(draft->arena, "%s.csv", table),
                                 printable(draft, about), .unit = CSV_AS_IS};
    draft->recipe.results[draft->result_count++] = draft->last_result = spec;
    return true;
}

bool draft_chart(struct draft *draft, const char *kind, const char *x, const char *y, const char *series,
                 struct error *error)
{
    if (!draft->last_result || draft->last_result->chart.kind != CHART_NONE)
        return refuse(error, "a chart follows the result that it shows, and a result has one chart");
    if (strcmp(kind, "bar") != 0 && strcmp(kind, "line") != 0)
        return refuse(error, "a chart is bar or line, not \"%s\"", kind);
    draft->last_result->chart = (struct chart){!strcmp(kind, "bar") ? CHART_BAR : CHART_LINE, printable(draft, x),
                                               printable(draft, y), printable(draft, series)};
    return true;
}
