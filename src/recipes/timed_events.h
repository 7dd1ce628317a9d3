/* A rank's events with times that can be trusted, and the steps that they belong to. */
#pragma once

#include "recipes/recipe.h"

#define DAY_NS (86400 * (int64_t)1000000000)

/* Both optional. A round that calls a function below lists the need that it names. */
extern const struct need STEP_TIMES, LAUNCH_TIMES;

/* map_read, without the rows whose `startNs` or `endNs` is null or stray, which a note counts. What is left lasts from
 * 0 to a day, and any two of its times can be added or subtracted. */
struct table *timed_read(struct mapper *mapper, const struct need *need);
/* The same for a table that was read already. */
struct table *timed_keep(struct mapper *mapper, const struct table *all);
/* STEP_TIMES as `step`, `startNs` and `endNs`, in the order of time and each step once. NULL if it is damaged. */
struct table *timed_steps(struct mapper *mapper);
/* Adds `launchNs`: when the host made the call of the event's `connectionId`. An event with no such call, as in graph
 * mode, gets its own start. Reads LAUNCH_TIMES. */
bool timed_add_launches(struct mapper *mapper, struct table *events);
/* Adds `step`: the one of `steps` that holds the time in `column`, or null. */
void timed_add_steps(struct table *events, const char *column, const struct table *steps);
