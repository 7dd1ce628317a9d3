#include "coordinator/nightly/config.h"

#include <errno.h>

#include "base/buffer.h"
#include "base/file.h"
#include "coordinator/nightly/config_keys.h"
#include "coordinator/nightly/names.h"

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, YEAR_MINUTES = 525600 };
enum { MOST_BYTES = 1 << 20, MOST_JOBS = 1000, MOST_CHANNELS = 32 };

const char CONFIG_TEMPLATE[] =
    "{\n"
    "  \"comment\": \"For msprof-cluster nightly. Relative paths start at this file. Try it with --dry_run.\",\n"
    "  \"format\": 1,\n"
    "  \"output\": \"reports\",\n"
    "  \"jobs\": [\n"
    "    {\n"
    "      \"name\": \"training\",\n"
    "      \"comment\": \"path: a folder that captures arrive in, or a glob that matches one folder for each.\",\n"
    "      \"path\": \"profiles/*\",\n"
    "      \"modes\": [\"hccl_sum\", \"compute_op_sum\"],\n"
    "      \"executor\": \"threads\",\n"
    "      \"flags\": {},\n"
    "      \"baseline\": \"recent\",\n"
    "      \"thresholds\": {\"nightly.regression\": 1.03},\n"
    "      \"settle_minutes\": 10,\n"
    "      \"keep_runs\": 30\n"
    "    }\n"
    "  ],\n"
    "  \"notify\": []\n"
    "}\n";

static const char *const LANGUAGE_NAMES[] = {"en", "zh", NULL};
static const char *const EXECUTORS[] = {"threads", "local_workers", "slurm", NULL};

static const struct config_key TOP_KEYS[] = {
    {"format", KEY_WHOLE, 1, CONFIG_FORMAT, .is_required = true},
    {"output", KEY_TEXT, .is_required = true},
    {"jobs", KEY_LIST, .is_required = true},
    {"lang", KEY_CHOICE, .choices = LANGUAGE_NAMES},
    {"thresholds", KEY_OBJECT},
    {"notify", KEY_LIST},
    {"url", KEY_TEXT},
    {"prometheus_file", KEY_TEXT},
    {0},
};

static const struct config_key JOB_KEYS[] = {
    {"name", KEY_NAME, .is_required = true},
    {"path", KEY_TEXT, .is_required = true},
    {"modes", KEY_LIST},
    {"executor", KEY_CHOICE, .choices = EXECUTORS},
    {"flags", KEY_OBJECT},
    {"baseline", KEY_NAME},
    {"recent_runs", KEY_WHOLE, 1, 365},
    {"thresholds", KEY_OBJECT},
    {"keep_runs", KEY_WHOLE, 1, 100000},
    {"keep_days", KEY_NUMBER, 0, 36500},
    {"settle_minutes", KEY_NUMBER, 0, YEAR_MINUTES},
    {"timeout_minutes", KEY_NUMBER, 0.01, YEAR_MINUTES},
    {"capture_every_hours", KEY_NUMBER, 0, 8760},
    {0},
};

/* The history's figures come from diagnose, so it always runs. */
static const char *read_modes(struct arena *arena, const struct json_node *list, struct error *error)
{
    struct buffer modes = {.arena = arena};
    buffer_puts(&modes, "diagnose");
    for (size_t i = 0; list && i < list->count; i++) {
        const char *mode = json_string_value(list->items[i].value);
        if (!mode || !*mode || strchr(mode, ',')) {
            json_node_fail(&list->items[i], error, "takes one mode's name, such as \"hccl_sum\"");
            return NULL;
        }
        if (strcmp(mode, "diagnose") != 0)
            buffer_printf(&modes, ",%s", mode);
    }
    return buffer_string(&modes);
}

static const struct table *read_thresholds(struct arena *arena, const struct json_node *object,
                                           const struct table *inherited, struct error *error)
{
    const struct json_node *values = json_node_find(object, "thresholds");
    struct table *thresholds = thresholds_load(arena, NULL, error);
    if (inherited)
        memcpy(table_reals(thresholds, "value"), table_reals(inherited, "value"),
               inherited->row_count * sizeof(double));
    const struct json_node *shared = inherited ? json_node_find(values, "nightly.slow_nights") : NULL;
    if (shared) {
        json_node_fail(shared, error, "hosts are judged across jobs, so this belongs in the top thresholds");
        return NULL;
    }
    return !values || thresholds_override(thresholds, values, error) ? thresholds : NULL;
}

static bool check_job_name(const struct nightly_config *config, const struct nightly_job *job, struct error *error)
{
    const struct json_node *node = json_node_find(job->node, "name");
    if (!strcmp(job->name, INDEX_FILE) || !strncmp(job->name, HISTORY_FILE, strlen(HISTORY_FILE)))
        return json_node_fail(node, error, "a file in the output folder has that name");
    for (size_t i = 0; i < config->job_count; i++)
        if (!strcmp(config->jobs[i].name, job->name))
            return json_node_fail(node, error, "the job on line %zu has that name too", config->jobs[i].node->line);
    return true;
}

static bool add_job(struct arena *arena, const struct json_node *node, struct nightly_config *config,
                    struct error *error)
{
    if (!config_check_keys(arena, node, JOB_KEYS, error))
        return false;
    const char *baseline = config_text(node, "baseline", "recent");
    struct nightly_job job = {
        .node = node,
        .name = config_text(node, "name", NULL),
        .pattern = config_text(node, "path", NULL),
        .executor = config_text(node, "executor", EXECUTORS[0]),
        .baseline = strcmp(baseline, "recent") ? baseline : NULL,
        .recent_runs = (int64_t)config_number(node, "recent_runs", 7),
        .keep_runs = (int64_t)config_number(node, "keep_runs", 30),
        .keep_s = DAY_S * config_number(node, "keep_days", 0),
        .settle_s = MINUTE_S * config_number(node, "settle_minutes", 10),
        .timeout_s = MINUTE_S * config_number(node, "timeout_minutes", 240),
        .capture_every_s = HOUR_S * config_number(node, "capture_every_hours", 0),
    };
    if (!check_job_name(config, &job, error) ||
        !(job.modes = read_modes(arena, json_node_find(node, "modes"), error)) ||
        !(job.thresholds = read_thresholds(arena, node, config->thresholds, error)))
        return false;
    ARENA_PUSH(arena, config->jobs, config->job_count, job);
    return true;
}

bool config_parse(struct arena *arena, const char *text, size_t size, const char *folder, struct nightly_config *config,
                  struct error *error)
{
    const struct json_node *root = json_node_parse(arena, text, size, error), *format = json_node_find(root, "format");
    if (format && json_number_value(format->value) > CONFIG_FORMAT)
        return json_node_fail(format, error, "this needs a later version of msprof-cluster");
    if (!root || !config_check_keys(arena, root, TOP_KEYS, error))
        return false;
    *config = (struct nightly_config){.folder = folder,
                                      .output = config_path(arena, root, "output", folder),
                                      .url = config_text(root, "url", NULL),
                                      .prometheus_file = config_path(arena, root, "prometheus_file", folder),
                                      .language_name = config_text(root, "lang", NULL),
                                      .language = language_named(config_text(root, "lang", NULL)),
                                      .thresholds = read_thresholds(arena, root, NULL, error)};
    if (!config->thresholds)
        return false;
    const struct json_node *jobs = json_node_find(root, "jobs"), *channels = json_node_find(root, "notify");
    if (!jobs->count || jobs->count > MOST_JOBS)
        return json_node_fail(jobs, error, "takes from 1 to %d jobs", MOST_JOBS);
    if (channels && channels->count > MOST_CHANNELS)
        return json_node_fail(channels, error, "takes at most %d channels", MOST_CHANNELS);
    for (size_t i = 0; i < jobs->count; i++)
        if (!add_job(arena, &jobs->items[i], config, error))
            return false;
    for (size_t i = 0; channels && i < channels->count; i++)
        if (!config_add_channel(arena, &channels->items[i], config, error))
            return false;
    return true;
}

bool config_load(struct arena *arena, const char *path, struct nightly_config *config, struct error *error)
{
    size_t size;
    const char *text = file_read(arena, path, MOST_BYTES, &size, error);
    const char *folder = text ? path_resolve(arena, path_parent(arena, path)) : NULL;
    if (folder)
        return config_parse(arena, text, size, folder, config, error) || error_prefix(error, "%s", path);
    if (text)
        error_errno(error, errno, "cannot open the folder of %s", path);
    error->kind = ERROR_USAGE;
    return error_prefix(error, "--config");
}

const struct nightly_job *config_job(const struct nightly_config *config, const char *name, struct error *error)
{
    for (size_t i = 0; i < config->job_count; i++)
        if (!strcmp(config->jobs[i].name, name))
            return &config->jobs[i];
    error_set_kind(error, ERROR_USAGE, "the config has no job \"%s\"; its first is %s", name, config->jobs[0].name);
    return NULL;
}
