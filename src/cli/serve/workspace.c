#include "cli/serve/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define PREFIX "msprof-cluster-serve-"
#define LOCK "in-use"

struct workspace {
    char *folder;
    int lock_fd;
};

static void remove_workspace(void *resource)
{
    struct workspace *workspace = resource;
    struct error ignored;
    if (workspace->lock_fd >= 0)
        close(workspace->lock_fd); /* first, since NFS cannot remove an open file */
    path_remove(workspace->folder, &ignored);
}

static void remove_abandoned(struct arena *arena, const char *scratch_folder, const char *prefix)
{
    struct folder_entry *entries;
    size_t count = 0;
    struct error ignored;
    folder_list(arena, scratch_folder, &entries, &count, &ignored);
    for (size_t i = 0; i < count; i++) {
        struct workspace found = {path_join(arena, scratch_folder, entries[i].name)};
        struct stat status;
        if (strncmp(entries[i].name, prefix, strlen(prefix)) != 0 || lstat(found.folder, &status) ||
            !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
            (found.lock_fd = open(path_join(arena, found.folder, LOCK), O_RDWR | O_CLOEXEC)) < 0)
            continue;
        if (flock(found.lock_fd, LOCK_EX | LOCK_NB))
            close(found.lock_fd);
        else
            remove_workspace(&found);
    }
}

const char *workspace_create(struct arena *arena, const char *scratch_folder, struct error *error)
{
    /* Each host tends its own, since a shared file system's locks may not reach the others. */
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const char *prefix = arena_printf(arena, PREFIX "%s@", host);
    if (!folder_create(scratch_folder, error))
        return NULL;
    remove_abandoned(arena, scratch_folder, prefix);
    struct workspace *workspace = ARENA_NEW(arena, struct workspace);
    workspace->folder = arena_printf(arena, "%s/%sXXXXXX", scratch_folder, prefix);
    if (!mkdtemp(workspace->folder)) {
        error_errno(error, errno, "cannot make a folder in %s; see --scratch", scratch_folder);
        return NULL;
    }
    /* The lock gets its name once it is held. Where there are no locks it gets none, and nobody removes the folder. */
    const char *draft = path_join(arena, workspace->folder, LOCK ".new");
    workspace->lock_fd = open(draft, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (workspace->lock_fd >= 0 && !flock(workspace->lock_fd, LOCK_EX | LOCK_NB))
        (void)rename(draft, path_join(arena, workspace->folder, LOCK));
    arena_defer(arena, remove_workspace, workspace);
    const char *resolved = path_resolve(arena, workspace->folder);
    return resolved ? resolved : workspace->folder;
}
