#include "cli/plan.h"

#include "base/machine.h"
#include "recipes/custom/finder.h"

enum { MOST_THREADS = 4096 };

const struct flag ANALYSIS_FLAGS[] = {
    {"profiling_path", FLAG_PATH, "DIR", NULL, "The folder with the ranks' profiles, or one rank's folder",
     .letter = 'd'},
    {"mode", FLAG_TEXT, "MODE[,MODE...]", "all",
     "What to work out; several modes share one scan, and " EVERYTHING " runs each that the data supports",
     .letter = 'm'},
    {"output_path", FLAG_PATH, "OUT", NULL, "Where cluster_analysis_output goes (default: DIR)", .letter = 'o'},
    {"export_type", FLAG_CHOICE, "db|notebook|text", NULL,
     "Write only the database, only CSV with a notebook, or only CSV (default: all of them)"},
    {"rank_list", FLAG_TEXT, "RANKS", "all", "The ranks to read, such as 0-7,64"},
    {"step_id", FLAG_INT, "STEP", NULL, "Only this step (default, or -1: the whole capture)", .least = EVERY_STEP},
    RECIPE_PATH_FLAG,
    {0},
};

const struct flag RESOURCE_FLAGS[] = {
    {"jobs", FLAG_INT, "N", NULL, "Threads (default: the CPUs that this process was given)", .least = 1, .letter = 'j'},
    {"memory", FLAG_SIZE, "SIZE", NULL,
     "Memory to stay within, such as 4G (default: half of the cgroup's, Slurm's or the machine's)"},
    {"scratch", FLAG_PATH, "DIR", NULL,
     "Where to spill what does not fit (default: the first of $TMPDIR, /var/tmp and /tmp that is on a disk)"},
    {0},
};

struct resources resources_from_flags(const struct settings *flags)
{
    size_t threads = settings_given(flags, "jobs") ? (size_t)settings_int(flags, "jobs") : machine_cpus();
    return (struct resources){
        MIN_OF(threads, (size_t)MOST_THREADS),
        settings_given(flags, "memory") ? (uint64_t)settings_int(flags, "memory") : machine_memory_bytes() / 2,
        settings_given(flags, "scratch") ? settings_text(flags, "scratch") : machine_scratch_folder()};
}

static unsigned exports_named(const char *type)
{
    if (!type)
        return EXPORT_DATABASE | EXPORT_CSV | EXPORT_NOTEBOOK;
    return !strcmp(type, "db") ? EXPORT_DATABASE : !strcmp(type, "text") ? EXPORT_CSV : EXPORT_CSV | EXPORT_NOTEBOOK;
}

bool plan_from_flags(const struct invocation *invocation, struct plan *plan, struct error *error)
{
    const struct settings *flags = &invocation->flags;
    *plan = (struct plan){.profiling_path = settings_text(flags, "profiling_path"),
                          .output_path = settings_text(flags, "output_path"),
                          .step_id = settings_given(flags, "step_id") ? settings_int(flags, "step_id") : EVERY_STEP,
                          .exports = exports_named(settings_text(flags, "export_type")),
                          .resources = resources_from_flags(flags)};
    if (!plan->profiling_path)
        return error_set_kind(error, ERROR_USAGE,
                              "give the folder with the profiles: -d DIR (--profiling_path); see --help");
    const char *ranks = settings_text(flags, "rank_list");
    if (strcmp(ranks, "all") != 0) {
        struct rank_set *set = ARENA_NEW(invocation->arena, struct rank_set);
        if (!rank_set_parse(invocation->arena, ranks, set, error))
            return error_prefix(error, "--rank_list %s", ranks);
        plan->rank_list = set;
    }
    return mode_choice_parse(invocation, settings_text(flags, "mode"), &plan->choice, error);
}
