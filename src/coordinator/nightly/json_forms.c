#include "coordinator/nightly/json_forms.h"

#include "base/select.h"
#include "coordinator/nightly/folders.h"

json_t *json_envelope(void)
{
    return json_pack("{s:i, s:s}", "format", NIGHTLY_JSON_FORMAT, "version", MC_VERSION);
}

static json_t *json_of_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

const char *json_text_of(struct arena *arena, json_t *json)
{
    const char *line = json_finish(arena, json, JSON_COMPACT);
    return arena_strndup(arena, line, strcspn(line, "\n"));
}

const char *json_outcome_text(struct arena *arena, json_t *json, int exit_code, const char *failure)
{
    json_object_set_new(json, "exit_code", json_integer(exit_code));
    json_object_set_new(json, "error", json_of_string(arena, failure));
    return json_text_of(arena, json);
}

static json_t *json_of_run(struct arena *arena, struct sql *history, const struct nightly_config *config,
                           const struct past_run *run)
{
    struct key_figures values = key_figures_of(arena, history, run->id);
    json_t *figures = json_object();
    for (size_t i = 0; i < KEY_FIGURE_COUNT; i++)
        json_object_set_new(figures, KEY_FIGURES[i].name, json_of_number(values.of[i]));
    const char *report = folder_report(arena, config->output, run);
    const char *const texts[][2] = {{"job", run->job},
                                    {"run", run->name},
                                    {"night", run->night},
                                    {"captured_at", run->captured_at},
                                    {"recorded_at", run->recorded_at},
                                    {"capture", run->capture},
                                    {"status", run->status},
                                    {"layout", run->layout},
                                    {"verdict", run->verdict},
                                    {"text", run->summary.in[config->language]},
                                    {"report", report ? path_join(arena, config->output, report) : NULL}};
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_object_set_new(object, texts[i][0], json_of_string(arena, texts[i][1]));
    json_object_set_new(object, "is_pinned", json_boolean(run->is_pinned));
    json_object_set_new(object, "change", json_of_number(run->change));
    json_object_set_new(object, "figures", figures);
    return object;
}

json_t *json_of_runs(struct arena *arena, struct sql *history, const struct nightly_config *config,
                     struct past_runs runs)
{
    json_t *array = json_array();
    for (size_t i = 0; i < runs.count; i++)
        json_array_append_new(array, json_of_run(arena, history, config, &runs.items[i]));
    return array;
}

json_t *json_of_alerts(struct arena *arena, struct alerts alerts, enum language language)
{
    json_t *array = json_array();
    for (const struct alert *alert = alerts.items; alert < alerts.items + alerts.count; alert++)
        json_array_append_new(array,
                              json_pack("{s:s, s:o, s:o, s:o, s:o, s:o?}", "kind", ALERT_NAMES[alert->kind], "job",
                                        json_of_string(arena, alert->job), "run", json_of_string(arena, alert->run),
                                        "raised_at", json_of_string(arena, alert->raised_at), "text",
                                        json_of_string(arena, alert->text.in[language]), "details",
                                        alert->details ? json_loads(alert->details, 0, NULL) : NULL));
    return array;
}

static json_t *json_of_parts(struct arena *arena, const struct table *parts, bool with_all)
{
    enum { MOST_IN_AN_ALERT = 100 };
    if (!parts)
        return json_array();
    if (!with_all)
        parts = table_slice(arena, table_between(arena, parts, "Explains", 1, 1), 0, MOST_IN_AN_ALERT);
    json_t *array =
        json_of_table(arena, table_select(arena, parts, "kind=Kind, name=Name, before_ns=BeforeNs, after_ns=AfterNs"));
    for (size_t row = 0; row < parts->row_count; row++)
        json_object_set_new(json_array_get(array, row), "explains", json_boolean(table_ints(parts, "Explains")[row]));
    return array;
}

json_t *json_of_comparison(struct arena *arena, const struct comparison *comparison, bool with_all_parts)
{
    json_t *baseline = json_array(), *figures = json_object();
    for (size_t i = 0; i < comparison->baseline.count; i++)
        json_array_append_new(baseline, json_of_string(arena, comparison->baseline.items[i].name));
    for (enum figure_id i = 0; i < KEY_FIGURE_COUNT; i++)
        json_object_set_new(figures, KEY_FIGURES[i].name,
                            json_pack("{s:o, s:o, s:o, s:o, s:b}", "before", json_of_number(comparison->before.of[i]),
                                      "after", json_of_number(comparison->after.of[i]), "change",
                                      json_of_number(comparison_change(comparison, i)), "noise",
                                      json_of_number(comparison->noise.of[i]), "has_regressed",
                                      comparison->has_regressed[i]));
    return json_pack("{s:s, s:o, s:o, s:o}", "verdict", comparison->verdict, "baseline", baseline, "figures", figures,
                     "parts", json_of_parts(arena, comparison->parts, with_all_parts));
}

json_t *json_of_slow_host(struct arena *arena, const struct slow_host *host)
{
    json_t *jobs = json_array();
    for (size_t row = 0; row < host->jobs->row_count; row++)
        json_array_append_new(jobs, json_of_string(arena, cell_string(host->jobs, "job", row)));
    return json_pack("{s:o, s:o, s:I, s:I, s:o, s:o}", "host", json_of_string(arena, host->name), "host_uid",
                     json_of_string(arena, host->uid), "slow_nights", (json_int_t)host->slow_nights, "seen_nights",
                     (json_int_t)host->seen_nights, "jobs", jobs, "devices", json_of_table(arena, host->devices));
}

json_t *json_of_slow_hosts(struct arena *arena, struct slow_hosts hosts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < hosts.count; i++)
        json_array_append_new(array, json_of_slow_host(arena, &hosts.items[i]));
    return array;
}
