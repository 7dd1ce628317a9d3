#include "worker/collect.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "profile/search.h"

enum { DEEPEST = 32 };

/* With `only_checks`, it fails unless `to` is such a copy already. Times are kept, since a rank's stamp may be one. */
static bool copy_tree(struct arena *arena, const char *from, const char *to, size_t depth, bool only_checks,
                      struct error *error)
{
    struct stat source, target;
    struct folder_entry *entries = NULL;
    size_t count = 0;
    if (stat(from, &source))
        return (depth && errno == ENOENT) || error_errno(error, errno, "cannot open %s", from);
    if (depth > DEEPEST)
        return error_set(error, "the folders in %s are nested too deeply", from);
    bool is_folder = S_ISDIR(source.st_mode);
    if (!is_folder && !S_ISREG(source.st_mode))
        return true;
    if (only_checks &&
        (stat(to, &target) || (!is_folder && (target.st_size != source.st_size || target.st_mtime != source.st_mtime))))
        return error_set(error, "its copy's place is taken by something else: %s is missing or differs", to);
    if (!only_checks && !(is_folder ? folder_create(to, error) : file_copy(from, to, error) && file_sync(to, error)))
        return false;
    if (is_folder && !folder_list(arena, from, &entries, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (strcmp(entries[i].name, RESULTS_FOLDER) != 0 &&
            !copy_tree(arena, path_join(arena, from, entries[i].name), path_join(arena, to, entries[i].name), depth + 1,
                       only_checks, error))
            return false;
    if (!only_checks)
        utimensat(AT_FDCWD, to, (struct timespec[]){source.st_atim, source.st_mtim}, 0);
    return true;
}

/* The copy is made in a hidden folder, which searches skip, and then renamed. Nothing is ever replaced. */
static bool copy_rank(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct error *error = mapper->error, ignored;
    const char *from = mapper->location->path, *below = path_below(from, mapper->job->root);
    const char *to = path_join(arena, mapper->job->results_folder, below && *below ? below : path_name(from));
    if (path_below(to, from) && strcmp(to, from) != 0)
        return error_set(error, "cannot copy %s into itself", from);
    if (path_exists(to))
        return copy_tree(arena, from, to, 0, true, error);
    char *holder = path_join(arena, path_parent(arena, to), ".collecting-XXXXXX");
    if (!folder_create(path_parent(arena, to), error))
        return false;
    if (!mkdtemp(holder))
        return error_errno(error, errno, "cannot create %s", holder);
    const char *draft = path_join(arena, holder, path_name(to));
    bool ok = copy_tree(arena, from, draft, 0, false, error) &&
              (!rename(draft, to) || error_errno(error, errno, "cannot create %s", to));
    path_remove(holder, &ignored);
    return ok;
}

const struct recipe collect_recipe = {
    .name = "collect",
    .version = 1,
    .rounds = {{.map = copy_rank, .writes_files = true}},
};
