#include "profile/raw/flips.h"

#include "profile/raw/order.h"

enum { STREAM_DESTROYED = 0xffff };

struct stream {
    uint32_t last_task;
    uint16_t batch;
};

void flips_add(struct arena *arena, struct flips *flips, struct stamped_task flip, uint16_t number)
{
    if (number == STREAM_DESTROYED || key_task(flip.key) == STREAM_DESTROYED)
        flip.key = task_key_of(key_stream(flip.key), NO_CONTEXT, 0);
    ARENA_PUSH(arena, flips->items, flips->count, flip);
}

static uint64_t stream_key(const struct stamped_task *task)
{
    return (uint64_t)task->device << 16 | key_stream(task->key);
}

void flips_apply(struct arena *arena, struct flips *flips, void *tasks, size_t count, size_t task_size)
{
    if (!flips->count)
        return;
    struct arena *scratch = arena_temporary(arena);
    sort_by_time(scratch, flips->items, flips->count, sizeof *flips->items);
    struct keymap index = {scratch};
    struct stream *streams = ARENA_ARRAY(scratch, struct stream, flips->count);
    uint32_t *before = ARENA_ARRAY(scratch, uint32_t, count); /* the previous task of the same stream and batch */
    for (size_t i = 0; i < flips->count; i++) {
        *keymap_at(&index, stream_key(&flips->items[i])) = (uint32_t)i;
        streams[i] = (struct stream){NO_ROW, 0};
    }
    const struct stamped_task *flip = flips->items, *end = flip + flips->count;
    for (size_t i = 0; i <= count; i++) {
        struct stamped_task *task = i < count ? (void *)((char *)tasks + i * task_size) : NULL;
        for (; flip < end && (!task || flip->time < task->time); flip++) {
            struct stream *stream = &streams[keymap_get(&index, stream_key(flip))];
            stream->batch++;
            /* The ids may have wrapped a few tasks before the flip was queued. */
            for (uint32_t at = stream->last_task; at != NO_ROW && key_task(flip->key); at = before[at]) {
                struct stamped_task *early = (void *)((char *)tasks + at * task_size);
                if (key_task(early->key) > key_task(flip->key))
                    break;
                early->key = key_with_batch(early->key, stream->batch);
            }
            stream->last_task = NO_ROW;
        }
        uint32_t number = task ? keymap_get(&index, stream_key(task)) : NO_ROW;
        if (number == NO_ROW)
            continue;
        task->key = key_with_batch(task->key, streams[number].batch);
        before[i] = streams[number].last_task;
        streams[number].last_task = (uint32_t)i;
    }
    arena_destroy(scratch);
}
