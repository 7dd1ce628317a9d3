#include "cli/arguments.h"

#include <ctype.h>

#include "base/names.h"

struct words {
    char *const *next, *const *end;
};

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]);
}

static const char *take_value(struct words *words)
{
    return words->next < words->end && !is_flag(*words->next) ? *words->next++ : NULL;
}

bool arguments_unknown_flag(const struct invocation *invocation, const char *name, struct error *error)
{
    struct arena *arena = invocation->arena;
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < invocation->flags.count; i++)
        ARENA_PUSH(arena, names, count, invocation->flags.items[i].flag->name);
    for (size_t i = 0; i < invocation->catalog.count; i++)
        for (const struct flag *flag = invocation->catalog.recipes[i]->flags; flag && flag->name; flag++)
            ARENA_PUSH(arena, names, count, flag->name);
    const char *nearest = names_nearest(name, names, count);
    return error_set_kind(error, ERROR_USAGE, "there is no flag --%s here%s; see --help", name,
                          nearest && strcmp(nearest, name) != 0 ? arena_printf(arena, " (did you mean --%s?)", nearest)
                                                                : "");
}

static bool assign(struct arena *arena, struct setting *setting, const char *attached, struct words *words,
                   struct error *error)
{
    const struct flag *flag = setting->flag;
    if (flag->kind == FLAG_SWITCH && attached)
        return error_set_kind(error, ERROR_USAGE, "--%s takes no value", flag->name);
    const char *value = flag->kind == FLAG_SWITCH ? "" : attached ? attached : take_value(words);
    if (!value)
        return error_set_kind(error, ERROR_USAGE, "--%s needs a value: %s", flag->name, flag->value_name);
    return setting_assign(arena, setting, value, error);
}

static bool parse_long(const struct command *command, const char *word, struct words *words,
                       struct invocation *invocation, struct error *error)
{
    const char *equals = strchr(word, '='), *attached = equals ? equals + 1 : NULL;
    char *name = arena_strndup(invocation->arena, word, strcspn(word, "="));
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    struct setting *setting = settings_find(&invocation->flags, name);
    if (setting)
        return assign(invocation->arena, setting, attached, words, error);
    if (!command->takes_mode_flags)
        return arguments_unknown_flag(invocation, name, error);
    ARENA_PUSH(invocation->arena, invocation->mode_arguments, invocation->mode_argument_count,
               (struct mode_argument){name, attached ? attached : take_value(words)});
    return true;
}

static bool parse_short(const char *word, struct words *words, struct invocation *invocation, struct error *error)
{
    for (size_t i = 0; i < invocation->flags.count; i++)
        if (invocation->flags.items[i].flag->letter == *word)
            return assign(invocation->arena, &invocation->flags.items[i], word[1] ? word + 1 + (word[1] == '=') : NULL,
                          words, error);
    return error_set_kind(error, ERROR_USAGE, "there is no flag -%s; see --help", word);
}

bool arguments_parse(const struct command *command, char *const *words, size_t count, struct invocation *invocation,
                     struct error *error)
{
    struct arena *arena = invocation->arena;
    for (size_t g = 0; g < MOST_FLAG_GROUPS; g++) {
        struct settings group = settings_create(arena, command->groups[g].flags);
        for (size_t i = 0; i < group.count; i++)
            ARENA_PUSH(arena, invocation->flags.items, invocation->flags.count, group.items[i]);
    }
    struct words rest = {words, words + count};
    for (bool flags_ended = false; rest.next < rest.end;) {
        const char *word = *rest.next++;
        if (flags_ended || !is_flag(word)) {
            if (invocation->operand_count == command->most_operands)
                return error_set_kind(error, ERROR_USAGE, "\"%s\" belongs to no flag; see --help", word);
            ARENA_PUSH(arena, invocation->operands, invocation->operand_count, word);
        } else if (!strcmp(word, "--")) {
            flags_ended = true;
        } else if (!(word[1] == '-' ? parse_long(command, word + 2, &rest, invocation, error)
                                    : parse_short(word + 1, &rest, invocation, error))) {
            return false;
        }
    }
    return true;
}
