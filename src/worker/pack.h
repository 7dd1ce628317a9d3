/* A file of records that is only ever appended to: the cache's unit, and a job array's. One file for many partials
 * costs far less than a file for each, above all on a shared file system. docs/protocol.md has the layout. */
#pragma once

#include "worker/fingerprint.h"

struct pack_record {
    struct fingerprint key;
    uint64_t offset, size; /* of its content */
    uint64_t checksum;
};

/* Not safe from two threads at once. False, with errno set, if the write failed. */
bool pack_append(int fd, struct fingerprint key, const void *bytes, size_t size);
/* The records up to the first whose header is damaged or whose content is cut short. */
struct pack_record *pack_list(struct arena *arena, int fd, size_t *count);
/* NULL if the content is damaged. */
const char *pack_read(struct arena *arena, int fd, const struct pack_record *record);
