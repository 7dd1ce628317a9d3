#include "recipes/custom/finder.h"

#include <stdlib.h>
#include <strings.h>

#include "recipes/custom/draft.h"
#include "recipes/custom/plugin.h"
#include "recipes/custom/sql_file.h"

static void add_folders(struct arena *arena, struct recipe_files *list, const char *folders)
{
    char *rest = folders ? arena_strdup(arena, folders) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder) /* not the working folder, as it would be in $PATH */
            ARENA_PUSH(arena, list->paths, list->count, folder);
}

static struct recipe_files search_path(struct arena *arena, const char *folders)
{
    struct recipe_files list = {0};
    add_folders(arena, &list, folders);
    add_folders(arena, &list, getenv("MSPROF_CLUSTER_RECIPE_PATH"));
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (!config || *config != '/')
        config = home && *home == '/' ? path_join(arena, home, ".config") : NULL;
    if (config)
        ARENA_PUSH(arena, list.paths, list.count, path_join(arena, config, "msprof-cluster/recipes"));
    return list;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcmp(dot, extension);
}

bool is_recipe_path(const char *word)
{
    return strchr(word, '/') || has_extension(word, ".sql") || has_extension(word, ".so");
}

const char *recipe_file_name(struct arena *arena, const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot ? arena_strndup(arena, name, (size_t)(dot - name)) : name;
}

static const char *find_file(struct arena *arena, const char *folders, const char *name, const char *const *extensions)
{
    struct recipe_files search = search_path(arena, folders);
    for (size_t i = 0; is_plain_name(name, "-") && i < search.count; i++) {
        for (const char *const *extension = extensions; *extension; extension++) {
            const char *path = path_join(arena, search.paths[i], arena_printf(arena, "%s%s", name, *extension));
            if (path_exists(path))
                return path;
        }
    }
    return NULL;
}

const char *recipe_file_find(struct arena *arena, const char *folders, const char *name)
{
    return find_file(arena, folders, name, (const char *[]){".sql", ".so", NULL});
}

struct recipe_files recipe_files_list(struct arena *arena, const char *folders)
{
    struct recipe_files search = search_path(arena, folders), files = {0};
    for (size_t i = 0; i < search.count; i++) {
        struct folder_entry *entries;
        size_t count;
        struct error ignored;
        if (!folder_list(arena, search.paths[i], &entries, &count, &ignored))
            continue;
        for (const struct folder_entry *entry = entries; entry < entries + count; entry++) {
            const char *path = is_recipe_path(entry->name) && !entry->is_folder
                                   ? recipe_file_find(arena, folders, recipe_file_name(arena, entry->name))
                                   : NULL;
            for (size_t known = 0; path && known < files.count; known++)
                path = strcmp(files.paths[known], path) ? path : NULL;
            if (path)
                ARENA_PUSH(arena, files.paths, files.count, path);
        }
    }
    return files;
}

static const struct recipe *load_sql(struct arena *arena, const char *path, struct error *error)
{
    size_t size;
    const char *text = file_read(arena, path, LARGEST_SQL_RECIPE, &size, error);
    const char *name = recipe_file_name(arena, path);
    const struct recipe *recipe = text ? sql_file_parse(arena, name, text, size, error) : NULL;
    if (text && !recipe && is_plain_name(name, "-")) /* the message starts with the file's name: add its folder */
        error_set_kind(error, error->kind, "%.*s%s", (int)(path_name(path) - path), path,
                       arena_strdup(arena, error->message));
    return recipe;
}

const struct recipe *recipe_load(struct arena *arena, const char *path, struct error *error)
{
    const struct recipe *recipe = NULL;
    if (has_extension(path, ".sql"))
        recipe = load_sql(arena, path, error);
    else if (has_extension(path, ".so"))
        recipe = plugin_load(arena, recipe_file_name(arena, path), path, NULL, error);
    else
        error_set(error, "%s: a recipe's file ends in .sql or .so", path);
    if (!recipe && error->kind != ERROR_INTERRUPTED)
        error->kind = ERROR_USAGE;
    return recipe;
}

static bool is_named(const char *name, const char *wanted)
{
    return name && !strcasecmp(name, wanted);
}

bool recipe_check_apart(const struct recipe *custom, const struct recipe *other, struct error *error)
{
    const char *kind = other->digest ? "recipe" : "built-in mode";
    if (is_named(other->name, custom->name) || is_named(other->folder, custom->folder))
        return error_set_kind(error, ERROR_USAGE, "the name %s clashes with the %s %s; rename the file", custom->name,
                              kind, other->name);
    for (size_t i = 0; i < MOST_RESULTS && custom->results[i]; i++)
        for (size_t o = 0; o < MOST_RESULTS && other->results[o]; o++)
            if (is_named(other->results[o]->table, custom->results[i]->table) ||
                is_named(other->results[o]->view, custom->results[i]->table))
                return error_set_kind(error, ERROR_USAGE, "the table %s clashes with that of the %s %s; rename it",
                                      custom->results[i]->table, kind, other->name);
    return true;
}

const struct recipe *recipe_rebuild(struct arena *arena, const char *name, const char *source, const char *digest,
                                    const char *folders, struct error *error)
{
    if (!digest) {
        struct catalog catalog = catalog_built_in(arena);
        return catalog_find(arena, &catalog, name, error);
    }
    if (source && !strcmp(digest, digest_of(arena, source, strlen(source))))
        return sql_file_parse(arena, name, source, strlen(source), error);
    if (source) {
        error_set(error, "the SQL of the recipe %s does not match its digest", name);
        return NULL;
    }
    const char *path = find_file(arena, folders, name, (const char *[]){".so", NULL});
    if (path)
        return plugin_load(arena, name, path, digest, error);
    error_set(error, "%s.so is not on this machine's recipe path; give its folder with --recipe_path", name);
    return NULL;
}
