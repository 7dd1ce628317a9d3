/* The input is a rank's trace and, after a form feed, its kernel list. Every table is built from them. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profile/text/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reading reading = {arena_create(), 1};
    const uint8_t *end = data + size, *feed = size ? memchr(data, '\f', size) : NULL;
    const uint8_t *bounds[][2] = {{data, feed ? feed : end}, {feed ? feed + 1 : end, end}};
    struct text_files files = {0};
    int fds[2];
    for (size_t i = 0; i < 2; i++) {
        size_t kind = i ? TEXT_KERNELS : TEXT_TRACE, part = (size_t)(bounds[i][1] - bounds[i][0]);
        if ((fds[i] = memfd_create("text", 0)) < 0 || !fd_write(fds[i], bounds[i][0], part))
            abort();
        if (part)
            ARENA_PUSH(reading.arena, files.of[kind].paths, files.of[kind].count,
                       arena_printf(reading.arena, "/proc/self/fd/%d", fds[i]));
    }
    struct location location = {0};
    struct error error;
    struct source *source = text_source_of_files(&reading, &location, &files);
    source->describe(source, &error);
    source->read(source, "TASK", &(struct field){DURATION_COLUMN, COLUMN_INT, "ns"}, 1, &error);
    arena_destroy(reading.arena);
    close(fds[0]);
    close(fds[1]);
    return 0;
}
