#include "coordinator/analysis.h"

#include "base/interrupt.h"
#include "base/machine.h"
#include "base/names.h"
#include "base/paging.h"
#include "coordinator/vigil.h"

/* Of --memory, what partials may take before they spill. Shards and partitions share the rest. */
enum { PARTIALS_DIVISOR = 4 };

const char *stage_name(enum stage stage)
{
    static const char *const NAMES[STAGES] = {"discover", "map", "reduce", "write"};
    return NAMES[stage];
}

void run_stats_start(struct run_stats *stats)
{
    *stats = (struct run_stats){.wall_mark_ns = clock_monotonic_ns(), .cpu_mark_ns = clock_cpu_ns()};
}

void run_stats_charge(struct run_stats *stats, enum stage stage)
{
    int64_t wall_ns = clock_monotonic_ns(), cpu_ns = clock_cpu_ns();
    stats->wall_ns[stage] += wall_ns - stats->wall_mark_ns;
    stats->cpu_ns[stage] += cpu_ns - stats->cpu_mark_ns;
    stats->peak_bytes[stage] = machine_peak_memory_bytes();
    stats->wall_mark_ns = wall_ns;
    stats->cpu_mark_ns = cpu_ns;
}

static bool check_ranks(struct arena *arena, const struct analysis_request *request, struct error *error)
{
    const struct capture *capture = request->capture;
    if (!capture->rank_count)
        return error_set(error, "no rank could be used; %s: %s", capture->strays[0].path, capture->strays[0].problem);
    for (size_t i = 0; i < capture->rank_count; i++)
        if (!request->rank_list || rank_set_has(*request->rank_list, capture->ranks[i].rank))
            return true;
    return error_set_kind(error, ERROR_USAGE, "--rank_list names no rank that was profiled; the ranks are %s",
                          rank_set_format(arena, capture_ranks(arena, capture)));
}

static struct mode_run **start_modes(struct arena *arena, const struct analysis_request *request,
                                     const struct run_context *context)
{
    struct mode_run **modes = ARENA_ARRAY(arena, struct mode_run *, request->mode_count);
    for (size_t i = 0; i < request->mode_count; i++) {
        modes[i] = mode_run_create(arena, &request->modes[i], context);
        struct name_list after = names_parse(arena, request->modes[i].recipe->after, false);
        for (size_t a = 0; a < after.count; a++)
            for (size_t other = 0; other < i; other++)
                if (!strcmp(request->modes[other].recipe->name, after.items[a].name))
                    mode_run_depend(modes[i], modes[other]);
    }
    return modes;
}

static void count_work(const struct wave_run *run, struct run_stats *stats)
{
    stats->shards += run->mapped_count;
    stats->cached_shards += run->shard_count - run->mapped_count;
    for (size_t count = 0; count < PARTIAL_COUNTS; count++)
        stats->counts[count] += run->counts[count];
    stats->spilled_bytes = store_spilled_bytes(run->store);
    for (size_t i = 0; i < run->capture->rank_count * run->wave->task_count; i++) {
        const struct partial *partial = run->answers[i].partial;
        stats->partial_bytes += partial ? partial->size : 0;
    }
}

/* Sets `*more` unless every mode was done. */
static bool run_wave(struct arena *arena, const struct analysis_request *request, struct mode_run **modes,
                     struct store *store, struct vigil *vigil, bool *more, struct run_stats *stats, struct error *error)
{
    struct wave *wave = ARENA_NEW(arena, struct wave);
    struct mode_run *mapping[MOST_TASKS];
    uint64_t *tasks_of_rank = ARENA_ZEROS(arena, uint64_t, request->capture->rank_count);
    size_t count = 0;
    for (size_t i = 0; i < request->mode_count; i++) {
        if (!mode_run_prepare(modes[i], &wave->tasks[count]))
            continue;
        for (size_t place = 0; place < request->capture->rank_count; place++)
            tasks_of_rank[place] |= (uint64_t)mode_run_wants(modes[i], place) << count;
        mapping[count++] = modes[i];
    }
    wave->job = request->job;
    wave->task_count = count;
    run_stats_charge(stats, STAGE_REDUCE);
    if (!(*more = count > 0))
        return interrupt_check(error);

    struct wave_run run = {wave, request->capture, tasks_of_rank, request->executor, store, request->progress};
    if (!wave_map(arena, &run, error))
        return false;
    count_work(&run, stats);
    vigil_check(vigil, &run);
    run_stats_charge(stats, STAGE_MAP);
    for (size_t task = 0; task < count && !interrupt_pending(); task++)
        mode_run_reduce(mapping[task], run.answers + task, count);
    return interrupt_check(error);
}

bool analysis_run(struct arena *arena, const struct analysis_request *request, struct outcome *outcome,
                  struct run_stats *stats, struct error *error)
{
    if (!check_ranks(arena, request, error))
        return false;
    const struct resources *resources = &request->resources;
    arena = overflowing_arena(arena, resources->scratch_folder, resources->memory_bytes);
    struct run_context context = {
        request->job, request->capture, request->rank_list, *resources,
        store_create(arena, resources->memory_bytes / PARTIALS_DIVISOR, resources->scratch_folder)};
    struct mode_run **modes = start_modes(arena, request, &context);
    struct vigil *vigil = vigil_begin(arena, request);
    for (bool more = true; more;)
        if (!run_wave(arena, request, modes, context.store, vigil, &more, stats, error))
            return false;
    outcome->job = request->job;
    outcome->capture = request->capture;
    outcome->mode_count = request->mode_count;
    outcome->modes = ARENA_ARRAY(arena, struct mode_outcome, request->mode_count);
    for (size_t i = 0; i < request->mode_count; i++)
        outcome->modes[i] = mode_run_outcome(modes[i]);
    return true;
}
