#include "recipes/inference/observe.h"

#include "base/file.h"
#include "base/select.h"
#include "profile/protobuf/source.h"
#include "recipes/diagnosis/thresholds.h"
#include "recipes/inference/stated.h"
#include "recipes/inference/strays.h"
#include "recipes/spans.h"

static double limit(const struct mapper *mapper, const char *name)
{
    return threshold_value(table_list_find(mapper->inputs, "thresholds"), name);
}

/* A server with no requests is not short of anything, so long stretches in which nothing ran are left out. */
static struct intervals without_pauses(struct mapper *mapper, const struct observed *observed)
{
    struct arena *arena = mapper->arena;
    struct intervals whole = {arena_copy(arena, &observed->work->span, 1, sizeof(struct interval)), 1};
    struct intervals quiet =
        intervals_subtract(arena, intervals_subtract(arena, whole, observed->busy), observed->host->active);
    double least_ns = limit(mapper, "bottleneck.pause_ns");
    size_t count = 0;
    for (size_t i = 0; i < quiet.count; i++)
        if ((double)(quiet.items[i].end_ns - quiet.items[i].start_ns) > least_ns)
            quiet.items[count++] = quiet.items[i];
    quiet.count = count;
    if (count)
        map_note(mapper, "the window leaves out pauses of over %s in which nothing was recorded (no requests?)",
                 duration_format(arena, least_ns));
    return intervals_subtract(arena, whole, quiet);
}

static void emit_steps(struct mapper *mapper, const struct observed *observed)
{
    struct arena *arena = mapper->arena;
    const struct steps *steps = observed->steps;
    const struct text *names[PHASES] = {NULL, text_of(arena, phase_name(PHASE_PREFILL)),
                                        text_of(arena, phase_name(PHASE_DECODE))};
    struct table *table = table_new(arena, "steps", "Rank, Number, Phase:text, Start(ns), WindowNs, BusyNs");
    for (size_t step = 0; step < steps->count; step++) {
        struct interval own = {steps->bounds_ns[step], steps->bounds_ns[step + 1]};
        TABLE_APPEND(table, INT(mapper->rank), INT(step + 1), TEXT(names[steps->phases[step]]), INT(own.start_ns),
                     INT(intervals_length_within(observed->window, own)),
                     INT(intervals_length_within(observed->busy, own)));
    }
    map_emit(mapper, "steps", table);
}

static void emit_usage(struct mapper *mapper, const struct steps *steps, const struct usage usages[PHASES])
{
    struct table *table = usage_table(mapper->arena);
    for (enum phase scope = 0; scope < PHASES; scope++)
        if (scope == PHASE_ANY || usages[scope].of[M_Steps] > 0)
            usage_append(table, mapper->rank, scope, steps, &usages[scope]);
    map_emit(mapper, "usage", table);
}

static struct phase_hints hints_of(const struct mapper *mapper)
{
    const char *given = settings_text(mapper->flags, "phase");
    const char *folder = path_below(mapper->location->path, mapper->job->root);
    return (struct phase_hints){phase_of_label(given ? given : ""), phase_of_label(folder ? folder : ""),
                                limit(mapper, "bottleneck.phase_ratio")};
}

static bool observe_events(struct mapper *mapper, const struct device_work *work, const struct stated *stated)
{
    struct arena *arena = mapper->arena;
    struct host_work host;
    const struct table *marked = timed_steps(mapper);
    if (!marked || !timed_add_launches(mapper, work->events) || !pipe_ratios_add(mapper, work->events) ||
        !host_work_read(mapper, work->span, &host))
        return false;
    struct steps steps = steps_find(arena, work, &host, strays_drop(mapper, marked, work->span, STEP_TIMES.table));
    struct observed observed = {work,
                                &host,
                                &steps,
                                spans_covered(arena, work->events),
                                .least_gap_ns = limit(mapper, "bottleneck.gap_ns"),
                                .tiny_kernel_ns = limit(mapper, "bottleneck.tiny_kernel_ns"),
                                .peak_tflops = settings_given(mapper->flags, "peak_tflops")
                                                   ? settings_real(mapper->flags, "peak_tflops")
                                                   : NULL_REAL};
    struct phase_hints hints = hints_of(mapper);
    hints.window = observed.window = without_pauses(mapper, &observed);
    steps_add_phases(arena, &steps, work, &host, hints);

    struct usage usages[PHASES] = {usage_unknown(), usage_unknown(), usage_unknown()};
    usage_measure_time(arena, &observed, usages);
    usage_measure_events(arena, &observed, usages);
    if (usages->of[M_GraphKernels] > 0 || usages->of[M_GraphGapNs] > 0)
        map_note(mapper, "graph mode: kernels have no launch of their own, and some may be missing, so gaps inside a "
                         "replay are counted apart (GraphGapNs), and not as idle time");
    stated_cross_check(mapper, stated, &observed, usages, limit(mapper, "bottleneck.cross_check"));
    emit_usage(mapper, &steps, usages);
    emit_steps(mapper, &observed);
    struct table *operators = usage_top_operators(arena, &observed);
    table_add_constant(operators, "Rank", INT(mapper->rank));
    map_emit(mapper, "operators", table_select(arena, operators, "Rank, Scope, OpType, Class, Count, TotalNs"));
    return true;
}

static bool observe_summaries(struct mapper *mapper, const struct stated *stated)
{
    struct usage usages[PHASES] = {usage_unknown(), usage_unknown(), usage_unknown()};
    if (!stated_usage(mapper, stated, usages))
        return map_lacks(mapper,
                         "it has no kernels, collectives or copies. They are recorded with %s, in the "
                         "database, trace_view.json or kernel_details.csv",
                         table_recorded_by("TASK"));
    struct phase_hints hints = hints_of(mapper);
    enum phase phase = hints.given ? hints.given : hints.of_folder;
    struct steps steps = {.basis = "profiler",
                          .phase_basis = hints.given ? "flag"
                                         : phase     ? "folder"
                                                     : "none",
                          .confidence = hints.given ? "high"
                                        : phase     ? "medium"
                                                    : NULL};
    usages[phase] = usages[PHASE_ANY];
    emit_usage(mapper, &steps, usages);
    return true;
}

static bool observe(struct mapper *mapper)
{
    struct device_work work;
    struct stated stated;
    if (!device_work_read(mapper, &work) || !stated_read(mapper, &stated))
        return false;
    return work.span.end_ns > work.span.start_ns ? observe_events(mapper, &work, &stated)
                                                 : observe_summaries(mapper, &stated);
}

bool rank_observe(struct mapper *mapper)
{
    /* The other modes of the run share the rank, and have no field map, so this one opens its own. */
    struct rank *shared = mapper->profile;
    bool ok = protobuf_rank_open(mapper->reading, mapper->location, settings_text(mapper->flags, "field_map"),
                                 &mapper->profile, mapper->error) &&
              observe(mapper);
    mapper->profile = shared;
    return ok;
}
