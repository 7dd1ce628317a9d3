/* The config of `nightly` and `history`. docs/nightly.md describes its keys. */
#pragma once

#include "base/json_node.h"
#include "output/notify/notify.h"
#include "recipes/diagnosis/thresholds.h"

enum { CONFIG_FORMAT = 1 };

struct nightly_job {
    const struct json_node *node; /* for the checks that need more than the text: see cli/nightly_check.h */
    const char *name;
    const char *pattern;  /* a path or glob, from the config's folder */
    const char *modes;    /* as --mode takes them, with diagnose first */
    const char *executor; /* threads, local_workers or slurm */
    const char *baseline; /* a run's name; NULL for the pinned run, or else the recent ones */
    const struct table *thresholds;
    int64_t recent_runs, keep_runs;
    double keep_s; /* 0 for no limit */
    double settle_s, timeout_s, capture_every_s;
};

struct nightly_channel {
    const struct json_node *node;
    const char *name;
    bool hears_all;         /* of runs without an alert too */
    struct channel channel; /* without its url and secret until config_read_secrets */
};

struct nightly_config {
    const char *folder; /* that relative paths start from */
    const char *output;
    const char *url;             /* at which `output` is served; may be NULL */
    const char *prometheus_file; /* may be NULL */
    const char *language_name;   /* NULL if it is left to the locale */
    enum language language;
    const struct table *thresholds;
    struct nightly_job *jobs;
    struct nightly_channel *channels;
    size_t job_count, channel_count;
};

/* These fail with a usage error that names the line and the key. */
bool config_parse(struct arena *arena, const char *text, size_t size, const char *folder, struct nightly_config *config,
                  struct error *error);
bool config_load(struct arena *arena, const char *path, struct nightly_config *config, struct error *error);
/* Takes the channels' addresses and secrets from their variables and files, and checks the channels. */
bool config_read_secrets(struct arena *arena, struct nightly_config *config, struct error *error);

/* NULL, with a usage error, if there is none of that name. */
const struct nightly_job *config_job(const struct nightly_config *config, const char *name, struct error *error);

/* What `nightly --init` writes. */
extern const char CONFIG_TEMPLATE[];
