#include "cli/launches.h"

#include <signal.h>
#include <unistd.h>

#include "base/process.h"
#include "cli/spread.h"
#include "cli/terminal.h"
#include "coordinator/slurm.h"

static void add_word(struct arena *arena, struct words *words, const char *word)
{
    if (word)
        ARENA_PUSH(arena, words->items, words->count, word);
}

static void add_flag(struct arena *arena, struct words *words, const char *name, const char *value)
{
    add_word(arena, words, value ? arena_printf(arena, "--%s=%s", name, value) : NULL);
}

/* Our own workers get what this process would touch: the profiles, the output, and the files that modes' flags name. */
static struct words worker_words(const struct invocation *invocation, const struct plan *plan, const char *program,
                                 const char *root)
{
    struct arena *arena = invocation->arena;
    const struct resources *resources = &plan->resources;
    struct words words = {0};
    add_word(arena, &words, program);
    add_word(arena, &words, "worker");
    add_word(arena, &words, root);
    add_word(arena, &words, plan->output_path);
    for (const struct mode_request *mode = plan->choice.modes; mode < plan->choice.modes + plan->choice.count; mode++)
        for (size_t i = 0; i < mode->flags.count; i++)
            add_word(arena, &words, mode->flags.items[i].flag->kind == FLAG_PATH ? mode->flags.items[i].value : NULL);
    add_word(arena, &words, "--follow_links");
    add_flag(arena, &words, "recipe_path", plan->recipe_path);
    add_flag(arena, &words, "scratch", settings_text(&invocation->flags, "scratch"));
    add_flag(arena, &words, "worker_timeout", settings_text(&invocation->flags, "worker_timeout"));
    add_flag(arena, &words, "cache_dir", resources->cache_folder);
    add_flag(arena, &words, "cache_size",
             resources->cache_folder ? arena_printf(arena, "%llu", (unsigned long long)resources->cache_bytes) : NULL);
    return words;
}

static void add_launch(struct arena *arena, struct hub_options *options, const char *node, struct words before,
                       struct words worker, const char *jobs, const char *memory)
{
    int stop_signal = before.count ? SIGTERM : SIGKILL;
    for (size_t i = 0; i < worker.count; i++)
        add_word(arena, &before, worker.items[i]);
    add_flag(arena, &before, "node", node);
    add_flag(arena, &before, "jobs", jobs);
    add_flag(arena, &before, "memory", memory);
    ARENA_PUSH(arena, options->launches, options->launch_count,
               (struct launch){node, before.items, before.count, stop_signal});
}

static bool add_slurm_launches(const struct invocation *invocation, struct words worker, struct hub_options *options,
                               struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    struct slurm_node *nodes;
    size_t count, wanted = (size_t)settings_int(flags, "nodes");
    if (!slurm_list_nodes(arena, &nodes, &count, error))
        return false;
    if (wanted > count)
        return error_set_kind(error, ERROR_USAGE, "--nodes %zu: the allocation has only %zu", wanted, count);
    for (size_t i = 0; i < (wanted ? wanted : count); i++)
        add_launch(arena, options, nodes[i].name, slurm_srun(arena, &nodes[i]), worker, settings_text(flags, "jobs"),
                   settings_text(flags, "memory"));
    return true;
}

bool launches_from_flags(const struct invocation *invocation, const struct plan *plan, const char *root,
                         struct hub_options *options, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    bool uses_slurm = settings_given(flags, "slurm");
    const char *address = settings_text(flags, "listen"), *interface = settings_text(flags, "interface");
    if (!address)
        address = arena_printf(arena, "%s:0", interface ? interface : uses_slurm ? "*" : "127.0.0.1");
    *options = (struct hub_options){address, settings_text(flags, "key_file"), worker_timeout_ns(flags),
                                    .warn = terminal_warn};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, TICKET_VARIABLE "=", strlen(TICKET_VARIABLE "=")) != 0 && !slurm_shapes_steps(*variable))
            ARENA_PUSH(arena, options->environment, options->variable_count, *variable);
    const char *program = process_own_program(arena, error);
    if (!program)
        return false;
    struct words worker = worker_words(invocation, plan, program, root);
    /* Local workers share this machine's threads and memory. */
    size_t count = (size_t)settings_int(flags, "local_workers");
    for (size_t i = 0; i < count; i++)
        add_launch(arena, options, arena_printf(arena, "local%zu", i + 1), (struct words){0}, worker,
                   arena_printf(arena, "%zu", MAX_OF((plan->resources.threads + count - 1 - i) / count, (size_t)1)),
                   arena_printf(arena, "%llu", (unsigned long long)plan->resources.memory_bytes / count + 1));
    return !uses_slurm || add_slurm_launches(invocation, worker, options, error);
}
