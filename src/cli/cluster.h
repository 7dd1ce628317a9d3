/* An analysis from discovery to its report, for the commands that run one with an executor of their own. */
#pragma once

#include "cli/finished.h"
#include "cli/plan.h"

/* How a run reports; what only scripts written for msprof-analyze pass. */
extern const struct flag RUN_FLAGS[], PEER_FLAGS[];

/* With no `executor`, SPREAD_FLAGS choose one. If the executor pauses, nothing is written or reported. */
enum exit_code cluster_run(const struct invocation *invocation, const struct plan *plan, struct executor *executor);
/* Only as far as the executor's first pause. */
enum exit_code cluster_map(const struct invocation *invocation, const struct plan *plan, struct executor *executor);
/* Reports what was written without an analysis. */
enum exit_code cluster_conclude(const struct invocation *invocation, struct finished *finished);
/* Reports a failure in the form that the flags ask for. */
enum exit_code cluster_fail(const struct invocation *invocation, const struct error *error);
