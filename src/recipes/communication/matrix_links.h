/* Putting the ranks' links together. A rank numbers a link's ends within the group; these become ranks of the job. */
#pragma once

#include "base/table.h"

struct link_rules {
    const struct table *members; /* group_name, member, rank; the first row for a member counts */
    bool is_text;                /* of two ranks' entries for a link, the last gives the names, not the first */
};

/* One row for each step, operator name, group and link: LINK_COLUMNS, with the numbers within the group as src_member
 * and dst_member, and src_rank and dst_rank null where a member's rank is not known. */
struct table *links_merge(struct arena *arena, const struct table *links, const struct link_rules *rules);
/* Adds up merged links over the operators, leaving out the samples. It has the same columns, and those that name the
 * fastest and the slowest transfer among the samples: fastest_op, fastest_bandwidth, slowest_op, slowest_bandwidth. */
struct table *links_total(struct arena *arena, const struct table *merged);
