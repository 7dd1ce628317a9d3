/* The ids that a send and its receive share, by which MindStudio Insight draws a line between them. */
#pragma once

#include "recipes/edit.h"

/* Asks for COMMUNICATION_OP.opConnectionId to be written, if the rank has a send or a receive with one known peer.
 * Returns those: GroupName, SrcRank and DstRank (within the group), isReceive and durationNs. NULL on failure. */
struct table *add_transfer_ids(struct mapper *mapper);
/* Whether it is the name of a send or a receive, such as hcom_send__233_58_1. The second argument is ignored. */
bool is_transfer_name(const struct text *name, const char *unused);
