#include "recipes/timeline/stacks.h"

#include "base/buffer.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/spans.h"
#include "recipes/time/dispatch.h"

enum { MOST_FRAMES = 64 };

static const struct need FRAMES = {"PYTORCH_CALLCHAINS", "chain=id, frame=stack:text, depth=stackDepth",
                                   .optional = true};

/* chain, stack. Each operator has a chain of its own, but few are distinct. */
static struct table *join_frames(struct arena *arena, const struct table *frames)
{
    frames = table_sort(arena, table_drop_nulls(arena, frames, "chain, frame"), "chain, depth");
    const int64_t *chains = table_ints(frames, "chain");
    const struct text **lines = table_texts(frames, "frame");
    struct table *stacks = table_new(arena, "stacks", "chain, stack:text");
    struct text_pool *pool = text_pool_create(arena);
    struct buffer stack = {.arena = arena};
    for (size_t first = 0, end; first < frames->row_count; first = end) {
        stack.size = 0;
        for (end = first; end < frames->row_count && chains[end] == chains[first]; end++) {
            if (end - first >= MOST_FRAMES)
                continue;
            buffer_puts(&stack, end > first ? "\n" : "");
            buffer_puts(&stack, lines[end]->chars);
        }
        TABLE_APPEND(stacks, INT(chains[first]), TEXT(text_intern(pool, buffer_string(&stack), stack.size)));
    }
    return stacks;
}

/* The profiler gives aten::mm a stack, but the launch belongs to the aclnnMm inside it. The stack of a range
 * such as a step says only where the range began. */
static void inherit(struct arena *arena, const struct table *operators)
{
    const uint32_t *order = spans_order(arena, operators, "lane");
    const uint32_t *parents = spans_parents(arena, operators, "lane", order);
    const struct text **stacks = table_texts(operators, "stack"), **names = table_texts(operators, "name");
    const struct text **passed_on = ARENA_ARRAY(arena, const struct text *, operators->row_count);
    for (size_t i = 0; i < operators->row_count; i++) {
        uint32_t row = order[i];
        const struct text *outer = parents[row] == NO_ROW ? NULL : passed_on[parents[row]];
        passed_on[row] = stacks[row] && text_contains(names[row], "::") ? stacks[row] : outer;
        stacks[row] = stacks[row] ? stacks[row] : outer;
    }
}

struct table *stacks_add(struct mapper *mapper, struct table *operators)
{
    struct arena *arena = mapper->arena;
    const struct text **stacks = table_add_texts(operators, "stack");
    const struct table *frames = map_read(mapper, &FRAMES);
    if (!frames || !frames->row_count)
        return frames ? table_new(arena, "launches", "connectionId, stack:text") : NULL;
    const struct table *links = map_read(mapper, &DISPATCH_LINKS), *chains = join_frames(arena, frames);
    if (!links)
        return NULL;
    const uint32_t *found = table_lookup(arena, operators, chains, "chain");
    const struct text **joined = table_texts(chains, "stack");
    for (size_t row = 0; row < operators->row_count; row++)
        stacks[row] = found[row] == NO_ROW ? NULL : joined[found[row]];
    inherit(arena, operators);
    const struct table *known = table_drop_nulls(arena, table_select(arena, operators, "link, stack"), "stack");
    return table_join(arena, known, links, "link", JOIN_INNER);
}
