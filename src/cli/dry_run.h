/* Running one mode on this machine for its rows, and writing nothing: what `query`, `schema` and `recipe check` do. */
#pragma once

#include "cli/finished.h"

/* Which profiles and ranks to read; which step. */
extern const struct flag RANK_FLAGS[], STEP_FLAGS[];

/* The command has RANK_FLAGS and RESOURCE_FLAGS. With `one_rank` and no --rank_list, only the first rank is read.
 * Prints the notes and errors. The results are the mode's, or NULL if it failed. */
enum exit_code dry_run(const struct invocation *invocation, const struct mode_request *mode, bool one_rank,
                       const struct results **results);
