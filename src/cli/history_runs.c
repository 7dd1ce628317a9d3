/* The actions of `history` that name a run. */
#include "base/select.h"
#include "base/sort.h"
#include "cli/history_actions.h"
#include "cli/terminal.h"
#include "coordinator/nightly/index_page.h"
#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/texts.h"

enum { MOST_SHOWN = 15 };

static const char *job_meant(const struct history_query *query, struct error *error)
{
    if (query->job || query->config->job_count == 1)
        return query->job ? query->job : query->config->jobs[0].name;
    error_set_kind(error, ERROR_USAGE, "the config has several jobs: say which, with --job NAME");
    return NULL;
}

/* JOB/RUN, or RUN alone where the job is clear. */
static const struct past_run *run_meant(const struct history_query *query, const char *word, bool needs_figures,
                                        struct error *error)
{
    const char *slash = strchr(word, '/'), *name = slash ? slash + 1 : word;
    const char *job = slash ? arena_strndup(query->arena, word, (size_t)(slash - word)) : job_meant(query, error);
    const struct past_run *run = job ? history_run_named(query->arena, query->history, job, name) : NULL;
    if (!job || !sql_is_sound(query->history, error))
        return NULL;
    if (run && (run->layout || !needs_figures))
        return run;
    error_set_kind(error, ERROR_USAGE,
                   run ? "%s/%s has no figures: see `history show`" : "there is no run %s/%s: `history` lists them",
                   job, name);
    return NULL;
}

static void print_section(const struct table *table)
{
    if (table->row_count) {
        putchar('\n');
        terminal_table(stdout, table, "  ", true);
    }
}

static struct value shown(struct arena *arena, const struct key_figures *figures, size_t i)
{
    return TEXT(text_of(arena, quantity_format(arena, figures->of[i], KEY_FIGURES[i].unit)));
}

bool history_show(struct history_query *query, struct error *error)
{
    struct arena *arena = query->arena;
    const struct past_run *run = run_meant(query, query->operands[0], false, error);
    if (!run)
        return false;
    const struct table *operators = SQL_ROWS(
        arena, query->history, "name:text, ns:real",
        "SELECT name, ns FROM Parts WHERE runId = ? AND kind = 'operator' ORDER BY ns DESC, name", {SQL_INT(run->id)});
    const struct table *findings = SQL_ROWS(
        arena, query->history, "cause:text, severity:text, saving_ns, text:text",
        "SELECT cause, severity, savingNs, coalesce(CASE WHEN ?2 THEN chinese ELSE english END, '') FROM Findings "
        "WHERE runId = ?1 ORDER BY finding",
        {SQL_INT(run->id), SQL_INT(query->config->language == CHINESE)});
    if (query->json) {
        json_object_set_new(query->json, "runs",
                            json_of_runs(arena, query->history, query->config,
                                         (struct past_runs){arena_copy(arena, run, 1, sizeof *run), 1}));
        json_object_set_new(query->json, "operators", json_of_table(arena, operators));
        json_object_set_new(query->json, "findings", json_of_table(arena, findings));
        return sql_is_sound(query->history, error);
    }
    history_say(query,
                PHRASE_FILL(arena, TELL.counted, phrase_about(arena, run->job, run->name, run_result(arena, run)),
                            phrase_plain(run->capture)));
    history_say(query, run->summary);
    for (size_t row = 0; row < findings->row_count; row++)
        history_say(query, phrase_printf(arena, "- %s", text_chars(table_texts(findings, "text")[row])));
    struct key_figures figures = key_figures_of(arena, query->history, run->id);
    struct table *table = table_new(arena, "figures", "Figure:text, Value:text");
    for (size_t i = 0; i < KEY_FIGURE_COUNT; i++)
        if (!isnan(figures.of[i]))
            TABLE_APPEND(table, TEXT(text_of(arena, KEY_FIGURES[i].name)), shown(arena, &figures, i));
    print_section(table);
    print_section(table_select(arena, table_slice(arena, operators, 0, MOST_SHOWN), "Operator=name, InAStepNs=ns"));
    return sql_is_sound(query->history, error);
}

static void print_comparison(const struct history_query *query, const struct comparison *comparison)
{
    struct arena *arena = query->arena;
    history_say(query, phrase_about(arena, comparison->run->job, comparison->run->name, comparison->text));
    struct table *figures = table_new(arena, "figures", "Figure:text, Before:text, After:text, Change:text");
    for (enum figure_id i = 0; i < KEY_FIGURE_COUNT; i++)
        TABLE_APPEND(figures, TEXT(text_of(arena, KEY_FIGURES[i].name)), shown(arena, &comparison->before, i),
                     shown(arena, &comparison->after, i),
                     TEXT(text_of(arena, phrase_change(arena, comparison_change(comparison, i)).in[ENGLISH])));
    print_section(figures);
    struct table *parts = table_select(arena, comparison->parts, NULL);
    double *sizes = table_add_reals(parts, "size");
    for (size_t row = 0; row < parts->row_count; row++)
        sizes[row] = fabs(table_reals(parts, "ChangeNs")[row]);
    print_section(table_select(arena, table_top(arena, parts, "-Explains, -size", MOST_SHOWN),
                               "Kind, Name, BeforeNs, AfterNs, ChangeNs"));
}

bool history_compare(struct history_query *query, struct error *error)
{
    struct arena *arena = query->arena;
    const struct past_run *earlier = run_meant(query, query->operands[0], true, error);
    const struct past_run *run = earlier ? run_meant(query, query->operands[1], true, error) : NULL;
    if (!run)
        return false;
    const struct nightly_job *job = config_job(query->config, run->job, error); /* which may have left the config */
    struct comparison comparison =
        comparison_of_two(arena, query->history, job ? job->thresholds : query->config->thresholds, earlier, run);
    if (!sql_is_sound(query->history, error))
        return false;
    query->found_regression = !strcmp(comparison.verdict, "regression");
    if (query->json) {
        json_object_set_new(query->json, "text", json_of_string(arena, comparison.text.in[query->config->language]));
        json_object_set_new(query->json, "comparison", json_of_comparison(arena, &comparison, true));
    } else {
        print_comparison(query, &comparison);
    }
    return true;
}

static bool finish_pinning(struct history_query *query, const char *job_name, struct phrase text, struct error *error)
{
    struct error trouble;
    if (!sql_is_sound(query->history, error))
        return false;
    history_say(query, text);
    const struct nightly_job *job = config_job(query->config, job_name, &trouble);
    if (job && job->baseline)
        terminal_message(MESSAGE_WARNING, "the config names %s as the baseline, and that comes first", job->baseline);
    if (!index_page_write(query->arena, query->history, query->config, &trouble))
        terminal_message(MESSAGE_WARNING, "%s", trouble.message);
    return true;
}

bool history_pin(struct history_query *query, struct error *error)
{
    const struct past_run *run = run_meant(query, query->operands[0], true, error);
    if (!run)
        return false;
    SQL_DO(query->history, "INSERT OR REPLACE INTO Pins VALUES (?, ?)", {SQL_TEXT(run->job), SQL_INT(run->id)});
    return finish_pinning(query, run->job, phrase_about(query->arena, run->job, run->name, TELL.now_pinned), error);
}

bool history_unpin(struct history_query *query, struct error *error)
{
    const char *job = job_meant(query, error);
    if (!job)
        return false;
    SQL_DO(query->history, "DELETE FROM Pins WHERE job = ?", {SQL_TEXT(job)});
    return finish_pinning(query, job, phrase_about(query->arena, job, NULL, TELL.now_unpinned), error);
}
