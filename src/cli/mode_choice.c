#include "cli/mode_choice.h"

#include "base/names.h"
#include "cli/arguments.h"
#include "cli/custom_modes.h"

/* A mode that is there only because another comes after it is skipped where the data does not support it. */
static bool add_mode(const struct invocation *invocation, const char *name, bool is_implied, struct mode_choice *choice,
                     struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct recipe *recipe = is_implied ? catalog_find(arena, &invocation->catalog, name, error)
                                             : mode_find(invocation, name, choice, error);
    if (!recipe)
        return false;
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->modes[i].recipe == recipe) {
            choice->modes[i].if_supported &= is_implied;
            return true;
        }
    }
    struct name_list after = names_parse(arena, recipe->after, false);
    for (size_t i = 0; i < after.count; i++)
        if (!add_mode(invocation, after.items[i].name, true, choice, error))
            return false;
    if (choice->count == MOST_TASKS)
        return error_set_kind(error, ERROR_USAGE, "one run takes at most %d modes", MOST_TASKS);
    ARENA_PUSH(arena, choice->modes, choice->count,
               (struct mode_request){recipe, settings_create(arena, recipe->flags), is_implied});
    return true;
}

/* These write some of the tables and files that `all` does. */
static bool is_part_of_all(const struct recipe *recipe)
{
    return !strcmp(recipe->name, "communication_time") || !strcmp(recipe->name, "communication_matrix");
}

/* Users' own recipes, and the modes that write to ranks, read none or copy them whole, run only when they are named. */
static bool add_everything(const struct invocation *invocation, struct mode_choice *choice, struct error *error)
{
    struct catalog catalog = catalog_built_in(invocation->arena);
    for (size_t i = 0; i < catalog.count; i++)
        if (!recipe_writes_files(catalog.recipes[i]) && !is_part_of_all(catalog.recipes[i]) &&
            !catalog.recipes[i]->reads_runs && !catalog.recipes[i]->runs_only_if_named &&
            !add_mode(invocation, catalog.recipes[i]->name, true, choice, error))
            return false;
    return true;
}

static bool is_some_modes_flag(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        for (const struct flag *flag = catalog->recipes[i]->flags; flag && flag->name; flag++)
            if (!strcmp(flag->name, name))
                return true;
    return false;
}

static bool apply_argument(const struct invocation *invocation, const struct mode_argument *argument,
                           struct mode_choice *choice, struct error *error)
{
    struct arena *arena = invocation->arena;
    bool is_taken = false;
    for (size_t i = 0; i < choice->count; i++) {
        struct setting *setting = settings_find(&choice->modes[i].flags, argument->name);
        if (!setting)
            continue;
        bool is_switch = setting->flag->kind == FLAG_SWITCH;
        if (is_switch && argument->value)
            return error_set_kind(error, ERROR_USAGE, "--%s takes no value, but \"%s\" follows it", argument->name,
                                  argument->value);
        if (!is_switch && !argument->value)
            return error_set_kind(error, ERROR_USAGE, "--%s needs a value: %s", argument->name,
                                  setting->flag->value_name);
        if (!setting_assign(arena, setting, is_switch ? "" : argument->value, error))
            return false;
        is_taken = true;
    }
    if (is_taken)
        return true;
    /* Scripts written for the peer pass the same flags to every mode. */
    if (!is_some_modes_flag(&invocation->catalog, argument->name))
        return arguments_unknown_flag(invocation, argument->name, error);
    ARENA_PUSH(arena, choice->notes, choice->note_count,
               arena_printf(arena, "--%s belongs to other modes, and has no effect here", argument->name));
    return true;
}

bool mode_choice_parse(const struct invocation *invocation, const char *names, struct mode_choice *choice,
                       struct error *error)
{
    *choice = (struct mode_choice){0};
    char *rest = arena_strdup(invocation->arena, names);
    for (const char *name; (name = strsep(&rest, ","));) {
        name += strspn(name, " ");
        if (!(strcmp(name, EVERYTHING) ? add_mode(invocation, name, false, choice, error)
                                       : add_everything(invocation, choice, error)))
            return false;
    }
    for (size_t i = 0; choice->count > 1 && i < choice->count; i++)
        if (choice->modes[i].recipe->reads_runs)
            return error_set_kind(error, ERROR_USAGE,
                                  "%s reads a kernel's runs, and the other modes ranks: run it alone",
                                  choice->modes[i].recipe->name);
    for (size_t i = 0; i < invocation->mode_argument_count; i++)
        if (!apply_argument(invocation, &invocation->mode_arguments[i], choice, error))
            return false;
    for (const struct mode_request *mode = choice->modes; mode < choice->modes + choice->count; mode++)
        if (!mode->if_supported && !mode_request_check(mode, error))
            return error_prefix(error, "%s", mode->recipe->name);
    return true;
}
