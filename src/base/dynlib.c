#include "base/dynlib.h"

#include <dlfcn.h>
#include <stddef.h>

bool dynlib_load(const char *const *files, const char *const *names, void *pointers, struct error *error)
{
    void *library = NULL;
    for (const char *const *file = files; *file && !library; file++)
        library = dlopen(*file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return error_set(error, "this needs the library %s, which cannot be loaded: %s", files[0], dlerror());
    for (void **pointer = pointers; *names; names++)
        if (!(*pointer++ = dlsym(library, *names)))
            return error_set(error, "%s has no function %s (is it too old?)", files[0], *names);
    return true;
}
