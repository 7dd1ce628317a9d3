#include "output/xlsx_check.h"

#include <archive.h>
#include <pthread.h>

#include "base/dynlib.h"

// clang-format off
#define FUNCTIONS(X) \
    X(archive_read_new) X(archive_read_free) X(archive_read_support_format_zip) X(archive_read_open_filename) \
    X(archive_read_next_header) X(archive_read_data) X(archive_error_string)
// clang-format on

struct libarchive {
    FUNCTIONS(DYNLIB_POINTER)
};

enum { BLOCK_BYTES = 64 << 10 };

/* The library escapes < and > in all text, so each of those is the edge of a tag. */
struct nesting {
    int64_t depth;
    char tag, last; /* the character after the latest <, and the latest of all */
    bool has_root;
};

static void follow(struct nesting *nesting, const char *xml, size_t size)
{
    struct nesting now = *nesting;
    for (const char *at = xml; at < xml + size; now.last = *at++) {
        if (now.last == '<')
            now.tag = *at;
        if (*at != '>' || now.tag == '?')
            continue;
        now.depth += now.tag == '/' ? -1 : now.last != '/';
        now.has_root = true;
    }
    *nesting = now;
}

static bool unreadable(const struct libarchive *lib, struct archive *zip, struct error *error)
{
    const char *message = lib->archive_error_string(zip);
    return error_set(error, "it cannot be read back: %s", message ? message : "it is damaged");
}

/* libarchive calls mktime for each part, which reloads the time zone under a lock that ThreadSanitizer cannot see. */
static int next_part(const struct libarchive *lib, struct archive *zip)
{
    static pthread_mutex_t time_zone = PTHREAD_MUTEX_INITIALIZER;
    struct archive_entry *entry;
    pthread_mutex_lock(&time_zone);
    int status = lib->archive_read_next_header(zip, &entry);
    pthread_mutex_unlock(&time_zone);
    return status;
}

static bool check_parts(const struct libarchive *lib, struct archive *zip, char *block, struct error *error)
{
    int status;
    while ((status = next_part(lib, zip)) == ARCHIVE_OK) {
        struct nesting nesting = {0};
        la_ssize_t size;
        while ((size = lib->archive_read_data(zip, block, BLOCK_BYTES)) > 0)
            follow(&nesting, block, (size_t)size);
        if (size < 0)
            return unreadable(lib, zip, error);
        if (nesting.depth || !nesting.has_root)
            return error_set(error, "the draft of one of its parts was cut short (is /dev/shm or the disk full, or is "
                                    "`ulimit -f` too low?)");
    }
    return status == ARCHIVE_EOF || unreadable(lib, zip, error);
}

bool xlsx_check(struct arena *arena, const char *path, struct error *error)
{
    static const char *const NAMES[] = {FUNCTIONS(DYNLIB_NAME) NULL};
    struct libarchive lib;
    if (!dynlib_load((const char *[]){"libarchive.so.13", "libarchive.so", NULL}, NAMES, &lib, error))
        return false;
    struct archive *zip = lib.archive_read_new();
    if (!zip)
        fatal("out of memory");
    lib.archive_read_support_format_zip(zip);
    bool ok = lib.archive_read_open_filename(zip, path, BLOCK_BYTES) == ARCHIVE_OK
                  ? check_parts(&lib, zip, arena_alloc(arena, BLOCK_BYTES, 1), error)
                  : unreadable(&lib, zip, error);
    lib.archive_read_free(zip);
    return ok;
}
