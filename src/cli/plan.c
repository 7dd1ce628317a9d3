#include "cli/plan.h"

#include <stdlib.h>

#include "base/machine.h"
#include "recipes/custom/finder.h"

enum { MOST_THREADS = 4096 };

// clang-format off
#define SCOPE_FLAGS \
    {"output_path", FLAG_PATH, "OUT", NULL, "Where cluster_analysis_output goes (default: DIR)", .letter = 'o'}, \
    {"rank_list", FLAG_TEXT, "RANKS", "all", "The ranks to read, such as 0-7,64"}, \
    {"step_id", FLAG_INT, "STEP", NULL, "Only this step (default, or -1: the whole capture)", .least = EVERY_STEP}, \
    RECIPE_PATH_FLAG, \
    {"shard_by", FLAG_CHOICE, "rank|device", "rank", \
     "The unit of work. With device, a database of several devices is split for the modes that can"}
// clang-format on

const struct flag ANALYSIS_FLAGS[] = {
    {"profiling_path", FLAG_PATH, "DIR", NULL, "The folder with the ranks' profiles, one rank's folder, or an archive",
     .letter = 'd'},
    {"mode", FLAG_TEXT, "MODE[,MODE...]", "all",
     "What to work out; several modes share one scan, and " EVERYTHING " runs each that the data supports",
     .letter = 'm'},
    {"export_type", FLAG_CHOICE, "db|notebook|text", NULL,
     "Write only the database, only CSV with a notebook, or only CSV (default: all of them)"},
    SCOPE_FLAGS,
    {0},
};

const struct flag REPORTED_ANALYSIS_FLAGS[] = {
    {"profiling_path", FLAG_PATH, "DIR", NULL,
     "The profiles, a PyPTO kernel's runs, or finished results: cluster_analysis.db or its folder", .letter = 'd'},
    {"mode", FLAG_TEXT, "MODE[,MODE...]", NULL, "Further modes to run, for their tables", .letter = 'm'},
    {"csv", FLAG_SWITCH, .help = "Write the tables as CSV too, and not only to the database"},
    SCOPE_FLAGS,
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

const struct flag CACHE_FLAGS[] = {
    {"no_cache", FLAG_SWITCH, .help = "Map every rank afresh, and keep no partials"},
    {"cache_dir", FLAG_PATH, "DIR", NULL, "Where partials are kept (default: ~/.cache/msprof-cluster)"},
    {"cache_size", FLAG_SIZE, "SIZE", "512M", "The cache's limit; what was used longest ago goes first"},
    {0},
};

void cache_from_flags(const struct invocation *invocation, struct resources *resources)
{
    const struct settings *flags = &invocation->flags;
    const char *folder = settings_text(flags, "cache_dir"), *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!folder && caches && *caches == '/')
        folder = path_join(invocation->arena, caches, "msprof-cluster");
    else if (!folder && home && *home == '/')
        folder = path_join(invocation->arena, home, ".cache/msprof-cluster");
    resources->cache_folder = settings_given(flags, "no_cache") ? NULL : folder;
    resources->cache_bytes = (uint64_t)settings_int(flags, "cache_size");
}

bool rank_list_from_flags(const struct invocation *invocation, const struct rank_set **set, struct error *error)
{
    const char *ranks = settings_text(&invocation->flags, "rank_list");
    *set = NULL;
    if (!strcmp(ranks, "all"))
        return true;
    struct rank_set *parsed = ARENA_NEW(invocation->arena, struct rank_set);
    *set = parsed;
    return rank_set_parse(invocation->arena, ranks, parsed, error) || error_prefix(error, "--rank_list %s", ranks);
}

/* --recipe_path, after the folders of the recipes that --mode names by their files. */
static const char *recipe_folders(struct arena *arena, const struct settings *flags)
{
    struct buffer folders = {.arena = arena};
    char *rest = arena_strdup(arena, settings_text(flags, "mode"));
    for (const char *word; (word = strsep(&rest, ","));)
        if (is_recipe_path(word))
            buffer_printf(&folders, "%s:", path_parent(arena, word + strspn(word, " ")));
    if (settings_given(flags, "recipe_path"))
        buffer_puts(&folders, settings_text(flags, "recipe_path"));
    return folders.size ? buffer_string(&folders) : NULL;
}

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
    const struct setting *export_type = settings_find(flags, "export_type"), *csv = settings_find(flags, "csv");
    *plan = (struct plan){.profiling_path = settings_text(flags, "profiling_path"),
                          .output_path = settings_text(flags, "output_path"),
                          .step_id = settings_given(flags, "step_id") ? settings_int(flags, "step_id") : EVERY_STEP,
                          .exports = export_type ? exports_named(export_type->value)
                                                 : EXPORT_DATABASE | (csv && csv->is_given ? EXPORT_CSV : 0),
                          .shards_by_device = !strcmp(settings_text(flags, "shard_by"), "device"),
                          .recipe_path = recipe_folders(invocation->arena, flags),
                          .resources = resources_from_flags(flags)};
    cache_from_flags(invocation, &plan->resources);
    if (!plan->profiling_path)
        return error_set_kind(error, ERROR_USAGE,
                              "give the folder with the profiles: -d DIR (--profiling_path); see --help");
    return rank_list_from_flags(invocation, &plan->rank_list, error) &&
           mode_choice_parse(invocation, settings_text(flags, "mode"), &plan->choice, error);
}
