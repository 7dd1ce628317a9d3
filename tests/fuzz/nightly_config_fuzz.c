/* A config is refused as wrong usage that names one of its lines, or gives jobs whose folders lie in the output. */
#include <stdlib.h>

#include "coordinator/nightly/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool names_a_line(const struct error *error, const uint8_t *data, size_t size)
{
    long lines = 1, line = strncmp(error->message, "line ", 5) ? 0 : strtol(error->message + 5, NULL, 10);
    for (size_t i = 0; i < size; i++)
        lines += data[i] == '\n';
    return error->kind == ERROR_USAGE && line >= 1 && line <= lines;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct nightly_config config;
    struct error error;
    bool ok = config_parse(arena, (const char *)data, size, "/site", &config, &error);
    if (ok ? !config.job_count : !names_a_line(&error, data, size))
        abort();
    for (size_t i = 0; ok && i < config.job_count; i++)
        if (strchr(config.jobs[i].name, '/') || strchr(".", *config.jobs[i].name) || config.jobs[i].keep_runs < 1)
            abort();
    arena_destroy(arena);
    return 0;
}
