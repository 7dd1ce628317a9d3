/* `msprof-cluster history`: what the nightly runs recorded. */
#include <stdio.h>

#include "cli/history_actions.h"
#include "cli/nightly_check.h"
#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/lock.h"

#define FORMS "runs | show RUN | trend [FIGURE] | compare RUN RUN | pin RUN | unpin | alerts | hosts"

enum { MOST_OPERANDS = 3 };

static const struct flag FLAGS[] = {
    CONFIG_FLAG,
    {"job", FLAG_TEXT, "NAME", NULL, "Only this job. A RUN is then 2026-01-31 or latest, and otherwise JOB/2026-01-31"},
    {"last", FLAG_INT, "N", "30", "How many alerts to list, or runs of each job", .least = 1},
    {"lang", FLAG_CHOICE, "en|zh", NULL, "The language (default: the config's, or else the locale's)"},
    {"json", FLAG_SWITCH, .help = "Print the answer as JSON"},
    {0},
};

static const struct history_action {
    const char *name;
    size_t fewest, most; /* operands after the name */
    bool (*run)(struct history_query *query, struct error *error);
    bool writes;
} ACTIONS[] = {
    {"runs", 0, 0, history_list_runs},     {"show", 1, 1, history_show},        {"trend", 0, 1, history_list_trend},
    {"compare", 2, 2, history_compare},    {"pin", 1, 1, history_pin, true},    {"unpin", 0, 0, history_unpin, true},
    {"alerts", 0, 0, history_list_alerts}, {"hosts", 0, 0, history_list_hosts},
};

static const struct history_action *find_action(const struct invocation *invocation, struct error *error)
{
    if (!invocation->operand_count)
        return ACTIONS;
    size_t count = invocation->operand_count - 1;
    for (const struct history_action *action = ACTIONS; action < ACTIONS + COUNT_OF(ACTIONS); action++)
        if (!strcmp(action->name, invocation->operands[0]) && count >= action->fewest && count <= action->most)
            return action;
    error_set_kind(error, ERROR_USAGE, "history takes one of: " FORMS);
    return NULL;
}

/* A job that has left the config still has its history. */
static bool check_job(const struct history_query *query, struct error *error)
{
    return !query->job || config_job(query->config, query->job, error) ||
           SQL_NUMBER(query->history, "SELECT 1 FROM Runs WHERE job = ?", {SQL_TEXT(query->job)}) == 1;
}

static bool answer(const struct invocation *invocation, struct nightly_config *config, struct history_query *query,
                   struct error *error)
{
    const struct history_action *action = find_action(invocation, error);
    if (!action || !nightly_config_open(invocation, config, error))
        return false;
    if (settings_given(&invocation->flags, "lang") && !action->writes)
        config->language = language_named(settings_text(&invocation->flags, "lang"));
    return (!action->writes || lock_take(query->arena, config->output, error)) &&
           (query->history = history_open(query->arena, config->output, action->writes, error)) &&
           check_job(query, error) && action->run(query, error);
}

static enum exit_code run_history(struct invocation *invocation)
{
    const struct settings *flags = &invocation->flags;
    const char *operands[MOST_OPERANDS] = {0};
    for (size_t i = 1; i < invocation->operand_count; i++)
        operands[i - 1] = invocation->operands[i];
    struct nightly_config config;
    struct history_query query = {invocation->arena,
                                  &config,
                                  .job = settings_text(flags, "job"),
                                  operands,
                                  settings_int(flags, "last"),
                                  settings_given(flags, "json") ? json_envelope() : NULL};
    struct error error;
    bool ok = answer(invocation, &config, &query, &error);
    enum exit_code code = !ok ? command_fail(&error) : query.found_regression ? EXIT_THRESHOLD : EXIT_COMPLETE;
    if (query.json)
        puts(json_outcome_text(query.arena, query.json, code, ok ? NULL : error.message));
    return code;
}

const struct command history_command = {
    .name = "history",
    .usage = "[" FORMS "] --config FILE [FLAGS]",
    .summary = "List the nightly runs, show a figure's trend, pin a baseline, or compare two runs",
    .groups = {{"Flags", FLAGS}},
    .most_operands = MOST_OPERANDS,
    .run = run_history,
};
