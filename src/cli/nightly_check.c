#include "cli/nightly_check.h"

#include <errno.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/spread.h"
#include "coordinator/nightly/attempt.h"
#include "recipes/diagnosis/cluster/host_map.h"
#include "report/report.h"

extern const struct command report_command;

static const struct {
    const char *flags, *instead;
} RESERVED[] = {
    {" profiling_path each_capture ", "the job's \"path\" says that"},
    {" output_path export_type csv json progress allow_partial breakdown help version ", "nightly decides that"},
    {" mode ", "use the job's \"modes\""},
    {" slurm listen key_file ", "use the job's \"executor\""},
    {" node_local ", "nightly finds captures only where it can see them itself; copy them with `collect`"},
    {" thresholds ", "use the job's \"thresholds\""},
    {" lang ", "use the config's \"lang\""},
};

bool nightly_config_open(const struct invocation *invocation, struct nightly_config *config, struct error *error)
{
    const char *path = settings_text(&invocation->flags, "config");
    if (!path)
        return error_set_kind(error, ERROR_USAGE, "give --config FILE; `nightly --init --config FILE` writes one");
    return config_load(invocation->arena, path, config, error) &&
           (!chdir(config->folder) || error_errno(error, errno, "cannot enter %s", config->folder));
}

/* The words of a run of `report`, of which the config gives more and more. */
struct trial {
    struct arena *arena;
    const char **words;
    size_t count;
    struct invocation invocation;
    struct plan plan;
};

static bool parses(struct trial *trial, struct error *error)
{
    trial->invocation = (struct invocation){trial->arena, "", .catalog = catalog_built_in(trial->arena)};
    return arguments_parse(&report_command, (char *const *)trial->words, trial->count, &trial->invocation, error);
}

static bool plans(struct trial *trial, const char *modes, struct error *error)
{
    trial->words[0] = arena_printf(trial->arena, "--mode=%s", modes);
    return parses(trial, error) && plan_from_flags(&trial->invocation, &trial->plan, error);
}

static bool add_flag(struct trial *trial, const struct json_node *flag, struct error *error)
{
    char *name = arena_printf(trial->arena, " %s ", flag->name);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    if (!*flag->name || *flag->name == '-' || strpbrk(flag->name, "= "))
        return json_node_fail(flag, error, "a key here is a flag's long name, without its dashes");
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        if (strstr(RESERVED[i].flags, name))
            return json_node_fail(flag, error, "not here: %s", RESERVED[i].instead);
    const char *word;
    if (!attempt_flag_word(trial->arena, flag, &word, error))
        return false;
    if (word)
        ARENA_PUSH(trial->arena, trial->words, trial->count, word);
    return parses(trial, error) || json_node_fail(flag, error, "%s", error->message);
}

/* A mode's flags can only be judged together, so the message tells which one is meant. */
static bool blame(const struct json_node *flags, const struct json_node *otherwise, struct error *error)
{
    const struct json_node *node = otherwise;
    size_t longest = 0;
    const char *named = strstr(error->message, "--");
    for (size_t i = 0; named && flags && i < flags->count; i++) {
        size_t size = strlen(flags->items[i].name);
        if (size > longest && !strncmp(named + 2, flags->items[i].name, size)) {
            node = &flags->items[i];
            longest = size;
        }
    }
    return json_node_fail(node, error, "%s", error->message);
}

static bool check_mode(struct trial *trial, const struct json_node *mode, struct error *error)
{
    struct invocation *invocation = &trial->invocation;
    struct mode_choice choice;
    struct error alone;
    size_t argument_count = invocation->mode_argument_count;
    invocation->mode_argument_count = 0;
    bool ok = mode_choice_parse(invocation, json_string_value(mode->value), &choice, &alone);
    invocation->mode_argument_count = argument_count;
    for (size_t i = 0; i < choice.count; i++)
        if (choice.modes[i].recipe->reads_runs || recipe_writes_files(choice.modes[i].recipe))
            return json_node_fail(mode, error, "nightly takes only modes that read ranks and leave them as they are");
    return ok || choice.count || json_node_fail(mode, error, "%s", alone.message);
}

/* Those that the analysis would read only once it has begun. */
static bool check_values(struct trial *trial, const struct json_node *flags, struct error *error)
{
    struct arena *arena = trial->arena;
    const struct settings *own = &trial->invocation.flags;
    const char *ranks = settings_text(own, "timeline_ranks");
    const char *host_map = settings_text(&trial->plan.choice.modes[0].flags, "host_map");
    if (!report_formats_parse(arena, settings_text(own, "format"), error))
        error_prefix(error, "--format");
    else if (ranks && strcmp(ranks, "none") != 0 && !rank_set_parse(arena, ranks, &(struct rank_set){0}, error))
        error_prefix(error, "--timeline_ranks");
    else if (!host_map || host_map_load(arena, host_map, error))
        return true;
    return blame(flags, flags, error);
}

static bool check_job(struct arena *arena, const struct nightly_job *job, struct error *error)
{
    const struct json_node *flags = json_node_find(job->node, "flags"), *modes = json_node_find(job->node, "modes");
    const struct json_node *executor = json_node_find(job->node, "executor");
    struct trial trial = {arena};
    ARENA_PUSH(arena, trial.words, trial.count, "--mode=diagnose");
    ARENA_PUSH(arena, trial.words, trial.count, "--profiling_path=.");
    for (const char *const *word = attempt_executor_words(arena, job); *word; word++)
        ARENA_PUSH(arena, trial.words, trial.count, *word);
    if (!parses(&trial, error))
        return false;
    for (size_t i = 0; flags && i < flags->count; i++)
        if (!add_flag(&trial, &flags->items[i], error))
            return false;
    for (size_t i = 0; modes && i < modes->count; i++)
        if (!check_mode(&trial, &modes->items[i], error))
            return false;
    if (!plans(&trial, job->modes, error))
        return blame(flags, modes ? modes : job->node, error);
    const char *misfit = spread_misfit(&trial.invocation.flags, &trial.plan);
    if (misfit)
        return json_node_fail(executor ? executor : flags, error, "%s", misfit);
    return check_values(&trial, flags, error);
}

bool nightly_check_jobs(struct arena *arena, const struct nightly_config *config, struct error *error)
{
    for (size_t i = 0; i < config->job_count; i++)
        if (!check_job(arena, &config->jobs[i], error))
            return false;
    return true;
}

bool nightly_check_baselines(struct arena *arena, const struct nightly_config *config, struct sql *history,
                             struct error *error)
{
    for (const struct nightly_job *job = config->jobs; job < config->jobs + config->job_count; job++)
        if (job->baseline && !history_baseline(arena, history, job))
            return sql_is_sound(history, error) &&
                   json_node_fail(json_node_find(job->node, "baseline"), error,
                                  "the job has no run %s with figures. Give \"recent\", or a run that `history` lists",
                                  job->baseline);
    return true;
}
