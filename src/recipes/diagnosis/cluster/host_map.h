/* --host_map: the hosts' real names. Each line is `KEY NAME`, where the key is a hostUid or `ranks:0-7`. */
#pragma once

#include "base/table.h"

/* NULL, with a usage error, if it is not right. */
struct table *host_map_parse(struct arena *arena, const char *text, size_t size, struct error *error);
struct table *host_map_load(struct arena *arena, const char *path, struct error *error);
/* By the first line that fits; NULL if none does. */
const struct text *host_map_find(const struct table *map, const struct text *uid, int64_t rank);
