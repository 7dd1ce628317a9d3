/* A loose protobuf trace as the tables TASK, COMPUTE_TASK_INFO, PYTORCH_API and CANN_API. */
#pragma once

#include "profile/rank.h"

/* Replaces `*rank` if the location has such a trace and there is a field map, whose path may be NULL. With no map and
 * no other events, the error says what the file seems to hold. */
bool protobuf_rank_open(struct reading *reading, const struct location *location, const char *map_path,
                        struct rank **rank, struct error *error);
