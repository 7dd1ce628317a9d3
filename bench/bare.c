/* The floor under a mode's time: start, make the given reads on several threads, and write and sync some bytes.
 * Each line of READS is a file: the number of reads, an offset and a size for each, a space, and its path. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"

enum { LARGEST_READ = 4 << 20, WRITE_BYTES = 256 << 10 };

struct replay {
    char **lines, **buffers;
    atomic_llong read_bytes;
};

static void read_file(void *context, size_t index, size_t thread)
{
    struct replay *replay = context;
    char *at = replay->lines[index], *path = at;
    size_t count = strtoull(path, &path, 10);
    at = path;
    for (size_t i = 0; i < 2 * count; i++)
        strtoull(path, &path, 10);
    int fd = open(path + 1, O_RDONLY);
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = strtoull(at, &at, 10), size = strtoull(at, &at, 10);
        replay->read_bytes += pread(fd, replay->buffers[thread], MIN_OF(size, (uint64_t)LARGEST_READ), (off_t)offset);
    }
    close(fd);
}

static bool write_and_sync(const char *path, const char *buffer, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    for (size_t done = 0; done < size; done += WRITE_BYTES)
        if (!fd_write(fd, buffer, MIN_OF(size - done, (size_t)WRITE_BYTES)))
            return false;
    return !fsync(fd) && !close(fd);
}

int main(int argc, char **argv)
{
    FILE *reads = argc == 5 ? fopen(argv[1], "r") : NULL;
    if (!reads) {
        fputs("usage: bench_bare READS THREADS OUTPUT BYTES\n", stderr);
        return 2;
    }
    struct arena *arena = arena_create();
    size_t threads = MAX_OF(strtoull(argv[2], NULL, 10), 1ULL), count = 0, capacity = 0;
    struct replay replay = {.buffers = ARENA_ARRAY(arena, char *, threads)};
    char *line = NULL;
    for (ssize_t size; (size = getline(&line, &capacity, reads)) > 0;)
        ARENA_PUSH(arena, replay.lines, count, arena_strndup(arena, line, (size_t)size - 1));
    for (size_t i = 0; i < threads; i++)
        replay.buffers[i] = aligned_alloc(4096, LARGEST_READ);
    parallel_for(threads, count, read_file, &replay);
    bool ok = write_and_sync(argv[3], replay.buffers[0], strtoull(argv[4], NULL, 10));
    printf("%lld\n", (long long)replay.read_bytes);
    for (size_t i = 0; i < threads; i++)
        free(replay.buffers[i]);
    free(line);
    fclose(reads);
    arena_destroy(arena);
    return !ok;
}
