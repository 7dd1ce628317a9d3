/* What `history` can be asked. Each action prints its answer, or adds it to `json` if that is not NULL. */
#pragma once

#include "coordinator/nightly/history.h"

struct history_query {
    struct arena *arena;
    const struct nightly_config *config;
    struct sql *history;
    const char *job;             /* NULL for all */
    const char *const *operands; /* after the action's name */
    int64_t last;
    json_t *json;
    bool found_regression;
};

/* In history_lists.c. */
bool history_list_runs(struct history_query *query, struct error *error);
bool history_list_trend(struct history_query *query, struct error *error);
bool history_list_alerts(struct history_query *query, struct error *error);
bool history_list_hosts(struct history_query *query, struct error *error);
/* One line of the answer, in the config's language. */
void history_say(const struct history_query *query, struct phrase text);

/* In history_runs.c. */
bool history_show(struct history_query *query, struct error *error);
bool history_compare(struct history_query *query, struct error *error);
bool history_pin(struct history_query *query, struct error *error);
bool history_unpin(struct history_query *query, struct error *error);
