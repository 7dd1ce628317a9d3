#include "profile/info_file.h"

#include "base/file.h"

json_t *info_file_load(const char *path, struct error *error)
{
    enum { MOST_BYTES = 16 << 20 };
    struct arena *arena = arena_create();
    size_t size;
    json_error_t problem;
    const char *bytes = file_read(arena, path, MOST_BYTES, &size, error);
    json_t *info = bytes ? json_loadb(bytes, size, 0, &problem) : NULL;
    if (bytes && !info)
        error_set(error, "%s: line %d: %s", path_name(path), problem.line, problem.text);
    arena_destroy(arena);
    return info;
}
