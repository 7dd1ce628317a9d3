#include "worker/edits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "output/amend.h"
#include "output/csv.h"
#include "output/rank_database.h"
#include "recipes/recipe.h"

static const char *const SIDE_FILES[] = {"-wal", "-journal", "-shm"};

/* Keeps two runs from writing one draft. Where folders cannot be locked, as on NFS, we go on without. */
static int lock_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        flock(fd, LOCK_EX);
    return fd;
}

static void unlock_folder(int fd)
{
    if (fd >= 0)
        close(fd);
}

/* The name is fixed, so that the next run removes what a killed one left. */
static const char *draft_of(struct arena *arena, const char *path)
{
    return arena_printf(arena, "%s/.%s.draft", path_parent(arena, path), path_name(path));
}

static bool remove_side_files(struct arena *arena, const char *database, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(SIDE_FILES); i++)
        if (!path_remove(arena_printf(arena, "%s%s", database, SIDE_FILES[i]), error))
            return false;
    return true;
}

static bool finish_draft(bool ok, const char *draft, const char *path, struct error *error)
{
    if (ok && rename(draft, path))
        ok = error_errno(error, errno, "cannot create %s", path);
    if (!ok)
        unlink(draft);
    return ok;
}

/* A log or a hot journal goes with the copy, and libsqlite3 works it in. */
static bool copy_database(struct arena *arena, const char *from, const char *to, struct error *error)
{
    bool ok = path_remove(to, error) && remove_side_files(arena, to, error) && file_copy(from, to, error);
    for (size_t i = 0; ok && i < 2; i++) {
        const char *side = arena_printf(arena, "%s%s", from, SIDE_FILES[i]);
        ok = !path_exists(side) || file_copy(side, arena_printf(arena, "%s%s", to, SIDE_FILES[i]), error);
    }
    return ok;
}

static const char *path_of_copy(const struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct location *location = mapper->location;
    const char *database = location->form == FORM_RAW ? rank_database_path(arena, location) : location->database;
    const char *below = path_below(database, mapper->job->root);
    if (!below || !*below)
        below = path_join(arena, path_name(location->path), path_name(database));
    return arena_printf(arena, "%s/%s/%s", mapper->job->results_folder, mapper->recipe->folder, below);
}

static bool make_copy(const struct mapper *mapper, const char *draft, const char *path)
{
    if (mapper->location->form != FORM_RAW)
        return copy_database(mapper->arena, mapper->location->database, draft, mapper->error);
    return path_remove(draft, mapper->error) &&
           rank_database_write(mapper->arena, mapper->profile, draft, path, mapper->error);
}

static bool amend_copy(const struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct error *error = mapper->error;
    const char *path = path_of_copy(mapper);
    const char *folder = path_parent(arena, path), *draft = draft_of(arena, path);
    if (!folder_create(folder, error))
        return false;
    int lock = lock_folder(folder);
    bool ok = make_copy(mapper, draft, path) && amend_database(arena, draft, path, mapper->edits, error) &&
              file_sync(draft, error) && remove_side_files(arena, path, error);
    ok = finish_draft(ok, draft, path, error);
    unlock_folder(lock);
    return ok;
}

static bool write_csv(const struct mapper *mapper, const struct edit *edit)
{
    bool is_raw = mapper->location->form == FORM_RAW;
    const char *folder = path_parent(mapper->arena, is_raw ? path_of_copy(mapper) : mapper->location->database);
    if (is_raw && !folder_create(folder, mapper->error))
        return false;
    const char *path = path_join(mapper->arena, folder, edit->name), *draft = draft_of(mapper->arena, path);
    int lock = lock_folder(folder);
    bool ok = true;
    if (!is_raw && path_exists(path))
        map_note(mapper, "%s is there already, and was kept; delete it to have it written again", edit->name);
    else
        ok = finish_draft(path_remove(draft, mapper->error) && csv_write(draft, &edit->csv, mapper->error), draft, path,
                          mapper->error);
    unlock_folder(lock);
    return ok;
}

bool edits_apply(struct mapper *mapper)
{
    const struct edits *edits = mapper->edits;
    bool changes_database = false;
    if (edits && edits->count && mapper->location->form == FORM_RAW)
        map_note(mapper, "it has no database, so what this mode writes for it is in the results' folder %s",
                 mapper->recipe->folder);
    for (size_t i = 0; edits && i < edits->count; i++) {
        changes_database |= edits->items[i].kind != EDIT_CSV;
        if (edits->items[i].kind == EDIT_CSV && !write_csv(mapper, &edits->items[i]))
            return false;
    }
    if (!changes_database)
        return true;
    const char *path = mapper->location->database;
    return edits->on_copy ? amend_copy(mapper) : amend_database(mapper->arena, path, path, edits, mapper->error);
}
