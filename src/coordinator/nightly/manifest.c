#include "coordinator/nightly/manifest.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "coordinator/nightly/names.h"

/* Then the paths below the folder, each with a NUL after it, and each folder after its content. */
#define HEADER "msprof-cluster made these, format 1"

static bool list_below(const char *root, const char *below, struct buffer *list, struct error *error)
{
    struct folder_entry *entries;
    size_t count;
    if (!folder_list(list->arena, path_join(list->arena, root, below), &entries, &count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = path_join(list->arena, below, entries[i].name);
        if (entries[i].is_folder && !entries[i].is_link && !list_below(root, name, list, error))
            return false;
        buffer_append(list, name, strlen(name) + 1);
    }
    return true;
}

bool manifest_write(struct arena *arena, const char *folder, struct error *error)
{
    struct buffer list = {.arena = arena};
    buffer_append(&list, HEADER, sizeof HEADER);
    return list_below(folder, "", &list, error) &&
           file_write(path_join(arena, folder, MANIFEST_FILE), list.bytes, list.size, error);
}

static bool is_plain_folder(const char *path)
{
    struct stat status;
    return !lstat(path, &status) && S_ISDIR(status.st_mode);
}

/* `root` is resolved. A path that resolves to anything but itself has a link or a .. in it. */
static bool delete_entry(struct arena *arena, const char *root, const char *name, struct error *error)
{
    const char *path = path_join(arena, root, name), *parent = path_parent(arena, path);
    const char *resolved = path_resolve(arena, parent);
    struct stat status;
    if (!resolved || strcmp(resolved, parent) != 0 || !path_below(parent, root) || lstat(path, &status))
        return true;
    if (S_ISDIR(status.st_mode))
        rmdir(path);
    return !S_ISREG(status.st_mode) || !unlink(path) || error_errno(error, errno, "cannot delete %s", path);
}

bool manifest_delete(struct arena *arena, const char *folder, struct error *error)
{
    enum { MOST_BYTES = 1 << 30 };
    const char *root = is_plain_folder(folder) ? path_resolve(arena, folder) : NULL;
    if (!root)
        return true;
    const char *path = path_join(arena, root, MANIFEST_FILE);
    size_t size = 0;
    const char *list = path_exists(path) ? file_read(arena, path, MOST_BYTES, &size, error) : "";
    if (!list)
        return false;
    if (!strcmp(list, HEADER)) {
        for (const char *name = list + sizeof HEADER; name < list + size; name += strlen(name) + 1)
            if (!delete_entry(arena, root, name, error))
                return false;
        unlink(path);
    }
    rmdir(root);
    return true;
}
