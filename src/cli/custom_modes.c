#include "cli/custom_modes.h"

#include "cli/arguments.h"
#include "cli/terminal.h"
#include "recipes/custom/finder.h"

static const char *folders_of(const struct invocation *invocation)
{
    const struct setting *setting = settings_find(&invocation->flags, "recipe_path");
    return setting ? setting->value : NULL;
}

/* The command would take such a flag, and the recipe would never see it. */
static bool check_flags(const struct recipe *recipe, struct error *error)
{
    for (const struct flag *flag = recipe->flags; flag->name; flag++) {
        bool is_taken = !strcmp(flag->name, "help") || !strcmp(flag->name, "version");
        for (size_t group = 0; group < MOST_FLAG_GROUPS; group++)
            for (const struct flag *own = COMMANDS[0]->groups[group].flags; own && own->name; own++)
                is_taken |= !strcmp(own->name, flag->name);
        if (is_taken)
            return error_set_kind(error, ERROR_USAGE, "--%s is a flag of msprof-cluster itself; rename it", flag->name);
    }
    return true;
}

static const struct recipe *load_checked(struct arena *arena, const char *path, struct error *error)
{
    const struct recipe *recipe = recipe_load(arena, path, error);
    if (!recipe)
        return NULL;
    struct catalog built_in = catalog_built_in(arena);
    bool ok = check_flags(recipe, error);
    for (size_t i = 0; ok && i < built_in.count; i++)
        ok = recipe_check_apart(recipe, built_in.recipes[i], error);
    return ok || error_prefix(error, "%s", path) ? recipe : NULL;
}

/* For the error alone: with the recipes on the path among the names to suggest. */
static void suggest_mode(const struct invocation *invocation, const char *name, struct error *error)
{
    struct arena *arena = invocation->arena;
    struct catalog names = catalog_built_in(arena);
    struct recipe_files files = recipe_files_list(arena, folders_of(invocation));
    for (size_t i = 0; i < files.count; i++) {
        struct recipe *named = ARENA_NEW(arena, struct recipe);
        named->name = recipe_file_name(arena, files.paths[i]);
        ARENA_PUSH(arena, names.recipes, names.count, named);
    }
    catalog_find(arena, &names, name, error);
}

const struct recipe *mode_find(const struct invocation *invocation, const char *word, const struct mode_choice *chosen,
                               struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *path = is_recipe_path(word) ? word : recipe_file_find(arena, folders_of(invocation), word);
    const struct recipe *recipe =
        path ? load_checked(arena, path, error) : catalog_find(arena, &invocation->catalog, word, error);
    if (!recipe && !path)
        suggest_mode(invocation, word, error);
    for (size_t i = 0; recipe && path && i < chosen->count; i++) {
        const struct recipe *other = chosen->modes[i].recipe;
        if (other->digest && !strcmp(other->digest, recipe->digest) && !strcmp(other->name, recipe->name))
            return other;
        if (!recipe_check_apart(recipe, other, error) && !error_prefix(error, "%s", path))
            return NULL;
    }
    return recipe;
}

static void add_file(struct invocation *invocation, const char *path)
{
    struct error error;
    const struct recipe *recipe = load_checked(invocation->arena, path, &error);
    if (recipe)
        ARENA_PUSH(invocation->arena, invocation->catalog.recipes, invocation->catalog.count, recipe);
    else
        terminal_message(MESSAGE_WARNING, "%s", error.message);
}

void custom_modes_add(struct invocation *invocation)
{
    struct recipe_files files = recipe_files_list(invocation->arena, folders_of(invocation));
    for (size_t i = 0; i < files.count; i++)
        add_file(invocation, files.paths[i]);
}

void custom_modes_add_for_help(struct invocation *invocation, char *const *words, size_t count)
{
    char **others = NULL;
    size_t other_count = 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(words[i], "-h") != 0 && strcmp(words[i], "-H") != 0)
            ARENA_PUSH(invocation->arena, others, other_count, words[i]);
    struct error ignored;
    arguments_parse(COMMANDS[0], others ? others : words, other_count, invocation, &ignored);
    custom_modes_add(invocation);
    char *rest = arena_strdup(invocation->arena, settings_text(&invocation->flags, "mode"));
    for (const char *word; (word = strsep(&rest, ","));)
        if (is_recipe_path(word))
            add_file(invocation, word);
}
