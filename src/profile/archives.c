#include "profile/archives.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/parallel.h"
#include "profile/unpack.h"

struct packed {
    const char *path, *folder;
    struct stat before;
    size_t left_out;
    bool is_unpacked;
    struct error *error;
};

/* The cache knows an archive by how it looked before. */
static bool check_unchanged(const struct packed *packed)
{
    struct stat now;
    return (!stat(packed->path, &now) && file_looks_same(&packed->before, &now)) ||
           error_set(packed->error, "it changed while it was unpacked (is it still being written?)");
}

static void unpack_one(void *context, size_t index, size_t thread)
{
    (void)thread;
    struct packed *packed = (struct packed *)context + index;
    struct arena *arena = arena_create();
    packed->is_unpacked = archive_unpack(arena, packed->path, packed->folder, &packed->left_out, packed->error) &&
                          check_unchanged(packed);
    arena_destroy(arena);
}

/* Each archive gets a folder of its name, unless that would pass for a rank's own. */
static const char *folder_for(struct arena *arena, const char *root, const char *home, const char *archive)
{
    const char *folder = path_join(arena, root, path_below(archive, home));
    return location_is_rank_name(path_name(folder))
               ? arena_printf(arena, "%s/in-%s", path_parent(arena, folder), path_name(folder))
               : folder;
}

static bool search_inside(struct arena *arena, struct search outside, size_t threads, const char *scratch_folder,
                          struct search *search, struct error *error)
{
    if (!folder_create(scratch_folder, error))
        return false;
    const char *root = folder_temporary(arena, scratch_folder, "msprof-cluster-unpacked");
    if (!root)
        return error_errno(error, errno, "cannot make a folder in %s to unpack into; see --scratch", scratch_folder);
    struct packed *all = ARENA_ARRAY(arena, struct packed, outside.archive_count);
    for (size_t i = 0; i < outside.archive_count; i++)
        all[i] = (struct packed){outside.archives[i], folder_for(arena, root, outside.root, outside.archives[i]),
                                 .error = ARENA_NEW(arena, struct error)};
    struct buffer facts = {.arena = arena};
    for (size_t i = 0; i < outside.archive_count; i++) {
        struct stat *status = &all[i].before;
        stat(all[i].path, status);
        buffer_printf(&facts, "%s %lld %lld.%09ld\n", all[i].path, (long long)status->st_size,
                      (long long)status->st_mtime, status->st_mtim.tv_nsec);
    }
    parallel_for(threads, outside.archive_count, unpack_one, all);
    for (size_t i = 0; i < outside.archive_count; i++) {
        if (!all[i].is_unpacked) {
            *error = *all[i].error;
            return error_prefix(error, "%s", all[i].path);
        }
    }
    if (!search_profiles(arena, outside.archive_count == 1 ? all->folder : root, threads, search, error))
        return false;
    if (!search->count && !search->run_count)
        return error_set(error,
                         "no profile in %s%s: expected a folder for each rank (*_ascend_pt, *_ascend_ms or PROF_*)%s",
                         all->path, outside.archive_count > 1 ? " or the archives beside it" : "",
                         search->archive_count ? ". Archives inside an archive are not opened" : "");
    search->archive_folder = outside.root;
    search->archive_facts = buffer_string(&facts);
    for (size_t i = 0; i < outside.archive_count; i++)
        if (all[i].left_out)
            ARENA_PUSH(arena, search->notes, search->note_count,
                       arena_printf(arena, "%s: left out %zu of its members, which are links or devices", all[i].path,
                                    all[i].left_out));
    return true;
}

bool search_with_archives(struct arena *arena, const char *path, size_t threads, const char *scratch_folder,
                          struct search *search, struct error *error)
{
    struct stat status;
    const char *folder = path_resolve(arena, path_parent(arena, path));
    if (folder && path_is_archive(path) && !stat(path, &status) && !S_ISDIR(status.st_mode)) {
        *search = (struct search){.root = folder};
        ARENA_PUSH(arena, search->archives, search->archive_count, path_join(arena, folder, path_name(path)));
    } else if (!search_profiles(arena, path, threads, search, error)) {
        return false;
    }
    if (search->archive_count && !search->count)
        return search_inside(arena, *search, threads, scratch_folder, search, error);
    if (search->archive_count)
        ARENA_PUSH(arena, search->notes, search->note_count,
                   arena_printf(arena, "there are unpacked profiles here, so archives such as %s were not opened",
                                search->archives[0]));
    return true;
}
