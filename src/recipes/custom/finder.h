/* Finding and loading users' recipes: NAME.sql and NAME.so in the folders of the recipe path. */
#pragma once

#include "recipes/catalog.h"

/* The flag that adds to the path, for a command's table of flags. */
#define RECIPE_PATH_FLAG                                                                  \
    {                                                                                     \
        "recipe_path", FLAG_TEXT, "DIR[:DIR...]", NULL,                                   \
            "Folders of custom recipes, searched before $MSPROF_CLUSTER_RECIPE_PATH and " \
            "~/.config/msprof-cluster/recipes"                                            \
    }

struct recipe_files {
    const char **paths;
    size_t count;
};

/* In all of these, `folders` is the value of --recipe_path, or NULL. The variable and the config folder follow it. */

/* Every recipe's file, other than those hidden by an earlier one of the same name. */
struct recipe_files recipe_files_list(struct arena *arena, const char *folders);
/* The first file for this name, or NULL. */
const char *recipe_file_find(struct arena *arena, const char *folders, const char *name);
/* Whether a word given to --mode is a file's path, and not a name. */
bool is_recipe_path(const char *word);
/* The name of the mode that a file holds. */
const char *recipe_file_name(struct arena *arena, const char *path);

/* NULL on failure, with an error that names the file. The recipe lasts as long as the arena. */
const struct recipe *recipe_load(struct arena *arena, const char *path, struct error *error);
/* Fails if the two have the same name, folder or table, so that one would replace the other's results. */
bool recipe_check_apart(const struct recipe *custom, const struct recipe *other, struct error *error);

/* The coordinator's recipe, on a worker, from its `name`, `source` and `digest`. With no digest it is a built-in mode.
 * With no source it is a shared object, which is loaded only from this machine's own recipe path, and only if its
 * digest is the same. NULL on failure. */
const struct recipe *recipe_rebuild(struct arena *arena, const char *name, const char *source, const char *digest,
                                    const char *folders, struct error *error);
