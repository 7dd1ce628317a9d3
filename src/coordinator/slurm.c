#include "coordinator/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/number.h"

bool slurm_is_inside_allocation(void)
{
    const char *id = getenv("SLURM_JOB_ID");
    return id && *id;
}

/* Slurm's own tool expands its host lists, whose grammar has grown from release to release. */
static char *expand_host_list(struct arena *arena, const char *list, struct error *error)
{
    char *const words[] = {"scontrol", "show", "hostnames", (char *)list, NULL};
    int ends[2], status = 0;
    pid_t pid;
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC)) {
        error_errno(error, errno, "cannot run scontrol");
        return NULL;
    }
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int failure = posix_spawnp(&pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    struct buffer names = {.arena = arena};
    char chunk[4096];
    for (ssize_t got; (got = read(ends[0], chunk, sizeof chunk)) > 0;)
        buffer_append(&names, chunk, (size_t)got);
    close(ends[0]);
    if (!failure)
        waitpid(pid, &status, 0);
    if (failure)
        error_errno(error, failure, "--slurm cannot run scontrol");
    else if (status || !names.size)
        error_set(error, "scontrol cannot expand SLURM_JOB_NODELIST (%s)", list);
    return failure || status || !names.size ? NULL : buffer_string(&names);
}

static bool take_count(const char **at, int64_t *count)
{
    size_t digits = strspn(*at, "0123456789");
    *at += digits;
    return number_parse_int(*at - digits, digits, count) && *count > 0;
}

bool slurm_parse_cpus(const char *list, struct slurm_node *nodes, size_t count)
{
    size_t done = 0;
    do {
        int64_t cpus, repeats = 1;
        if (!take_count(&list, &cpus))
            return false;
        if (!strncmp(list, "(x", 2)) {
            list += 2;
            if (!take_count(&list, &repeats) || *list++ != ')')
                return false;
        }
        if ((uint64_t)repeats > count - done)
            return false;
        while (repeats--)
            nodes[done++].cpus = (size_t)cpus;
    } while (*list++ == ',');
    return !list[-1] && done == count;
}

bool slurm_list_nodes(struct arena *arena, struct slurm_node **nodes, size_t *count, struct error *error)
{
    const char *list = getenv("SLURM_JOB_NODELIST"), *cpus = getenv("SLURM_JOB_CPUS_PER_NODE");
    if (!list || !cpus)
        return error_set(error, "SLURM_JOB_ID is set, but not SLURM_JOB_NODELIST and SLURM_JOB_CPUS_PER_NODE");
    char *names = expand_host_list(arena, list, error);
    if (!names)
        return false;
    *nodes = NULL;
    *count = 0;
    for (const char *name; (name = strsep(&names, "\n"));)
        if (*name)
            ARENA_PUSH(arena, *nodes, *count, (struct slurm_node){name});
    return slurm_parse_cpus(cpus, *nodes, *count) ||
           error_set(error, "SLURM_JOB_CPUS_PER_NODE (%s) does not fit the %zu nodes of %s", cpus, *count, list);
}

static void add_option(struct arena *arena, struct words *words, const char *name, const char *value)
{
    if (value)
        ARENA_PUSH(arena, words->items, words->count, arena_printf(arena, "--%s=%s", name, value));
}

static struct words words_of(struct arena *arena, const char *const *items, size_t count)
{
    struct words words = {0};
    for (size_t i = 0; i < count; i++)
        ARENA_PUSH(arena, words.items, words.count, items[i]);
    return words;
}

struct words slurm_srun(struct arena *arena, const struct slurm_node *node)
{
    static const char *const FIXED[] = {"srun",        "--overlap",
                                        "--nodes=1",   "--ntasks=1",
                                        "--gres=none", "--cpu-bind=none",
                                        "--mpi=none",  "--export=ALL",
                                        "--quiet",     "--job-name=msprof-worker"};
    struct words words = words_of(arena, FIXED, COUNT_OF(FIXED));
    add_option(arena, &words, "nodelist", node->name);
    add_option(arena, &words, "cpus-per-task", arena_printf(arena, "%zu", node->cpus));
    return words;
}

/* From INPUT ENVIRONMENT VARIABLES in srun(1). */
bool slurm_shapes_steps(const char *variable)
{
    static const char *const PREFIXES[] = {"SLURM_NTASKS",         "SLURM_NPROCS=",      "SLURM_CPUS_PER_",
                                           "SRUN_CPUS_PER_TASK=",  "SLURM_TRES_",        "SLURM_GPU",
                                           "SLURM_GRES",           "SLURM_MEM_PER_GPU=", "SLURM_CPU_BIND",
                                           "SLURM_MEM_BIND",       "SLURM_HINT=",        "SLURM_DISTRIBUTION=",
                                           "SLURM_DIST_PLANESIZE", "SLURM_EXCLUSIVE=",   "SLURM_STEP_GRES=",
                                           "SLURM_HOSTFILE="};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (!strncmp(variable, PREFIXES[i], strlen(PREFIXES[i])))
            return true;
    return false;
}

bool slurm_allocate(struct arena *arena, const struct slurm_request *request, struct words command, struct error *error)
{
    static const char *const FIXED[] = {"salloc", "--job-name=msprof-cluster", "--ntasks-per-node=1",
                                        "--kill-command=TERM"};
    struct words words = words_of(arena, FIXED, COUNT_OF(FIXED));
    add_option(arena, &words, "nodes", request->nodes);
    add_option(arena, &words, "cpus-per-task", request->cpus_per_node);
    add_option(arena, &words, "partition", request->partition);
    add_option(arena, &words, "account", request->account);
    add_option(arena, &words, "time", request->time);
    /* salloc exits with 0 if its command dies of SIGHUP, SIGINT, SIGQUIT or SIGKILL. A shell that outlives the signal
     * turns that death into an exit code. */
    static const char *const SHELL[] = {"/bin/sh", "-c", "trap : HUP INT QUIT TERM; \"$0\" \"$@\"; exit $?"};
    for (size_t i = 0; i < COUNT_OF(SHELL); i++)
        ARENA_PUSH(arena, words.items, words.count, SHELL[i]);
    for (size_t i = 0; i <= command.count; i++)
        ARENA_PUSH(arena, words.items, words.count, i < command.count ? command.items[i] : NULL);
    execvp(words.items[0], (char *const *)words.items);
    return error_errno(error, errno, "--slurm cannot run salloc");
}
