#include "profile/instances.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_PREFILL = 1, NAMES_DECODE = 2 };

static int phase_of(const struct capture *capture)
{
    const char *name = path_name(capture->name);
    int named = (strcasestr(name, "prefill") ? NAMES_PREFILL : 0) | (strcasestr(name, "decode") ? NAMES_DECODE : 0);
    return named == (NAMES_PREFILL | NAMES_DECODE) ? 0 : named;
}

static int compare_instances(const void *first, const void *second)
{
    const struct capture *a = first, *b = second;
    return phase_of(a) != phase_of(b) ? phase_of(a) - phase_of(b) : strverscmp(a->name, b->name);
}

static void append(struct arena *arena, struct capture *joined, const struct capture *instance)
{
    size_t first = joined->rank_count;
    int64_t offset = first ? joined->ranks[first - 1].rank + 1 : 0;
    for (size_t i = 0; i < instance->rank_count; i++) {
        ARENA_PUSH(arena, joined->ranks, joined->rank_count, instance->ranks[i]);
        joined->ranks[first + i].rank = offset + MAX_OF(instance->ranks[i].rank, 0);
    }
    for (size_t i = 0; i < instance->stray_count; i++)
        ARENA_PUSH(arena, joined->strays, joined->stray_count, instance->strays[i]);
    struct rank_set own = capture_ranks(arena, instance), here = capture_ranks(arena, joined);
    ARENA_PUSH(arena, joined->notes, joined->note_count,
               arena_printf(arena, "instance %s: its rank %s is rank %s here", instance->name,
                            rank_set_format(arena, own),
                            rank_set_format(arena, (struct rank_set){here.items + first, own.count})));
    for (size_t i = 0; i < instance->note_count; i++)
        ARENA_PUSH(arena, joined->notes, joined->note_count,
                   arena_printf(arena, "instance %s: %s", instance->name, instance->notes[i]));
    joined->stamp = MAX_OF(joined->stamp, instance->stamp);
}

void captures_join_instances(struct arena *arena, struct captures *captures)
{
    const char *parent = path_parent(arena, captures->items[0].name);
    struct captures instances = {0}, result = {0};
    int phases = 0;
    ARENA_PUSH(arena, result.items, result.count, (struct capture){.name = strcmp(parent, ".") ? parent : ""});
    for (const struct capture *capture = captures->items; capture < captures->items + captures->count; capture++) {
        bool is_instance =
            phase_of(capture) && capture->rank_count && !strcmp(path_parent(arena, capture->name), parent);
        struct captures *list = is_instance ? &instances : &result;
        ARENA_PUSH(arena, list->items, list->count, *capture);
        phases |= is_instance ? phase_of(capture) : 0;
    }
    if (phases != (NAMES_PREFILL | NAMES_DECODE) || !phase_of(&captures->items[0]))
        return;
    qsort(instances.items, instances.count, sizeof *instances.items, compare_instances);
    for (size_t i = 0; i < instances.count; i++)
        append(arena, &result.items[0], &instances.items[i]);
    *captures = result;
}
