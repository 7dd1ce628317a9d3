/* The runtime's record of each task that it queued. */
#pragma once

#include "profile/raw/model.h"

struct track {
    uint64_t time;
    task_key key;
    uint16_t device;
    uint16_t blocks;
    uint32_t thread;
    uint64_t binary; /* the hash of the kernel's name, or 0 */
    uint32_t type;
    uint8_t mix_ratio;
    bool has_blocks;
};

struct tracks {
    struct track *items; /* by time */
    size_t count;
};

bool tracks_read(struct arena *arena, const struct slices *host, struct reading *reading, struct tracks *tracks,
                 struct error *error);
