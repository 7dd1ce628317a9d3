/* One try at one capture: `report`, in a process of its own, into a work folder. */
#pragma once

#include "base/json_node.h"
#include "coordinator/nightly/config.h"

/* A member of a job's "flags" as a word of the command line; NULL for one that is switched off. */
bool attempt_flag_word(struct arena *arena, const struct json_node *flag, const char **word, struct error *error);
/* The words after `report` that the job's executor stands for, and a NULL. */
const char *const *attempt_executor_words(struct arena *arena, const struct nightly_job *job);

/* Fails if there are no results. `*shortfall` says what is missing from them, and is no text if they are whole. */
bool attempt_run(struct arena *arena, const struct nightly_config *config, const struct nightly_job *job,
                 const char *profiles, const char *work, struct phrase *shortfall, struct error *error);
