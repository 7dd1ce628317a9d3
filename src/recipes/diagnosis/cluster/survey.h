/* The first round's map: a rank in a few rows for each step, group and link, and one for each communication operator.
 */
#pragma once

#include "recipes/diagnosis/cluster/chain.h"
#include "recipes/group_roles.h"
#include "recipes/timed_events.h"

extern const struct need SURVEY_HOST, SURVEY_DEVICE, SURVEY_FREQUENCY;

#define ACTIVITY_NEEDS &ACTIVITY_TASKS, &ACTIVITY_KERNELS, &ACTIVITY_OPERATORS, &STEP_TIMES
#define SURVEY_NEEDS ACTIVITY_NEEDS, &TRANSFER_TASKS, &GROUP_ROLES, &SURVEY_HOST, &SURVEY_DEVICE, &SURVEY_FREQUENCY

/* Emits "rank", "steps", "slots", "links" and "chain"; with --baseline or --breakdown, "operators" too. */
bool survey_map(struct mapper *mapper);
/* The part of that which the clocks need: all but "links" and "operators". Fills in what it read. */
bool survey_chain(struct mapper *mapper, struct activity *activity, struct transfers *transfers);

/* The activity's kernels with the texts `name`, `type` and `shapes`, and `ns`. NULL if a table is damaged. */
struct table *survey_named_kernels(struct mapper *mapper, const struct activity *activity);
