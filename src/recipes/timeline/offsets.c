#include "recipes/timeline/offsets.h"

#include "base/interrupt.h"
#include "recipes/diagnosis/cluster/window.h"
#include "recipes/timeline/steps.h"

void offsets_map(struct mapper *mapper, struct rank_set steps)
{
    struct mapper aside = mapper_for_step(mapper, EVERY_STEP);
    if (steps.count) {
        const struct table *present = timeline_steps(&aside, steps);
        if (!present)
            return;
        aside = mapper_for_step(mapper, table_ints(present, "step")[0]);
    }
    if (!survey_chain(&aside, &(struct activity){0}, &(struct transfers){0}))
        return;
    for (size_t i = 0; i < aside.emitted_count; i++)
        map_emit(mapper, aside.emitted[i].table->name, aside.emitted[i].table);
}

/* Of the ranks that took part in some communication. NULL if none did. */
static struct cluster *gather(const struct reducer *reducer)
{
    struct reducer able = {.arena = reducer->arena, .capture = reducer->capture, .store = reducer->store};
    for (size_t i = 0; i < reducer->partial_count; i++) {
        const struct packed_table *chain = partial_table(reducer->partials[i], "chain");
        if (!chain || !chain->row_count)
            continue;
        ARENA_PUSH(able.arena, able.ranks.items, able.ranks.count, reducer->ranks.items[i]);
        ARENA_PUSH(able.arena, able.partials, able.partial_count, reducer->partials[i]);
    }
    return able.partial_count ? cluster_gather(&able, NULL) : NULL;
}

static bool knows_all(const struct cluster *cluster)
{
    bool knows = true;
    for (size_t i = 0; i < cluster->member_count; i++)
        knows &= !isnan(cluster->members[i].clock_offset_ns);
    return knows;
}

size_t offsets_reduce(const struct reducer *reducer, struct rank_set ranks, int64_t *offsets_ns)
{
    struct cluster *cluster = gather(reducer);
    if (!cluster)
        return 0;
    struct arena *scratch = arena_temporary(reducer->arena);
    struct window window;
    struct window_cursor cursor = {0};
    while (!knows_all(cluster) && !interrupt_pending() && window_next(cluster, &cursor, scratch, &window))
        arena_reset(scratch);
    arena_destroy(scratch);
    const struct member *first = NULL;
    size_t unknown = 0;
    for (size_t i = 0; i < ranks.count; i++) {
        size_t index = cluster_member_of(cluster, ranks.items[i]);
        if (index == cluster->member_count)
            continue;
        first = first ? first : &cluster->members[index];
        double offset = cluster->members[index].clock_offset_ns - first->clock_offset_ns;
        if (offsets_ns[i] == NULL_INT && fabs(offset) < 0x1p62)
            offsets_ns[i] = llround(offset);
        unknown += offsets_ns[i] == NULL_INT;
    }
    return unknown;
}
