#include "profile/raw/nesting.h"

struct nesting nesting_begin(struct arena *arena, const struct raw_capture *capture)
{
    return (struct nesting){capture, {arena}};
}

static struct open_calls *calls_of(struct nesting *nesting, uint32_t thread)
{
    uint32_t *number = keymap_at(&nesting->index, thread);
    if (*number == NO_ROW) {
        *number = (uint32_t)nesting->thread_count;
        ARENA_PUSH(nesting->index.arena, nesting->threads, nesting->thread_count,
                   (struct open_calls){.number = *number});
    }
    return &nesting->threads[*number];
}

static void close_before(const struct raw_capture *capture, struct open_calls *calls, uint64_t time)
{
    while (calls->depth && capture->apis.items[calls->apis[calls->depth - 1]].end < time)
        calls->depth--;
}

/* Only nodes nest within their own level: of other calls that overlap, the first is the one that owns the tasks. */
static void open_call(struct nesting *nesting, uint32_t number)
{
    const struct raw_api *api = &nesting->capture->apis.items[number];
    uint16_t level = label_of_api(nesting->capture, number)->level;
    int flat = level == LEVEL_ACL ? 0 : level == LEVEL_MODEL ? 1 : level == LEVEL_HCCL ? 2 : -1;
    if (api->end <= api->begin || (flat < 0 && level != LEVEL_NODE))
        return;
    struct open_calls *calls = calls_of(nesting, api->thread);
    if (flat >= 0 && calls->last_ends[flat] >= api->begin)
        return;
    if (flat >= 0)
        calls->last_ends[flat] = api->end;
    close_before(nesting->capture, calls, api->end);
    if (calls->depth < DEEPEST_CALL)
        calls->apis[calls->depth++] = number;
}

const struct open_calls *nesting_at(struct nesting *nesting, uint32_t thread, uint64_t time)
{
    const struct raw_capture *capture = nesting->capture;
    for (; nesting->next_api < capture->apis.count && capture->apis.items[nesting->next_api].begin < time;
         nesting->next_api++)
        open_call(nesting, (uint32_t)nesting->next_api);
    struct open_calls *calls = calls_of(nesting, thread);
    close_before(capture, calls, time);
    return calls;
}

uint32_t innermost_call(const struct raw_capture *capture, const struct open_calls *calls, enum api_level level)
{
    for (size_t depth = calls->depth; depth--;)
        if (label_of_api(capture, calls->apis[depth])->level == level)
            return calls->apis[depth];
    return NO_ROW;
}

uint32_t outermost_call(const struct raw_capture *capture, const struct open_calls *calls, enum api_level level,
                        bool inward)
{
    uint32_t found = NO_ROW;
    for (size_t depth = 0; depth < calls->depth; depth++) {
        if (label_of_api(capture, calls->apis[depth])->level != level)
            continue;
        if (!inward || found != NO_ROW)
            return calls->apis[depth];
        found = calls->apis[depth];
    }
    return found;
}
