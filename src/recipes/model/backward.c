#include "recipes/model/backward.h"

#include <strings.h>

#include "base/group.h"
#include "base/join.h"
#include "base/sort.h"
#include "recipes/model/launches.h"
#include "recipes/model/nesting.h"

/* For each connection that several calls share, the first (`link`) and the last (`backward`). The ids are too sparse
 * for an array and too many for a hash table to stay in the cache, so they are sorted. */
static struct table *find_flows(struct arena *arena, const struct table *links)
{
    const uint32_t *order = table_order(arena, links, "connectionId");
    const int64_t *ids = table_ints(links, "link"), *connections = table_ints(links, "connectionId");
    struct table *flows = table_with_rows(arena, "flows", links->row_count / 2);
    int64_t *least = table_add_ints(flows, "link"), *greatest = table_add_ints(flows, "backward");
    size_t count = 0;
    for (size_t first = 0, end; first < links->row_count && connections[order[first]] != NULL_INT; first = end) {
        struct int_range range = {ids[order[first]], ids[order[first]]};
        for (end = first + 1; end < links->row_count && connections[order[end]] == connections[order[first]]; end++)
            range = (struct int_range){MIN_OF(range.least, ids[order[end]]), MAX_OF(range.greatest, ids[order[end]])};
        if (end > first + 1) {
            least[count] = range.least;
            greatest[count++] = range.greatest;
        }
    }
    return table_slice(arena, flows, 0, count);
}

/* The two ends of the task queue share a connection too. */
static bool is_operator(const struct text *name, const char *unused)
{
    (void)unused;
    return name && strncasecmp(name->chars, "Enqueue", strlen("Enqueue")) != 0 &&
           strncasecmp(name->chars, "Dequeue", strlen("Dequeue")) != 0;
}

/* opStartNs and opEndNs of each forward operator, with startNs and endNs of its backward one, in that one's order. */
static struct table *read_pairs(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    const struct table *calls = map_read(mapper, &FRAMEWORK_CALLS);
    const struct table *flows = find_flows(arena, map_read(mapper, &FRAMEWORK_LINKS));
    flows = table_where(arena, table_join(arena, flows, calls, "link", JOIN_INNER), "op", is_operator, NULL);
    flows = table_join(arena, flows, table_select(arena, calls, "backward=link, startNs=opStartNs, endNs=opEndNs"),
                       "backward", JOIN_INNER);
    flows =
        table_drop_nulls(arena, table_select(arena, flows, "opStartNs, opEndNs, startNs, endNs"), "opStartNs, opEndNs");
    flows = table_between(arena, table_between(arena, flows, "startNs", 0, INT64_MAX), "endNs", 0, INT64_MAX - 1);
    return table_sort(arena, flows, "startNs");
}

struct table *add_backward_modules(struct mapper *mapper, const struct table *modules)
{
    struct arena *arena = mapper->arena;
    const struct table *pairs = read_pairs(mapper);
    struct nesting nesting = nest_operators(arena, modules, pairs);
    const struct text **names = table_texts(nesting.modules, "name"),
                      **parents = table_texts(nesting.modules, "parent");
    const int64_t *starts_ns = table_ints(pairs, "startNs"), *ends_ns = table_ints(pairs, "endNs");
    struct table *outer = table_new(arena, "outer", "name:text, startNs, endNs, isBackward");
    struct table *inner = table_new(arena, "inner", "name:text, startNs, endNs, isBackward");
    for (size_t row = 0, end; row < pairs->row_count; row = end) {
        uint32_t module = nesting.of_operator[row];
        end = row + 1;
        if (module == NO_ROW)
            continue;
        int64_t end_ns = ends_ns[row];
        for (; end < pairs->row_count && (nesting.of_operator[end] == module || nesting.of_operator[end] == NO_ROW);
             end++)
            if (nesting.of_operator[end] == module)
                end_ns = MAX_OF(end_ns, ends_ns[end]);
        /* One range, a little wider, stands for all the modules around it. */
        if (parents[module]->size)
            TABLE_APPEND(outer, TEXT(parents[module]), INT(starts_ns[row] - 1), INT(end_ns + 1), INT(1));
        TABLE_APPEND(inner, TEXT(names[module]), INT(starts_ns[row]), INT(end_ns), INT(1));
    }
    return table_concat(arena, (const struct table *[]){modules, outer, inner}, 3);
}
