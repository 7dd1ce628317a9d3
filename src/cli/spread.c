#include "cli/spread.h"

#include <stdlib.h>

#include "base/process.h"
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

bool spread_prepare(const struct invocation *invocation, const struct plan *plan, struct error *error)
{
    const struct settings *flags = &invocation->flags;
    const char *misfit = spread_misfit(flags, plan);
    if (misfit)
        return error_set_kind(error, ERROR_USAGE, "%s", misfit);
    if (!settings_given(flags, "slurm") || slurm_is_inside_allocation())
        return true;
    struct words command = {0};
    ARENA_PUSH(invocation->arena, command.items, command.count, process_own_program(invocation->arena, error));
    for (size_t i = 0; i < invocation->word_count; i++)
        ARENA_PUSH(invocation->arena, command.items, command.count, invocation->words[i]);
    struct slurm_request request = {settings_text(flags, "nodes"), settings_text(flags, "jobs"),
                                    settings_text(flags, "partition"), settings_text(flags, "account"),
                                    settings_text(flags, "time")};
    return command.items[0] && slurm_allocate(invocation->arena, &request, command, error);
}
