/* The actions of `history` that list many runs, alerts or hosts. */
#include "base/buffer.h"
#include "base/quote.h"
#include "cli/history_actions.h"
#include "cli/terminal.h"
#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/texts.h"

void history_say(const struct history_query *query, struct phrase text)
{
    if (!query->json)
        puts(utf8_clean(query->arena, text.in[query->config->language], true));
}

static struct value said(const struct history_query *query, struct phrase text)
{
    return TEXT(text_of(query->arena, text.in[query->config->language]));
}

/* Each job's last runs, oldest first. */
static struct past_runs last_runs(const struct history_query *query, const char *condition)
{
    return HISTORY_RUNS(
        query->arena, query->history,
        arena_printf(query->arena,
                     "runId IN (SELECT runId FROM (SELECT runId, row_number() OVER (PARTITION BY job" NEWEST_FIRST
                     ") AS age FROM Runs WHERE (?1 IS NULL OR job = ?1) AND %s) WHERE age <= ?2) "
                     "ORDER BY job, night, capturedAt, runId",
                     condition),
        {SQL_TEXT(query->job), SQL_INT(query->last)});
}

static struct value run_name(struct arena *arena, const struct past_run *run)
{
    return TEXT(text_printf(arena, "%s/%s", run->job, run->name));
}

static void print_table(const struct history_query *query, const struct table *table)
{
    if (table->row_count)
        terminal_table(stdout, table, "", true);
    else
        history_say(query, TELL.no_runs);
}

bool history_list_runs(struct history_query *query, struct error *error)
{
    struct arena *arena = query->arena;
    struct past_runs runs = last_runs(query, "1");
    if (query->json) {
        json_object_set_new(query->json, "runs", json_of_runs(arena, query->history, query->config, runs));
        return sql_is_sound(query->history, error);
    }
    struct table *table = table_new(arena, "runs", "Run:text, StepNs:real, Change:text, Result:text, Layout:text");
    for (const struct past_run *run = runs.items; run < runs.items + runs.count; run++)
        TABLE_APPEND(table, run_name(arena, run), REAL(key_figures_of(arena, query->history, run->id).of[FIGURE_STEP]),
                     said(query, phrase_change(arena, run->change)), said(query, run_result(arena, run)),
                     TEXT(run->layout ? text_of(arena, run->layout) : NULL));
    print_table(query, table);
    return sql_is_sound(query->history, error);
}

/* A key figure, or else an operator's time. */
static double value_in(const struct history_query *query, const struct past_run *run, const char *name)
{
    const struct table *rows = SQL_ROWS(query->arena, query->history, "value:real",
                                        "SELECT value FROM Figures WHERE runId = ?1 AND name = ?2 UNION ALL "
                                        "SELECT ns FROM Parts WHERE runId = ?1 AND kind = 'operator' AND name = ?2",
                                        {SQL_INT(run->id), SQL_TEXT(name)});
    return rows->row_count ? table_reals(rows, "value")[0] : NULL_REAL;
}

static bool find_unit(const struct history_query *query, const char *name, enum unit *unit, struct error *error)
{
    struct buffer names = {.arena = query->arena};
    for (size_t i = 0; i < KEY_FIGURE_COUNT; i++) {
        *unit = KEY_FIGURES[i].unit;
        if (!strcmp(KEY_FIGURES[i].name, name))
            return true;
        buffer_printf(&names, "%s, ", KEY_FIGURES[i].name);
    }
    *unit = UNIT_NS;
    return SQL_NUMBER(query->history, "SELECT 1 FROM Parts WHERE kind = 'operator' AND name = ?", {SQL_TEXT(name)}) ==
               1 ||
           error_set_kind(error, ERROR_USAGE, "there is no figure \"%s\": give %sor an operator's name", name,
                          buffer_string(&names));
}

/* From zero, so that its length is the value. */
static struct value bar(struct arena *arena, double share)
{
    enum { LONGEST = 40 };
    return TEXT(text_printf(arena, "%.*s", share > 0 ? (int)lround(LONGEST * fmin(share, 1)) : 0,
                            "########################################"));
}

bool history_list_trend(struct history_query *query, struct error *error)
{
    struct arena *arena = query->arena;
    const char *name = query->operands[0] ? query->operands[0] : KEY_FIGURES[FIGURE_STEP].name;
    enum unit unit;
    if (!find_unit(query, name, &unit, error))
        return false;
    struct past_runs runs = last_runs(query, "layout NOT NULL AND" STANDING);
    struct table *table =
        table_new(arena, "trend",
                  query->json ? "job:text, run:text, value:real" : "Run:text, Value:text, FromLast:text, Bar:text");
    double *values = ARENA_ARRAY(arena, double, runs.count), most = 0;
    for (size_t i = 0; i < runs.count; i++)
        most = fmax(most, values[i] = value_in(query, &runs.items[i], name));
    for (size_t i = 0; i < runs.count; i++) {
        const struct past_run *run = &runs.items[i];
        double before = i && !strcmp(run[-1].job, run->job) ? values[i - 1] : NULL_REAL;
        if (query->json)
            TABLE_APPEND(table, TEXT(text_of(arena, run->job)), TEXT(text_of(arena, run->name)), REAL(values[i]));
        else
            TABLE_APPEND(table, run_name(arena, run), said(query, phrase_quantity(arena, values[i], unit)),
                         said(query, phrase_change(arena, values[i] / before - 1)), bar(arena, values[i] / most));
    }
    if (query->json) {
        json_object_set_new(query->json, "figure", json_of_string(arena, name));
        json_object_set_new(query->json, "unit", json_string(unit_name(unit)));
        json_object_set_new(query->json, "trend", json_of_table(arena, table));
    } else {
        print_table(query, table);
    }
    return sql_is_sound(query->history, error);
}

bool history_list_alerts(struct history_query *query, struct error *error)
{
    struct arena *arena = query->arena;
    struct alerts alerts =
        HISTORY_ALERTS(arena, query->history,
                       "alertId IN (SELECT alertId FROM Alerts WHERE ?1 IS NULL OR job = ?1 ORDER BY "
                       "alertId DESC LIMIT ?2) ORDER BY alertId",
                       {SQL_TEXT(query->job), SQL_INT(query->last)});
    if (query->json)
        json_object_set_new(query->json, "alerts", json_of_alerts(arena, alerts, query->config->language));
    for (const struct alert *alert = alerts.items; alert < alerts.items + alerts.count; alert++)
        history_say(query, PHRASE_FILL(arena, phrase_plain("{0} {1}"), phrase_plain(alert->raised_at),
                                       alert_line(arena, alert)));
    if (!alerts.count)
        history_say(query, TELL.no_alerts);
    return sql_is_sound(query->history, error);
}

bool history_list_hosts(struct history_query *query, struct error *error)
{
    struct slow_hosts hosts = slow_hosts_find(query->arena, query->history, query->config->thresholds);
    if (query->json)
        json_object_set_new(query->json, "slow_hosts", json_of_slow_hosts(query->arena, hosts));
    for (size_t i = 0; i < hosts.count; i++)
        history_say(query, hosts.items[i].text);
    if (!hosts.count)
        history_say(query, TELL.no_slow_hosts);
    return sql_is_sound(query->history, error);
}
