#include "coordinator/nightly/index_page.h"

#include <errno.h>
#include <stdio.h>

#include "base/quote.h"
#include "coordinator/nightly/folders.h"
#include "coordinator/nightly/html.h"
#include "coordinator/nightly/names.h"
#include "coordinator/nightly/slow_hosts.h"
#include "coordinator/nightly/texts.h"
#include "coordinator/nightly/trend_chart.h"

enum { MOST_RUNS = 120, RUNS_IN_VIEW = 7, MOST_ALERTS = 10, MOST_OPERATORS = 5, MOST_FINDINGS = 3 };

#define OPENING "<!doctype html>\n<!-- msprof-cluster nightly writes this page anew on each run. -->\n"

static const char HEAD[] =
    "<meta charset=utf-8><meta name=viewport content=\"width=device-width\">\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">"
    "<link rel=icon href=\"data:,\">\n<style>\n"
    ":root{color-scheme:light dark;--ink:#1c2128;--dim:#57606a;--rule:#d5dae0;--paper:#fff;--line:#0b62b8;"
    "--bad:#b23c00}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e3e8ee;--dim:#a3adb8;--rule:#39414b;--paper:#14181d;"
    "--line:#6cb4ff;--bad:#ffa15e}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:72rem;margin:auto;"
    "padding:1rem}\n"
    "main{position:relative}#zh,#zh+label{float:right;margin:.9rem 0 0 .4rem;cursor:pointer}#zh{margin-top:1.2rem}\n"
    "#zh:checked~div .en,#zh:not(:checked)~div .zh{display:none}\n"
    "h1{margin:0}h2{margin-top:2rem;border-bottom:1px solid var(--rule)}h3{font-size:1rem;margin-bottom:.3rem}\n"
    "a{color:var(--line)}.dim,th,figcaption{color:var(--dim)}.bad{color:var(--bad);font-weight:600}\n"
    "li,p,.name{overflow-wrap:anywhere}ul{padding-left:1.2rem}summary{cursor:pointer;margin:.5rem 0}\n"
    ".charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(19rem,1fr));gap:1rem}\n"
    "figure{margin:0}figcaption b{color:var(--ink);margin-left:.6rem}\n"
    "text{font-size:11px;fill:var(--dim)}.grid{stroke:var(--rule)}circle{fill:var(--line)}\n"
    ".line{fill:none;stroke:var(--line);stroke-width:1.5}.regression{fill:var(--bad)}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}.wide table{width:100%}\n"
    "td,th{text-align:right;padding:.25rem .6rem;border-bottom:1px solid var(--rule)}th{font-weight:400}\n"
    ".wide td{white-space:nowrap}:is(td,th):first-child,.wide :is(td,th):nth-child(2){text-align:left}\n"
    "</style>\n";

static const enum figure_id SHOWN[] = {FIGURE_STEP, FIGURE_COMPUTE,   FIGURE_EXPOSED,
                                       FIGURE_IDLE, FIGURE_BANDWIDTH, FIGURE_FINDINGS};

struct indexer {
    struct arena *arena;
    struct sql *history;
    const struct nightly_config *config;
    struct buffer page;
};

static void put(struct indexer *self, const char *markup)
{
    buffer_puts(&self->page, markup);
}

/* As a link to the run's report, while there is one. */
static void add_run_link(struct indexer *self, const struct past_run *run, struct phrase text)
{
    const char *report = run ? folder_report(self->arena, self->config->output, run) : NULL;
    if (report)
        html_element(&self->page, arena_printf(self->arena, "a href=\"%s\"", url_quote(self->arena, report)), text);
    else
        html_phrase(&self->page, text);
}

static void add_slow_hosts(struct indexer *self)
{
    struct slow_hosts hosts = slow_hosts_find(self->arena, self->history, self->config->thresholds);
    if (!hosts.count)
        return;
    html_element(&self->page, "h2", TELL.slow_hosts);
    put(self, "<ul id=hosts>");
    for (size_t i = 0; i < hosts.count; i++)
        html_element(&self->page, "li", hosts.items[i].text);
    put(self, "</ul>\n");
}

static void add_alerts(struct indexer *self)
{
    struct arena *arena = self->arena;
    struct alerts alerts =
        HISTORY_ALERTS(arena, self->history, "1 ORDER BY alertId DESC LIMIT ?", {SQL_INT(MOST_ALERTS)});
    html_element(&self->page, "h2", TELL.recent_alerts);
    if (!alerts.count)
        html_element(&self->page, "p", TELL.no_alerts);
    put(self, "<ul id=alerts>");
    for (const struct alert *alert = alerts.items; alert < alerts.items + alerts.count; alert++) {
        put(self, "<li>");
        html_element(&self->page, "span class=dim", phrase_printf(arena, "%.10s ", alert->raised_at));
        html_element(&self->page, alert->kind <= ALERT_SLOW_HOST ? "span class=bad" : "b",
                     nightly_word(ALERT_NAMES[alert->kind]));
        put(self, " ");
        if (alert->job && alert->run)
            add_run_link(self, history_run_named(arena, self->history, alert->job, alert->run),
                         phrase_printf(arena, "%s/%s", alert->job, alert->run));
        else if (alert->job)
            html_text(&self->page, alert->job);
        put(self, "<br>");
        html_phrase(&self->page, alert->text);
        put(self, "</li>\n");
    }
    put(self, "</ul>\n");
}

static void add_run_row(struct indexer *self, const struct past_run *run, const struct key_figures *figures)
{
    struct arena *arena = self->arena;
    bool is_complete = !strcmp(run->status, "complete");
    put(self, "<tr><td>");
    add_run_link(self, run, phrase_plain(run->name));
    put(self, "</td>");
    html_element(&self->page,
                 !is_complete || (run->verdict && !strcmp(run->verdict, "regression")) ? "td class=bad" : "td",
                 run_result(arena, run));
    html_element(&self->page, "td", phrase_change(arena, run->change));
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
        html_element(&self->page, "td", phrase_quantity(arena, figures->of[SHOWN[i]], KEY_FIGURES[SHOWN[i]].unit));
    put(self, "</tr>\n");
}

/* The runs from `first` up to `end`, newest first. */
static void add_run_table(struct indexer *self, struct past_runs runs, const struct key_figures *figures, size_t first,
                          size_t end)
{
    put(self, "<div class=wide tabindex=0><table><tr>");
    const struct phrase headings[] = {TELL.run, TELL.status, TELL.change};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        html_element(&self->page, "th", headings[i]);
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
        html_element(&self->page, "th", KEY_FIGURES[SHOWN[i]].label);
    put(self, "</tr>\n");
    while (end-- > first)
        add_run_row(self, &runs.items[end], &figures[end]);
    put(self, "</table></div>\n");
}

static void add_latest(struct indexer *self, const struct past_run *run)
{
    struct arena *arena = self->arena;
    const struct table *findings =
        SQL_ROWS(arena, self->history, "english:text, chinese:text",
                 "SELECT english, chinese FROM Findings WHERE runId = ? AND english NOT NULL AND chinese NOT NULL "
                 "ORDER BY finding LIMIT ?",
                 {SQL_INT(run->id), SQL_INT(MOST_FINDINGS)});
    put(self, "<p>");
    add_run_link(self, run, PHRASE_FILL(arena, TELL.counted, TELL.latest, phrase_plain(run->name)));
    put(self, "<br>");
    html_phrase(&self->page, run->summary);
    put(self, "</p><ul>");
    for (size_t row = 0; row < findings->row_count; row++)
        html_element(&self->page, "li",
                     (struct phrase){{cell_string(findings, "english", row), cell_string(findings, "chinese", row)}});
    put(self, "</ul>\n");
}

static void add_operators(struct indexer *self, const struct past_run *run)
{
    const struct table *rows =
        SQL_ROWS(self->arena, self->history, "name:text, ns:real",
                 "SELECT name, ns FROM Parts WHERE runId = ? AND kind = 'operator' ORDER BY ns DESC LIMIT ?",
                 {SQL_INT(run->id), SQL_INT(MOST_OPERATORS)});
    if (!rows->row_count)
        return;
    html_element(&self->page, "h3", TELL.top_operators);
    put(self, "<table>");
    for (size_t row = 0; row < rows->row_count; row++) {
        put(self, "<tr>");
        html_element(&self->page, "td class=name", phrase_plain(cell_string(rows, "name", row)));
        html_element(&self->page, "td", phrase_quantity(self->arena, table_reals(rows, "ns")[row], UNIT_NS));
        put(self, "</tr>");
    }
    put(self, "</table>\n");
}

static void add_job(struct indexer *self, const char *job)
{
    struct arena *arena = self->arena;
    struct past_runs runs =
        HISTORY_RUNS(arena, self->history,
                     "runId IN (SELECT runId FROM Runs WHERE job = ? AND status != 'superseded'" NEWEST_FIRST
                     " LIMIT ?)" OLDEST_FIRST,
                     {SQL_TEXT(job), SQL_INT(MOST_RUNS)});
    const struct past_run *latest = history_run_named(arena, self->history, job, LATEST_LINK);
    html_element(&self->page, "h2", phrase_plain(job));
    if (!runs.count) {
        html_element(&self->page, "p", TELL.no_runs);
        return;
    }
    struct key_figures *figures = ARENA_ARRAY(arena, struct key_figures, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        figures[i] = key_figures_of(arena, self->history, runs.items[i].id);
    if (latest) {
        add_latest(self, latest);
        put(self, "<div class=charts>\n");
        for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
            trend_chart_add(&self->page, runs, figures, SHOWN[i]);
        put(self, "</div>");
        html_element(&self->page, "p class=dim", TELL.chart_note);
    }
    size_t hidden = runs.count - MIN_OF(runs.count, (size_t)RUNS_IN_VIEW);
    add_run_table(self, runs, figures, hidden, runs.count);
    if (hidden) {
        put(self, "<details>");
        html_element(&self->page, "summary", TELL.older_runs);
        add_run_table(self, runs, figures, 0, hidden);
        put(self, "</details>\n");
    }
    if (latest)
        add_operators(self, latest);
}

static void add_page(struct indexer *self)
{
    bool is_chinese = self->config->language == CHINESE;
    const struct table *now =
        SQL_ROWS(self->arena, self->history, "now:text", "SELECT strftime('%Y-%m-%d %H:%M UTC', 'now')");
    buffer_printf(&self->page, OPENING "<html lang=%s>%s<title>%s</title>\n", is_chinese ? "zh" : "en", HEAD,
                  TELL.index_title.in[self->config->language]);
    buffer_printf(&self->page, "<main><input type=checkbox id=zh%s><label for=zh lang=zh>中文</label><div>\n",
                  is_chinese ? " checked" : "");
    html_element(&self->page, "h1", TELL.index_title);
    if (now->row_count)
        html_element(&self->page, "p class=dim",
                     PHRASE_FILL(self->arena, TELL.updated, phrase_plain(cell_string(now, "now", 0))));
    add_slow_hosts(self);
    add_alerts(self);
    for (size_t i = 0; i < self->config->job_count; i++)
        add_job(self, self->config->jobs[i].name);
    put(self, "</div></main></html>\n");
}

static bool is_replaceable(struct arena *arena, const char *path, struct error *error)
{
    enum { MOST_BYTES = 1 << 30 };
    size_t size;
    const char *page = path_exists(path) ? file_read(arena, path, MOST_BYTES, &size, error) : OPENING;
    return page && (!strncmp(page, OPENING, strlen(OPENING)) ||
                    error_set(error, "%s is not our index page, and is left as it is", path));
}

bool index_page_write(struct arena *arena, struct sql *history, const struct nightly_config *config,
                      struct error *error)
{
    struct indexer self = {arena, history, config, {.arena = arena}};
    const char *path = path_join(arena, config->output, INDEX_FILE);
    const char *next = path_join(arena, config->output, WORK_PREFIX INDEX_FILE);
    add_page(&self);
    return sql_is_sound(history, error) && is_replaceable(arena, path, error) &&
           file_write(next, self.page.bytes, self.page.size, error) &&
           (!rename(next, path) || error_errno(error, errno, "cannot write %s", path));
}
