/* `msprof-cluster worker`: run a coordinator's shards on this node. */
#include "worker/worker.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/spread.h"
#include "recipes/custom/finder.h"

static const struct flag FLAGS[] = {
    {"key_file", FLAG_PATH, "FILE", NULL, "The coordinator's --key_file (default: the key in $" TICKET_VARIABLE ")"},
    {"connect", FLAG_TEXT, "HOST:PORT", NULL, "The coordinator's address (default: the one in the key)"},
    {"node", FLAG_TEXT, "NAME", NULL, "What to call this node (default: its host name)"},
    {"follow_links", FLAG_SWITCH, .help = "Follow links that lead from below a ROOT to elsewhere"},
    WORKER_TIMEOUT_FLAG("How long to wait for the key file and the coordinator"),
    RECIPE_PATH_FLAG,
    {0},
};

static bool roots_from_operands(const struct invocation *invocation, struct roots *roots, struct error *error)
{
    static const struct flag ROOT = {"root", FLAG_PATH};
    const char **folders = ARENA_ARRAY(invocation->arena, const char *, invocation->operand_count);
    *roots = (struct roots){folders, invocation->operand_count, settings_given(&invocation->flags, "follow_links")};
    for (size_t i = 0; i < roots->count; i++) {
        struct setting root = {&ROOT};
        if (!setting_assign(invocation->arena, &root, invocation->operands[i], error))
            return error_set_kind(error, ERROR_USAGE, "a ROOT cannot be empty");
        folders[i] = root.value;
    }
    return roots->count || error_set_kind(error, ERROR_USAGE, "give the folders that this worker may read; see --help");
}

static enum exit_code run_worker(struct invocation *invocation)
{
    const struct settings *flags = &invocation->flags;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    struct worker_options options = {.node = settings_given(flags, "node") ? settings_text(flags, "node") : host,
                                     .address = settings_text(flags, "connect"),
                                     .key_file = settings_text(flags, "key_file"),
                                     .key = getenv(TICKET_VARIABLE),
                                     .timeout_ns = worker_timeout_ns(flags),
                                     .resources = resources_from_flags(flags),
                                     .recipe_path = settings_text(flags, "recipe_path")};
    cache_from_flags(invocation, &options.resources);
    struct error error;
    if (!roots_from_operands(invocation, &options.roots, &error))
        return command_fail(&error);
    if (!options.key_file && !options.key) {
        error_set_kind(&error, ERROR_USAGE, "give the run's key: --key_file FILE, or its line in $" TICKET_VARIABLE);
        return command_fail(&error);
    }
    bool is_busy;
    enum exit_code code = worker_run(&options, &is_busy, &error) ? EXIT_COMPLETE : command_fail(&error);
    if (is_busy)
        _exit((int)code);
    return code;
}

const struct command worker_command = {
    .name = "worker",
    .usage = "--key_file FILE [--connect HOST:PORT] ROOT... [FLAGS]",
    .summary = "Run shards for a coordinator that has --listen, touching only what lies below the ROOTs",
    .groups = {{"Flags", FLAGS}, {"Resources", RESOURCE_FLAGS}, {"The cache", CACHE_FLAGS}},
    .most_operands = SIZE_MAX,
    .run = run_worker,
};
