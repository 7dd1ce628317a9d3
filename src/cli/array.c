/* `msprof-cluster map` and `reduce`: a run as job arrays that meet in a folder. Both take the same flags. */
#include <stdlib.h>

#include "base/number.h"
#include "cli/cluster.h"
#include "cli/machine_output.h"
#include "cli/terminal.h"
#include "coordinator/parts.h"
#include "output/json.h"

#define PARTS_FLAG                                                                                      \
    {                                                                                                   \
        "parts", FLAG_PATH, "DIR", NULL, "The folder, which every node sees, for this run's part files" \
    }

static const struct flag MAP_FLAGS[] = {
    PARTS_FLAG,
    {"part", FLAG_TEXT, "I/N", NULL, "Map share I, from 0, of N (default: this task's in the Slurm job array)"},
    {0},
};

static const struct flag REDUCE_FLAGS[] = {PARTS_FLAG, {0}};

static struct fingerprint fingerprint_of_run(const struct invocation *invocation, const struct plan *plan)
{
    static const char *const FLAGS[] = {"profiling_path", "export_type", "rank_list", "step_id", "shard_by"};
    struct wire wire;
    wire_init(&wire, invocation->arena);
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        wire_string(&wire, settings_text(&invocation->flags, FLAGS[i]));
    for (const struct mode_request *mode = plan->choice.modes; mode < plan->choice.modes + plan->choice.count; mode++) {
        wire_string(&wire, mode->recipe->name);
        wire_string(&wire, mode->recipe->digest);
        wire_string(&wire, settings_format(invocation->arena, &mode->flags));
    }
    return fingerprint_of_bytes(wire.buffer.bytes, wire.buffer.size);
}

static bool prepare(const struct invocation *invocation, struct plan *plan, struct parts *parts, struct error *error)
{
    if (!plan_from_flags(invocation, plan, error))
        return false;
    *parts = (struct parts){settings_text(&invocation->flags, "parts"), fingerprint_of_run(invocation, plan), false,
                            plan->recipe_path, plan->resources};
    for (size_t i = 0; i < plan->choice.count; i++)
        parts->changes_input |= recipe_writes_files(plan->choice.modes[i].recipe);
    if (settings_given(&invocation->flags, "each_capture"))
        return error_set_kind(error, ERROR_USAGE, "a job array takes one capture: give its folder to -d");
    return parts->folder || error_set_kind(error, ERROR_USAGE, "give the folder for the part files: --parts DIR");
}

static int64_t array_variable(const char *name)
{
    const char *text = getenv(name);
    int64_t value;
    return text && number_parse_int(text, strlen(text), &value) && value >= 0 && value <= INT32_MAX ? value : -1;
}

/* An array of 1-7:2 has the shares 0 to 3. One with gaps, as when failed tasks are run again, needs --part. */
static bool choose_share(const char *given, int64_t *index, int64_t *count, struct error *error)
{
    const char *slash = given ? strchr(given, '/') : NULL;
    if (given)
        return (slash && number_parse_int(given, (size_t)(slash - given), index) &&
                number_parse_int(slash + 1, strlen(slash + 1), count) && *index >= 0 && *index < *count &&
                *count <= INT32_MAX) ||
               error_set_kind(error, ERROR_USAGE, "--part takes I/N with I from 0 to N - 1, not \"%s\"", given);
    int64_t id = array_variable("SLURM_ARRAY_TASK_ID"), least = array_variable("SLURM_ARRAY_TASK_MIN");
    int64_t span = array_variable("SLURM_ARRAY_TASK_MAX") - least;
    if ((*count = array_variable("SLURM_ARRAY_TASK_COUNT")) < 1 || least < 0 || id < least || id - least > span)
        return error_set_kind(error, ERROR_USAGE, "this is not a task of a Slurm job array, so give --part I/N");
    int64_t step = MAX_OF(array_variable("SLURM_ARRAY_TASK_STEP"), (int64_t)1);
    *index = (id - least) / step;
    return (span == (*count - 1) * step && (id - least) % step == 0) ||
           error_set_kind(error, ERROR_USAGE, "the job array's indexes have gaps, so give --part I/N");
}

static void report_pause(const struct invocation *invocation, const char *status, int64_t round, const char *message)
{
    terminal_message(MESSAGE_NOTE, "%s", message);
    if (settings_given(&invocation->flags, "json") || settings_given(&invocation->flags, "agent"))
        fputs(json_finish(
                  invocation->arena,
                  json_pack("{s:i, s:s, s:I}", "format", JSON_FORMAT, "status", status, "round", (json_int_t)round),
                  JSON_COMPACT),
              stdout);
}

static enum exit_code run_map(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct plan plan;
    struct parts parts;
    struct error error;
    int64_t index, count, round;
    if (!prepare(invocation, &plan, &parts, &error) ||
        !choose_share(settings_text(&invocation->flags, "part"), &index, &count, &error) ||
        !parts_map_plan(arena, &parts, index, count, &round, &error))
        return cluster_fail(invocation, &error);
    if (!round) {
        struct executor *executor = parts_mapper_create(arena, &parts, index, count);
        enum exit_code code = cluster_map(invocation, &plan, executor);
        if (code != EXIT_COMPLETE)
            return code;
        round = 1;
    }
    report_pause(invocation, "mapped", round,
                 arena_printf(arena, "part %lld of %lld of round %lld is mapped", (long long)index, (long long)count,
                              (long long)round));
    return EXIT_COMPLETE;
}

static enum exit_code run_reduce(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct plan plan;
    struct parts parts;
    struct error error;
    if (!prepare(invocation, &plan, &parts, &error))
        return cluster_fail(invocation, &error);
    struct executor *executor = parts_reducer_create(arena, &parts);
    enum exit_code code = cluster_run(invocation, &plan, executor);
    int64_t round = parts_reducer_round(executor);
    if (executor->is_paused)
        report_pause(invocation, "pending", round,
                     arena_printf(arena, "round %lld is planned in %s/" PARTS_PLAN ": run map and reduce again",
                                  (long long)round, parts.folder));
    else if (code != EXIT_FAILED && code != EXIT_USAGE)
        parts_close(arena, &parts);
    return code;
}

#define SHARED_GROUPS                                                                           \
    {"What to analyze", ANALYSIS_FLAGS}, {"The run", RUN_FLAGS}, {"Resources", RESOURCE_FLAGS}, \
        {"The cache", CACHE_FLAGS},                                                             \
    {                                                                                           \
        "For scripts written for msprof-analyze", PEER_FLAGS                                    \
    }

const struct command map_command = {
    .name = "map",
    .usage = "-d DIR [-m MODE[,MODE...]] --parts DIR [--part I/N] [FLAGS]",
    .summary = "Map one share of the ranks into a part file, as a task of a job array",
    .groups = {{"The job array", MAP_FLAGS}, SHARED_GROUPS},
    .takes_mode_flags = true,
    .run = run_map,
};

const struct command reduce_command = {
    .name = "reduce",
    .usage = "-d DIR [-m MODE[,MODE...]] --parts DIR [-o OUT] [FLAGS]",
    .summary = "Merge a job array's part files into results, or plan the mode's next round",
    .groups = {{"The job array", REDUCE_FLAGS}, SHARED_GROUPS},
    .takes_mode_flags = true,
    .run = run_reduce,
};
