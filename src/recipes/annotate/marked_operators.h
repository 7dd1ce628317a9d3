/* Communication operators made from the mstx ranges that torch_npu puts around each collective. At Level_none these
 * are all that a profile says of its communication. */
#pragma once

#include "recipes/edit.h"

/* Sets `*found`. False if the table is damaged. */
bool has_communication_operators(struct mapper *mapper, bool *found);
/* Asks for the table COMMUNICATION_OP and its strings to be written, if there is any such range. Returns the
 * operators, with OpType, GroupName, Elements and durationNs among their columns; NULL on failure. */
struct table *add_marked_operators(struct mapper *mapper);
