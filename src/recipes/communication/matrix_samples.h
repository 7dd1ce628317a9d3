/* msprof lists every operator's links. The frameworks keep, for each type of operator and each link, only a total
 * and a few samples: "allreduce-top1", "-middle", "-bottom1" to "-bottom3". This makes the second from the first. */
#pragma once

#include "base/table.h"

#define LINK_COLUMNS \
    "step, type, hccl_op_name, group_name, src_rank, dst_rank, transport_type, op_name, transit_size, transit_time"

/* `links` has LINK_COLUMNS and bandwidth, and the result has the former. The peer names and orders the samples of a
 * text profile as the frameworks do, and those of a database in a way of its own, with the slowest as top1. */
struct table *matrix_samples(struct arena *arena, const struct table *links, bool is_text);
