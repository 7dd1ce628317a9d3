/* Files and paths, with errors that name the path. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/arena.h"

char *path_join(struct arena *arena, const char *folder, const char *name);
/* What follows the last slash. */
const char *path_name(const char *path);
/* What precedes it: "." if there is none. */
char *path_parent(struct arena *arena, const char *path);
/* Absolute, with no links. NULL, with errno set, if it does not exist. */
char *path_resolve(struct arena *arena, const char *path);
/* What follows `folder` in `path`: "" for the folder itself, NULL if the path is not below it. */
const char *path_below(const char *path, const char *folder);
bool path_exists(const char *path);

/* Like mkdir -p. */
bool folder_create(const char *path, struct error *error);
/* A new private folder in `parent`, which is removed with the arena. NULL, with errno set, if it cannot be made. */
char *folder_temporary(struct arena *arena, const char *parent, const char *prefix);
/* Like rm -r, without following links. An absent path is fine. */
bool path_remove(const char *path, struct error *error);

struct folder_entry {
    const char *name;
    bool is_folder; /* of a link's target */
    bool is_link;
};
/* The entries other than . and .., sorted by name. */
bool folder_list(struct arena *arena, const char *path, struct folder_entry **entries, size_t *count,
                 struct error *error);

/* The whole of a regular file of at most `limit_bytes`, with a NUL after it. NULL on failure. */
char *file_read(struct arena *arena, const char *path, size_t limit_bytes, size_t *size, struct error *error);
/* Whether two looks at a file found the same size and time. */
bool file_looks_same(const struct stat *before, const struct stat *now);
/* Creates or replaces a file and syncs it. Not atomic: write to a staging path, then rename. */
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);
bool file_copy(const char *from, const char *to, struct error *error);
bool file_sync(const char *path, struct error *error);
/* Has the disk start on what was written so far, so that the sync at the end of a long file waits less. */
void file_start_sync(const char *path);

/* These retry until all is done. The first returns the bytes read, fewer only at the end of the file, or -1. */
int64_t fd_read_at(int fd, void *bytes, size_t size, uint64_t offset);
bool fd_write(int fd, const void *bytes, size_t size);
bool fd_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
/* Syncs and closes a file that was written. `ok` false means that a write failed, and that errno says why. */
bool fd_finish(int fd, bool ok, const char *path, struct error *error);
