/* The input is a field map and, after a form feed, a loose file: a protobuf trace, or anything else. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profile/protobuf/events.h"
#include "profile/text/contents.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
    if (!feed)
        return 0;
    struct arena *arena = arena_create();
    struct proto_bytes trace = {feed + 1, data + size};
    struct field_map map;
    struct error error;
    proto_describe(arena, trace);
    if (field_map_parse((const char *)data, (size_t)(feed - data), &map, &error))
        proto_events(arena, trace, &map, &error);
    int fd = memfd_create("loose", 0);
    if (fd < 0 || !fd_write(fd, trace.at, (size_t)(trace.end - trace.at)))
        abort();
    text_kind_of_file(arena_printf(arena, "/proc/self/fd/%d", fd));
    close(fd);
    arena_destroy(arena);
    return 0;
}
