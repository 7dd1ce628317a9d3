/* The checks of a nightly config that take more than its text: modes, flags, and the runs that it names. */
#pragma once

#include "cli/command.h"
#include "coordinator/nightly/history.h"

#define CONFIG_FLAG                                                                                                \
    {                                                                                                              \
        "config", FLAG_PATH, "FILE", NULL, "The config, which names the jobs and the output folder", .letter = 'c' \
    }

/* Reads --config, and makes its folder the working directory, since its relative paths start there. */
bool nightly_config_open(const struct invocation *invocation, struct nightly_config *config, struct error *error);
/* Each fails with a usage error that names the line and the key. */
bool nightly_check_jobs(struct arena *arena, const struct nightly_config *config, struct error *error);
bool nightly_check_baselines(struct arena *arena, const struct nightly_config *config, struct sql *history,
                             struct error *error);
