#include "cli/serve/admit.h"

#include "output/write.h"
#include "profile/search.h"

static bool admit_locations(struct arena *arena, const struct roots *roots, const struct location *locations,
                            size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!roots_admit_rank(arena, roots, &locations[i], error))
            return false;
    return true;
}

/* Only what an analysis would read is checked, so that a link to a data set beside the profiles does no harm. A search
 * that fails is left for the analysis to explain. */
static bool admit_contents(struct arena *arena, const struct roots *roots, const char *path, struct error *error)
{
    struct search search;
    if (!roots_admit(arena, roots, path_join(arena, path, RESULTS_DATABASE), error))
        return false;
    if (!search_profiles(arena, path, 1, &search, error))
        return true;
    for (size_t i = 0; !search.count && i < search.archive_count; i++)
        if (!roots_admit(arena, roots, search.archives[i], error))
            return false;
    return admit_locations(arena, roots, search.locations, search.count, error) &&
           admit_locations(arena, roots, search.runs, search.run_count, error);
}

const char *admit_path(const struct roots *roots, const char *given, struct reply *reply)
{
    struct arena *arena = reply->arena;
    const char *path = *given == '/' ? given : path_join(arena, roots->folders[0], given);
    struct error error;
    /* The same words whether or not it exists. */
    if (!roots_admit(arena, roots, path, &error))
        reply_refuse(reply, REFUSE_OUTSIDE_ROOTS, "%s is, or leads, outside the server's roots", given);
    else if (!path_exists(path))
        reply_refuse(reply, REFUSE_NO_SUCH_PATH, "%s does not exist, or cannot be read", path);
    else if (!roots->follows_links && !admit_contents(arena, roots, path, &error))
        reply_refuse(reply, REFUSE_OUTSIDE_ROOTS, "%s", error.message);
    else
        return path;
    return NULL;
}
