#include "worker/pack.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/uio.h>

struct header {
    char magic[8];
    struct fingerprint key;
    uint64_t size, content_checksum, checksum;
};

static const char MAGIC[8] = "mcpack1\n";

static uint64_t checksum_of(const struct header *header)
{
    return fingerprint_of_bytes(header, offsetof(struct header, checksum)).low;
}

bool pack_append(int fd, struct fingerprint key, const void *bytes, size_t size)
{
    struct header header = {.key = key, .size = size, .content_checksum = fingerprint_of_bytes(bytes, size).low};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    header.checksum = checksum_of(&header);
    ssize_t put = writev(fd, (struct iovec[]){{&header, sizeof header}, {(void *)bytes, size}}, 2);
    if (put < 0 && errno != EINTR)
        return false;
    size_t done = put > 0 ? (size_t)put : 0, of_header = MIN_OF(done, sizeof header);
    return fd_write(fd, (const char *)&header + of_header, sizeof header - of_header) &&
           fd_write(fd, (const char *)bytes + (done - of_header), size - (done - of_header));
}

struct pack_record *pack_list(struct arena *arena, int fd, size_t *count)
{
    struct pack_record *records = NULL;
    struct header header;
    struct stat status;
    *count = 0;
    uint64_t end = fstat(fd, &status) ? 0 : (uint64_t)status.st_size;
    for (uint64_t at = 0; end - at >= sizeof header; at += header.size) {
        if (fd_read_at(fd, &header, sizeof header, at) != sizeof header ||
            memcmp(header.magic, MAGIC, sizeof MAGIC) != 0 || header.checksum != checksum_of(&header))
            break;
        at += sizeof header;
        if (header.size > end - at)
            break;
        ARENA_PUSH(arena, records, *count, (struct pack_record){header.key, at, header.size, header.content_checksum});
    }
    return records;
}

const char *pack_read(struct arena *arena, int fd, const struct pack_record *record)
{
    char *bytes = arena_alloc(arena, record->size, 1);
    bool is_whole = fd_read_at(fd, bytes, record->size, record->offset) == (int64_t)record->size;
    return is_whole && fingerprint_of_bytes(bytes, record->size).low == record->checksum ? bytes : NULL;
}
