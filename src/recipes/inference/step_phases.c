/* Each step's phase, from the best witness that the profile has. */
#include "base/bisect.h"
#include "base/group.h"
#include "base/sort.h"
#include "recipes/inference/steps.h"

/* A step that has both, as with chunked prefill, takes its time from the prompt. */
static void witness(struct steps *steps, size_t step, enum phase phase)
{
    if (phase != PHASE_ANY && steps->phases[step] != PHASE_PREFILL)
        steps->phases[step] = phase;
}

static bool settle(struct steps *steps, const char *basis, bool is_certain)
{
    size_t known = 0;
    for (size_t step = 0; step < steps->count; step++)
        known += steps->phases[step] != PHASE_ANY;
    steps->phase_basis = known ? basis : "none";
    steps->confidence = !known                                         ? NULL
                        : 2 * known < steps->count                     ? "low"
                        : is_certain && 10 * known >= 9 * steps->count ? "high"
                                                                       : "medium";
    return known;
}

static bool from_label(struct steps *steps, enum phase phase, const char *basis, bool is_certain)
{
    for (size_t step = 0; step < steps->count; step++)
        witness(steps, step, phase);
    return settle(steps, basis, is_certain);
}

/* A marker speaks for the work that was launched in it; one with no length, for what follows it. */
static bool from_markers(struct arena *arena, struct steps *steps, const struct table *events,
                         const struct table *markers)
{
    const int64_t *starts = table_ints(markers, "startNs"), *ends = table_ints(markers, "endNs");
    const int64_t *phases = table_ints(markers, "phase"), *graphs = table_ints(events, "graph");
    const int64_t *launches = table_ints(events, "launchNs"), *event_starts = table_ints(events, "startNs");
    size_t *widest = ARENA_ARRAY(arena, size_t, markers->row_count); /* of the markers so far, the last to end */
    for (size_t row = 0; row < markers->row_count; row++)
        widest[row] = row && ends[widest[row - 1]] > ends[row] ? widest[row - 1] : row;
    for (size_t row = 0; markers->row_count && row < events->row_count; row++) {
        int64_t launch_ns = graphs[row] == NULL_INT ? launches[row] : event_starts[row];
        size_t begun = ints_count_at_most(starts, markers->row_count, launch_ns);
        size_t marker = begun ? widest[begun - 1] : 0;
        if (begun && (launch_ns < ends[marker] || starts[marker] == ends[marker]))
            witness(steps, steps_index(steps, event_starts[row]), (enum phase)phases[marker]);
    }
    return settle(steps, "markers", true);
}

static bool from_kernels(struct arena *arena, struct steps *steps, const struct table *events)
{
    struct groups same = groups_find(arena, events, "kind");
    const struct text **kinds = table_texts(events, "kind");
    const int64_t *starts = table_ints(events, "startNs");
    enum phase *phases = ARENA_ARRAY(arena, enum phase, same.count);
    for (size_t group = 0; group < same.count; group++)
        phases[group] = phase_of_kernel(text_chars(kinds[same.first_row[group]]));
    for (size_t row = 0; row < events->row_count; row++)
        if (phases[same.of_row[row]] != PHASE_ANY)
            witness(steps, steps_index(steps, starts[row]), phases[same.of_row[row]]);
    return settle(steps, "kernels", true);
}

/* The split of the log lengths that leaves the least variance within the two clusters. */
static void from_lengths(struct arena *arena, struct steps *steps, struct phase_hints hints)
{
    enum { FEWEST_STEPS = 4 };
    const double clear_split = 0.9; /* of the variance; an even spread of lengths gives 0.75 */
    size_t count = steps->count, best = 0;
    int64_t *lengths = ARENA_ARRAY(arena, int64_t, count);
    for (size_t step = 0; step < count; step++)
        lengths[step] = 1 + intervals_length_within(
                                hints.window, (struct interval){steps->bounds_ns[step], steps->bounds_ns[step + 1]});
    int64_t *sorted = arena_copy(arena, lengths, count, sizeof *lengths);
    sort_ints(arena, sorted, count);
    double total = 0, spread = 0, below = 0, most_explained = 0, ratio = 1;
    for (size_t i = 0; i < count; i++)
        total += log((double)sorted[i]);
    for (size_t i = 0; i < count; i++)
        spread += pow(log((double)sorted[i]) - total / (double)count, 2);
    /* The first and last steps may be cut short, so one or two short steps are no cluster. */
    for (size_t short_count = 1; count >= FEWEST_STEPS && short_count < count; short_count++) {
        below += log((double)sorted[short_count - 1]);
        double shorts = (double)short_count, longs = (double)(count - short_count);
        double distance = (total - below) / longs - below / shorts;
        double explained = shorts * longs / (double)count * distance * distance;
        if (short_count > 2 && explained > most_explained)
            most_explained = explained, best = short_count, ratio = exp(distance);
    }
    for (size_t step = 0; best && ratio > hints.least_ratio && step < count; step++)
        steps->phases[step] = lengths[step] >= sorted[best] ? PHASE_PREFILL : PHASE_DECODE;
    if (settle(steps, "step_lengths", false) && most_explained < clear_split * spread)
        steps->confidence = "low";
}

void steps_add_phases(struct arena *arena, struct steps *steps, const struct device_work *work,
                      const struct host_work *host, struct phase_hints hints)
{
    if (!from_label(steps, hints.given, "flag", true) && !from_markers(arena, steps, work->events, host->markers) &&
        !from_kernels(arena, steps, work->events) && !from_label(steps, hints.of_folder, "folder", false))
        from_lengths(arena, steps, hints);
}
