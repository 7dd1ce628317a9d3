#include "cli/spread.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "coordinator/slurm.h"

enum { MOST_LOCAL_WORKERS = 1024 };

const struct flag SPREAD_FLAGS[] = {
    {"slurm", FLAG_SWITCH, .help = "Run a worker on each node of the Slurm allocation; outside one, add --nodes"},
    {"nodes", FLAG_INT, "N", NULL, "How many nodes to allocate or use; with --listen and --node_local, to wait for",
     .least = 1},
    {"partition", FLAG_TEXT, "NAME", NULL, "Passed on to salloc"},
    {"account", FLAG_TEXT, "NAME", NULL, "Passed on to salloc"},
    {"time", FLAG_TEXT, "LIMIT", NULL, "Passed on to salloc"},
    {"node_local", FLAG_SWITCH, .help = "DIR is on each node's own disk: its worker finds and reads the ranks there"},
    {"interface", FLAG_TEXT, "NAME", NULL, "The network interface at which the workers reach us, such as ib0"},
    {"listen", FLAG_TEXT, "HOST:PORT", NULL, "Take workers at this address. HOST may be *, and PORT 0 for any"},
    {"key_file", FLAG_PATH, "FILE", NULL, "Where to write this run's key, for workers that you start yourself"},
    {"local_workers", FLAG_INT, "N", NULL,
     "Run shards in N processes on this machine, so that a crash costs only its rank", .least = 1},
    WORKER_TIMEOUT_FLAG("How long to wait for workers. One that is silent for a third of this is lost"),
    {0},
};

int64_t worker_timeout_ns(const struct settings *flags)
{
    const int64_t week_s = 7 * 86400;
    return MIN_OF(settings_int(flags, "worker_timeout"), week_s) * 1000000000;
}

bool spread_is_wanted(const struct settings *flags)
{
    return settings_given(flags, "slurm") || settings_given(flags, "listen") || settings_given(flags, "local_workers");
}

bool spread_misses_scratch(const struct settings *flags)
{
    return (settings_given(flags, "slurm") || settings_given(flags, "listen")) && !settings_given(flags, "scratch");
}

static bool is_address(const char *text)
{
    const char *colon = strrchr(text, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return colon > text && digits && digits <= 5 && !colon[1 + digits] && strtol(colon + 1, NULL, 10) <= UINT16_MAX;
}

const char *spread_misfit(const struct settings *flags, const struct plan *plan)
{
#define HAS(name) settings_given(flags, name)
    bool launches = HAS("slurm") || HAS("local_workers");
    const struct {
        bool holds;
        const char *message;
    } misfits[] = {
        {HAS("slurm") && HAS("local_workers"), "give --slurm or --local_workers, not both"},
        {HAS("listen") && HAS("interface"), "give --interface, or --listen NAME:PORT, not both"},
        {HAS("listen") && !is_address(settings_text(flags, "listen")), "--listen takes HOST:PORT, such as '*:7070'"},
        {HAS("listen") && !launches && !HAS("key_file"),
         "--listen needs --key_file FILE, from which workers get the key"},
        {HAS("key_file") && !HAS("listen"), "--key_file goes with --listen"},
        {!HAS("slurm") && (HAS("partition") || HAS("account") || HAS("time") || HAS("interface")),
         "--partition, --account, --time and --interface go with --slurm"},
        {HAS("nodes") && !HAS("slurm") && !HAS("node_local"), "--nodes goes with --slurm or --node_local"},
        {HAS("node_local") && !spread_is_wanted(flags), "--node_local needs workers: add --slurm or --listen"},
        {HAS("node_local") && !launches && !HAS("nodes"), "--node_local needs --nodes N: how many nodes to wait for"},
        {HAS("node_local") && !plan->output_path, "--node_local needs -o OUT, since DIR is another disk on each node"},
        {settings_int(flags, "local_workers") > MOST_LOCAL_WORKERS, "--local_workers takes at most 1024"},
        {HAS("slurm") && !HAS("nodes") && !slurm_is_inside_allocation(),
         "this is not a Slurm allocation: run it under sbatch or salloc, or add --nodes N to get one"},
    };
#undef HAS
    for (size_t i = 0; i < COUNT_OF(misfits); i++)
        if (misfits[i].holds)
            return misfits[i].message;
    return NULL;
}

static const char *own_program(struct arena *arena, struct error *error)
{
    const char *path = path_resolve(arena, "/proc/self/exe");
    if (!path)
        error_errno(error, errno, "cannot find this program's own file");
    return path;
}

bool spread_prepare(const struct invocation *invocation, const struct plan *plan, struct error *error)
{
    const struct settings *flags = &invocation->flags;
    const char *misfit = spread_misfit(flags, plan);
    if (misfit)
        return error_set_kind(error, ERROR_USAGE, "%s", misfit);
    if (!settings_given(flags, "slurm") || slurm_is_inside_allocation())
        return true;
    struct words command = {0};
    ARENA_PUSH(invocation->arena, command.items, command.count, own_program(invocation->arena, error));
    for (size_t i = 0; i < invocation->word_count; i++)
        ARENA_PUSH(invocation->arena, command.items, command.count, invocation->words[i]);
    struct slurm_request request = {settings_text(flags, "nodes"), settings_text(flags, "jobs"),
                                    settings_text(flags, "partition"), settings_text(flags, "account"),
                                    settings_text(flags, "time")};
    return command.items[0] && slurm_allocate(invocation->arena, &request, command, error);
}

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

static void warn(const char *message)
{
    terminal_message(MESSAGE_WARNING, "%s", message);
}

bool spread_options(const struct invocation *invocation, const struct plan *plan, const char *root,
                    struct hub_options *options, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    bool uses_slurm = settings_given(flags, "slurm");
    const char *address = settings_text(flags, "listen"), *interface = settings_text(flags, "interface");
    if (!address)
        address = arena_printf(arena, "%s:0", interface ? interface : uses_slurm ? "*" : "127.0.0.1");
    *options = (struct hub_options){address, settings_text(flags, "key_file"), worker_timeout_ns(flags), .warn = warn};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, TICKET_VARIABLE "=", strlen(TICKET_VARIABLE "=")) != 0 && !slurm_shapes_steps(*variable))
            ARENA_PUSH(arena, options->environment, options->variable_count, *variable);
    const char *program = own_program(arena, error);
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
