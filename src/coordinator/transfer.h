/* Putting a partial together from its chunks: in memory while a budget that all transfers share allows, and otherwise
 * in a scratch file. So no transfer ever waits for another. */
#pragma once

#include "proto/message.h"

struct transfer_room {
    uint64_t free_bytes;
    const char *scratch_folder;
};

/* All zeros when there is none. */
struct transfer {
    int64_t task, total_bytes, received_bytes;
    char *bytes;
    int fd; /* of the scratch file, if `is_on_disk` */
    bool is_on_disk;
};

/* Whether this PART starts a partial or is the next of the one that is under way. */
bool transfer_expects(const struct transfer *transfer, const struct message *part);
/* Sets `*whole` to the partial after its last chunk, and to NULL before. Fails only if the scratch file does. */
bool transfer_add(struct transfer *transfer, struct transfer_room *room, const struct message *part, const char **whole,
                  struct error *error);
/* Frees the partial, whole or not. */
void transfer_clear(struct transfer *transfer, struct transfer_room *room);
