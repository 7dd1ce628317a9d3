#include "recipes/diagnosis/cluster/clocks.h"

#include "recipes/diagnosis/cluster/median.h"

enum { SAMPLES = 15 };

/* For each slot, the median of how much later its collectives end than on the group's first member. */
static double *lags_in_groups(const struct cluster *cluster, const struct window *window)
{
    struct arena *arena = window->arena;
    int64_t *first_ends = table_add_ints(table_with_rows(arena, "ends", window->meeting_count), "end");
    double *samples = ARENA_ARRAY(arena, double, cluster->slot_count *SAMPLES);
    size_t *counts = ARENA_ZEROS(arena, size_t, cluster->slot_count);
    for (size_t row = 0; row < window->row_count; row++) {
        size_t slot = (size_t)window->slot[row];
        int64_t end = window->start[row] + window->duration[row], *first_end = &first_ends[window->meeting[row]];
        if (chain_is_point_to_point(window->kind[row]))
            continue;
        if (cluster->groups[cluster->slots[slot].group].slots[0] == slot)
            *first_end = end;
        if (*first_end != NULL_INT && counts[slot] < SAMPLES)
            samples[slot * SAMPLES + counts[slot]++] = (double)(end - *first_end);
    }
    double *lags = ARENA_ARRAY(arena, double, cluster->slot_count);
    for (size_t slot = 0; slot < cluster->slot_count; slot++)
        lags[slot] = lower_median(samples + slot * SAMPLES, counts[slot]);
    return lags;
}

/* Breadth first, so that each offset is a sum of few estimates. Returns how many members it reached. */
static size_t spread_from(const struct cluster *cluster, const double *lags, bool *is_spread, size_t *queue,
                          double *offsets)
{
    size_t count = 1;
    for (size_t next = 0; next < count; next++) {
        const struct member *member = &cluster->members[queue[next]];
        for (size_t slot = member->first_slot; slot < member->first_slot + member->slot_count; slot++) {
            const struct group *group = &cluster->groups[cluster->slots[slot].group];
            if (isnan(lags[slot]) || is_spread[cluster->slots[slot].group])
                continue;
            is_spread[cluster->slots[slot].group] = true;
            for (size_t i = 0; i < group->slot_count; i++) {
                size_t other = cluster->slots[group->slots[i]].member;
                if (isnan(offsets[other]) && !isnan(lags[group->slots[i]])) {
                    offsets[other] = offsets[queue[next]] - lags[slot] + lags[group->slots[i]];
                    queue[count++] = other;
                }
            }
        }
    }
    return count;
}

double *clocks_estimate(struct cluster *cluster, const struct window *window)
{
    struct arena *arena = window->arena;
    const double *lags = lags_in_groups(cluster, window);
    double *offsets = table_add_reals(table_with_rows(arena, "offsets", cluster->member_count), "offset");
    bool *is_spread = ARENA_ZEROS(arena, bool, cluster->group_count);
    size_t *queue = ARENA_ARRAY(arena, size_t, cluster->member_count);
    for (size_t root = 0; root < cluster->member_count; root++) {
        if (!isnan(offsets[root]))
            continue;
        /* Ranks that share no collective with the first keep their earlier offset, or else are taken at their word. */
        const struct member *member = &cluster->members[root];
        offsets[root] = (double)(cluster->members[0].origin_ns - member->origin_ns) +
                        (isnan(member->clock_offset_ns) ? 0 : member->clock_offset_ns);
        queue[0] = root;
        size_t count = spread_from(cluster, lags, is_spread, queue, offsets);
        for (size_t i = 0; !root && i < count; i++) {
            struct member *reached = &cluster->members[queue[i]];
            if (isnan(reached->clock_offset_ns))
                reached->clock_offset_ns = offsets[queue[i]] + (double)(reached->origin_ns - member->origin_ns);
        }
    }
    return offsets;
}
