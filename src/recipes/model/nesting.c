#include "recipes/model/nesting.h"

#include "base/buffer.h"
#include "base/sort.h"
#include "recipes/spans.h"

/* Ranges that were never ended all lie in one another, and their paths would fill the memory. */
enum { DEEPEST = 64 };

struct walk {
    const int64_t *starts_ns, *ends_ns;
    const struct text **names, **parents;
    int64_t *is_backward;
    struct text_pool *pool;
    struct buffer path; /* "/A/B", for the open modules */
    struct open_module {
        uint32_t row;
        size_t outer_path_size;
    } open[DEEPEST];
    size_t depth;
};

/* Closes the modules that do not hold this span. As for the peer, one that it only overlaps is closed for good. */
static uint32_t innermost(struct walk *walk, int64_t end_ns)
{
    while (walk->depth && walk->ends_ns[walk->open[walk->depth - 1].row] < end_ns)
        walk->path.size = walk->open[--walk->depth].outer_path_size;
    return walk->depth ? walk->open[walk->depth - 1].row : NO_ROW;
}

static void open_module(struct walk *walk, uint32_t row)
{
    uint32_t outer = innermost(walk, walk->ends_ns[row]);
    const char *from = buffer_string(&walk->path), *to = from + walk->path.size;
    while (from < to && *from == '/')
        from++;
    while (from < to && to[-1] == '/')
        to--;
    walk->parents[row] = text_intern(walk->pool, from, (size_t)(to - from));
    if (!walk->names[row])
        walk->names[row] = text_intern(walk->pool, "", 0);
    walk->is_backward[row] |= outer != NO_ROW && walk->is_backward[outer];
    if (walk->depth == DEEPEST)
        return;
    walk->open[walk->depth++] = (struct open_module){row, walk->path.size};
    buffer_append(&walk->path, "/", 1);
    buffer_append(&walk->path, walk->names[row]->chars, walk->names[row]->size);
}

struct nesting nest_operators(struct arena *arena, const struct table *modules, const struct table *operators)
{
    struct table *sorted = table_sort(arena, modules, "startNs, -endNs");
    struct nesting nesting = {sorted, ARENA_ARRAY(arena, uint32_t, operators->row_count)};
    const struct text **parents = table_add_texts(sorted, "parent");
    struct walk walk = {table_ints(sorted, "startNs"),
                        table_ints(sorted, "endNs"),
                        table_texts(sorted, "name"),
                        parents,
                        table_ints(sorted, "isBackward"),
                        text_pool_create(arena),
                        {.arena = arena}};
    const uint32_t *order =
        spans_order(arena, table_select(arena, operators, "startNs=opStartNs, endNs=opEndNs"), NULL);
    const int64_t *starts_ns = table_ints(operators, "opStartNs"), *ends_ns = table_ints(operators, "opEndNs");
    uint32_t next = 0;
    for (size_t i = 0; i < operators->row_count; i++) {
        int64_t start_ns = starts_ns[order[i]], end_ns = ends_ns[order[i]];
        while (next < sorted->row_count &&
               (walk.starts_ns[next] < start_ns || (walk.starts_ns[next] == start_ns && walk.ends_ns[next] >= end_ns)))
            open_module(&walk, next++);
        uint32_t module = innermost(&walk, end_ns);
        bool is_named = module != NO_ROW && (walk.names[module]->size || parents[module]->size);
        nesting.of_operator[order[i]] = is_named ? module : NO_ROW;
    }
    while (next < sorted->row_count)
        open_module(&walk, next++);
    return nesting;
}
