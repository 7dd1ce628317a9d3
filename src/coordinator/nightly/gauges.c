#include "coordinator/nightly/gauges.h"

#include <time.h>

#include "coordinator/nightly/figures.h"
#include "coordinator/nightly/outbox.h"
#include "output/notify/prometheus.h"

struct gauges {
    struct arena *arena;
    struct gauge *items;
    size_t count;
};

static void add(struct gauges *gauges, const char *name, const char *help, const char *label, const char *of,
                double value)
{
    if (isfinite(value))
        ARENA_PUSH(gauges->arena, gauges->items, gauges->count, (struct gauge){name, help, {{label, of}}, value});
}

static void add_job(struct gauges *gauges, struct sql *history, const char *job)
{
    static const char LABEL[] = "training_job"; /* Prometheus keeps `job` for itself */
    struct arena *arena = gauges->arena;
    struct past_runs tried = HISTORY_RUNS(arena, history, "job = ?" NEWEST_FIRST " LIMIT 1", {SQL_TEXT(job)});
    struct past_runs measured = HISTORY_RUNS(
        arena, history, "job = ? AND layout NOT NULL AND" STANDING NEWEST_FIRST " LIMIT 1", {SQL_TEXT(job)});
    int64_t recorded = SQL_NUMBER(
        history, "SELECT strftime('%s', max(recordedAt)) FROM Runs WHERE job = ? AND" STANDING, {SQL_TEXT(job)});
    add(gauges, "msprof_cluster_last_analysis_timestamp_seconds", "When a capture of the job was last analyzed, or 0.",
        LABEL, job, recorded == NULL_INT ? 0 : (double)recorded);
    add(gauges, "msprof_cluster_failed", "1 if the analysis of the job's latest capture failed or is incomplete.",
        LABEL, job, tried.count && strcmp(tried.items[0].status, "complete") != 0);
    if (!measured.count)
        return;
    const struct past_run *run = measured.items;
    add(gauges, "msprof_cluster_regression", "1 if the job's latest capture is a regression.", LABEL, job,
        run->verdict && !strcmp(run->verdict, "regression"));
    add(gauges, "msprof_cluster_step_baseline_ratio", "The latest step time over the baseline's.", LABEL, job,
        1 + run->change);
    struct key_figures figures = key_figures_of(arena, history, run->id);
    for (size_t i = 0; i < KEY_FIGURE_COUNT; i++) {
        enum unit unit = KEY_FIGURES[i].unit;
        add(gauges, KEY_FIGURES[i].gauge, KEY_FIGURES[i].help, LABEL, job,
            unit == UNIT_NS         ? figures.of[i] / 1e9
            : unit == UNIT_GB_PER_S ? figures.of[i] * 1e9
                                    : figures.of[i]);
    }
}

bool gauges_write(const struct night *night, struct error *error)
{
    const struct nightly_config *config = night->config;
    struct gauges gauges = {night->arena};
    add(&gauges, "msprof_cluster_last_run_timestamp_seconds", "When nightly last finished.", NULL, NULL,
        (double)time(NULL));
    for (size_t i = 0; i < config->job_count; i++)
        add_job(&gauges, night->history, config->jobs[i].name);
    for (size_t i = 0; i < night->slow_hosts.count; i++) {
        const struct slow_host *host = &night->slow_hosts.items[i];
        ARENA_PUSH(night->arena, gauges.items, gauges.count,
                   (struct gauge){"msprof_cluster_slow_host_nights",
                                  "The recent nights on which this host, which is slow night after night, was slow.",
                                  {{"host", host->name}, {"host_uid", host->uid}},
                                  (double)host->slow_nights});
    }
    for (size_t i = 0; i < config->channel_count; i++)
        add(&gauges, "msprof_cluster_waiting_notices", "Notices that the channel has not accepted yet.", "channel",
            config->channels[i].name, (double)outbox_count(night->history, config->channels[i].name));
    return sql_is_sound(night->history, error) &&
           prometheus_write(config->prometheus_file, gauges.items, gauges.count, error);
}
