/* Runs, alerts, comparisons and hosts as JSON: for --json, the json webhook and the command hook. */
#pragma once

#include "coordinator/nightly/comparison.h"
#include "coordinator/nightly/slow_hosts.h"
#include "output/json.h"

enum { NIGHTLY_JSON_FORMAT = 1 };

/* {"format": 1, "version": ...}, for the caller to add to. */
json_t *json_envelope(void);
json_t *json_of_runs(struct arena *arena, struct sql *history, const struct nightly_config *config,
                     struct past_runs runs);
json_t *json_of_alerts(struct arena *arena, struct alerts alerts, enum language language);
/* With every part, or only with those that explain a regression. */
json_t *json_of_comparison(struct arena *arena, const struct comparison *comparison, bool with_all_parts);
json_t *json_of_slow_host(struct arena *arena, const struct slow_host *host);
json_t *json_of_slow_hosts(struct arena *arena, struct slow_hosts hosts);
/* On one line, with no newline. Takes the reference. */
const char *json_text_of(struct arena *arena, json_t *json);
/* The same for --json, with `exit_code` and `error` added. */
const char *json_outcome_text(struct arena *arena, json_t *json, int exit_code, const char *failure);
