/* The user's file that says where a protobuf trace has its events. docs/bottleneck.md describes it. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum { FIELD_MAP_FORMAT = 1, DEEPEST_FIELD = 8 };

enum mapped {
    MAPPED_EVENTS,
    MAPPED_NAME,
    MAPPED_START,
    MAPPED_DURATION,
    MAPPED_END,
    MAPPED_TYPE,
    MAPPED_HOST,
    MAPPED_COUNT
};

struct field_path {
    uint32_t numbers[DEEPEST_FIELD];
    size_t depth; /* 0 if it is not mapped */
    bool is_real; /* a double or a float */
};

struct field_map {
    struct field_path paths[MAPPED_COUNT]; /* that of the events is from the file, and the others from an event */
    int64_t unit_ns;
};

/* These fail with a usage error. */
bool field_map_parse(const char *json, size_t size, struct field_map *map, struct error *error);
bool field_map_load(struct arena *arena, const char *path, struct field_map *map, struct error *error);
