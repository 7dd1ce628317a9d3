/* Writing the peer's JSON results piece by piece, in the form of Python's json.dumps. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"

void put_string(struct buffer *json, const struct text *text);
/* What JSON has no number for is written as 0, since MindStudio Insight stops reading at a NaN. */
void put_number(struct buffer *json, double number);
/* Puts a comma, unless an object or array has just been opened. The buffer must not have been flushed since. */
void put_comma(struct buffer *json);
/* The comma, then "KEY": for a key of our own. */
void put_key(struct buffer *json, const char *key);
/* The comma, then "NAME@GROUP":, or "NAME": where the group has no name. */
void put_operator_key(struct buffer *json, const struct text *name, const struct text *group);

/* The peer files a group's operators under the tuple of the ranks that were seen in it. From a table of type,
 * group_name and rank_id, this gives the distinct type and group_name with that tuple as "ranks". */
struct table *rank_tuples(struct arena *arena, const struct table *seen);
