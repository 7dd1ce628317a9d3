#include "worker/roots.h"

enum { DEEPEST = 32 };

static bool climbs(const char *path)
{
    for (const char *at = path; (at = strstr(at, "..")); at += 2)
        if ((at == path || at[-1] == '/') && (!at[2] || at[2] == '/'))
            return true;
    return false;
}

/* Resolves as much of an absolute path as exists. */
static const char *resolve_existing(struct arena *arena, const char *path)
{
    const char *end = strchr(path, '\0'), *resolved;
    while (!(resolved = path_resolve(arena, end > path ? arena_strndup(arena, path, (size_t)(end - path)) : "/")))
        if (end == path || !(end = memrchr(path, '/', (size_t)(end - path))))
            return path;
    return path_join(arena, resolved, end + (*end == '/'));
}

static bool lies_below(const char *path, const char *folder)
{
    const char *rest = path_below(path, folder);
    return rest && !climbs(rest);
}

bool roots_admit(struct arena *arena, const struct roots *roots, const char *path, struct error *error)
{
    for (size_t i = 0; roots->follows_links && i < roots->count; i++)
        if (lies_below(path, roots->folders[i]))
            return true;
    const char *real = *path == '/' ? resolve_existing(arena, path) : path;
    for (size_t i = 0; *path == '/' && i < roots->count; i++) {
        const char *root = resolve_existing(arena, roots->folders[i]);
        if (lies_below(real, root) || (roots->follows_links && lies_below(path, root)))
            return true;
    }
    const char *owner = roots->owner ? roots->owner : "worker";
    if (strcmp(real, path) != 0)
        return error_set(error, "%s leads to %s, outside the %s's roots (see its --follow_links)", path, real, owner);
    return error_set(error, "%s is outside the %s's roots", path, owner);
}

/* A link to a folder within the roots is walked too, since that folder may hold links of its own. */
static bool admit_links(struct arena *arena, const struct roots *roots, const char *folder, size_t depth,
                        struct error *error)
{
    struct folder_entry *entries;
    size_t count;
    if (depth > DEEPEST)
        return error_set(error, "the folders in %s are nested too deeply", folder);
    folder_list(arena, folder, &entries, &count, error);
    for (size_t i = 0; i < count; i++) {
        const char *path = path_join(arena, folder, entries[i].name);
        if ((entries[i].is_link && !roots_admit(arena, roots, path, error)) ||
            (entries[i].is_folder && !admit_links(arena, roots, path, depth + 1, error)))
            return false;
    }
    return true;
}

bool roots_admit_rank(struct arena *arena, const struct roots *roots, const struct location *location,
                      struct error *error)
{
    const char *paths[] = {location->path, location->database, location->analysis};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !roots_admit(arena, roots, paths[i], error))
            return false;
    return roots->follows_links || admit_links(arena, roots, location->path, 0, error);
}

bool roots_admit_wave(struct arena *arena, const struct roots *roots, const struct wave *wave, struct error *error)
{
    const struct job *job = wave->job;
    if (!roots_admit(arena, roots, job->root, error) ||
        (job->results_folder && !roots_admit(arena, roots, job->results_folder, error)))
        return false;
    for (const struct task *task = wave->tasks; task < wave->tasks + wave->task_count; task++)
        for (const struct setting *flag = task->flags->items; flag < task->flags->items + task->flags->count; flag++)
            if (flag->flag->kind == FLAG_PATH && flag->value && !roots_admit(arena, roots, flag->value, error))
                return error_prefix(error, "--%s", flag->flag->name);
    return true;
}
