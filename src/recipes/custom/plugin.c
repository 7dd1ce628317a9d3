#include "recipes/custom/plugin.h"

#include <dlfcn.h>

#include "recipes/custom/plugin_api.h"

enum { LARGEST_PLUGIN = 1 << 30 };

static const char *digest_of_file(struct arena *arena, const char *path, struct error *error)
{
    struct arena *scratch = arena_temporary(arena);
    size_t size;
    const char *bytes = file_read(scratch, path, LARGEST_PLUGIN, &size, error);
    const char *digest = bytes ? digest_of(arena, bytes, size) : NULL;
    arena_destroy(scratch);
    return digest;
}

static void close_library(void *library)
{
    dlclose(library);
}

/* One for a later ABI may need functions that we lack: it is then opened lazily, only to tell its version. */
static void *open_library(struct arena *arena, const char *path, struct error *error)
{
    const char *file = strchr(path, '/') ? path : path_join(arena, ".", path);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library || error_set(error, "it cannot be loaded: %s", dlerror());
    if (!library && !(library = dlopen(file, RTLD_LAZY | RTLD_LOCAL)))
        return NULL;
    arena_defer(arena, close_library, library);
    const int *abi = dlsym(library, "msprof_cluster_abi");
    if (!abi)
        error_set(error, "it is no recipe: it does not use MSPROF_CLUSTER_RECIPE");
    else if (*abi != MSPROF_CLUSTER_ABI)
        error_set(error, "it was built for ABI version %d, and this program has version %d; rebuild it", *abi,
                  MSPROF_CLUSTER_ABI);
    return is_whole && abi && *abi == MSPROF_CLUSTER_ABI ? library : NULL;
}

static bool declare(struct plugin *plugin, void *library, struct error *error)
{
    void (*describe)(struct recipe *) = (void (*)(struct recipe *))dlsym(library, "msprof_cluster_recipe");
    if (!describe)
        return error_set(error, "it is no recipe: it does not use MSPROF_CLUSTER_RECIPE");
    plugin->error = error;
    describe(&plugin->draft.recipe);
    return !plugin->has_failed && ((plugin->draft.recipe.question && plugin->round_count) ||
                                   error_set(error, "a recipe calls recipe_question and recipe_round"));
}

const struct recipe *plugin_load(struct arena *arena, const char *name, const char *path, const char *digest,
                                 struct error *error)
{
    struct plugin *plugin = ARENA_NEW(arena, struct plugin);
    struct recipe *recipe = &plugin->draft.recipe;
    if (!draft_start(&plugin->draft, arena, name, error) || !(recipe->digest = digest_of_file(arena, path, error)))
        return NULL;
    recipe->data = plugin;
    void *library = NULL;
    if (digest && strcmp(digest, recipe->digest) != 0)
        error_set(error, "its hash is %s, but the job needs %s; copy the same file here", recipe->digest, digest);
    else
        library = open_library(arena, path, error);
    if (library && declare(plugin, library, error))
        return recipe;
    error_prefix(error, "%s", path);
    return NULL;
}
