/* The host's join: each queued task with its API call, its operator and what is known of that. */
#pragma once

#include "profile/raw/details.h"
#include "profile/raw/kfc_records.h"

/* Fills `launches`, `kernels`, `calls`, `transfers` and `copies`. One queued task may stand for many subtasks, but
 * hardly for more than the `logged_count` records that the devices wrote. */
void launches_join(struct raw_capture *capture, const struct tracks *tracks, struct details *details,
                   struct captured *captured, size_t logged_count);
