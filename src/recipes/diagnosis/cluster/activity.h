/* What one rank's device did, step by step, from the best tables that its profile has. Every round reads it alike, so
 * a row of `operators` means the same in each. */
#pragma once

#include "recipes/recipe.h"

/* All optional. */
extern const struct need ACTIVITY_TASKS, ACTIVITY_KERNELS, ACTIVITY_OPERATORS;

/* The id of the one step of a capture that marks none. */
enum { WHOLE_CAPTURE = -1 };

/* How much is known of the time between collectives. */
enum detail { DETAIL_KERNELS, DETAIL_STEP_TOTALS, DETAIL_ARRIVALS };

struct activity {
    enum detail detail;
    bool has_graph;
    /* step, startNs, endNs: in order and without gaps. stepNs: its length as marked.
     * With DETAIL_STEP_TOTALS also computeNs, exposedNs and freeNs. */
    struct table *steps;
    /* These two are in the order of startNs, and have endNs and `at`, a row of `steps`.
     * Kernels that only compute: `info`, a row of COMPUTE_TASK_INFO.
     * Communication: name, GroupName, group (its hash), slot (its number on this rank), opId, count, retry. */
    struct table *kernels, *operators;
    size_t slot_count;
    struct intervals compute, fused, communication, busy;
};

/* False, with the error set, if a table is damaged or the rank has no device activity at all. */
bool activity_read(struct mapper *mapper, struct activity *activity);

struct interval activity_step(const struct activity *activity, size_t at);
/* The time in that step when the device neither computed nor communicated. */
struct intervals activity_gaps(struct arena *arena, const struct activity *activity, size_t at);
/* The row of `steps` with this id, or their count. */
size_t activity_find_step(const struct activity *activity, int64_t id);

/* A group's 64-bit hash, from its name or from the hash in decimal that the analysis files hold. */
int64_t group_key(const struct text *name);
/* The `index`th field of "hcom_allReduce__576_0_1", counting back from the last; "" if there is none. */
const char *operator_field(const struct text *name, size_t index);
