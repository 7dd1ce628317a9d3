#include "recipes/model/backward.h"

#include <strings.h>

#include "base/group.h"
#include "base/join.h"
#include "base/sort.h"
#include "recipes/model/launches.h"
#include "recipes/model/nesting.h"

/* For each connection that several calls share, the first (`link`) and the last (`backward`). */
static struct table *find_flows(struct arena *arena, const struct table *links)
{
    const uint32_t *firsts = table_lookup(arena, links, links, "connectionId");
    const int64_t *ids = table_ints(links, "link");
    uint32_t *flow_of = ARENA_ZEROS(arena, uint32_t, links->row_count); /* by first row, counted from 1 */
    struct table *flows = table_with_rows(arena, "flows", links->row_count / 2);
    int64_t *least = table_add_ints(flows, "link"), *greatest = table_add_ints(flows, "backward");
    uint32_t count = 0;
    for (uint32_t row = 0; row < links->row_count; row++) {
        uint32_t first = firsts[row];
        if (first >= row)
            continue;
        if (!flow_of[first]) {
            least[count] = greatest[count] = ids[first];
            flow_of[first] = ++count;
        }
        size_t flow = flow_of[first] - 1;
        least[flow] = MIN_OF(least[flow], ids[row]);
        greatest[flow] = MAX_OF(greatest[flow], ids[row]);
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
