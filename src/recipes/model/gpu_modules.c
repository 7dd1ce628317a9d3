#include "recipes/model/gpu_modules.h"

#include "base/aggregate.h"
#include "base/buffer.h"
#include "base/select.h"
#include "base/sort.h"

/* Ranges that were never ended all lie in one another, and their paths would fill the memory. */
enum { DEEPEST = 64 };

enum event_kind { PUSH, POP, LAUNCH };

/* What holds inside a range. */
struct scope {
    const struct text *parent, *module, *path, *op;
    size_t depth;
};

static bool holds_any(const char *name, const char *words)
{
    for (size_t size; *words; words += size + (words[size] == ',')) {
        words += strspn(words, " ");
        size = strcspn(words, ",");
        if (size && memmem(name, strlen(name), words, size))
            return true;
    }
    return false;
}

static struct scope enter(struct scope outer, const struct text *name, const char *words, struct text_pool *pool,
                          struct buffer *path)
{
    struct scope scope = outer;
    if (strstr(name->chars, "::") && name->chars[0] != ',')
        scope.op = text_intern(pool, name->chars, strcspn(name->chars, ","));
    if (outer.depth < DEEPEST && holds_any(name->chars, words)) {
        path->size = 0;
        buffer_printf(path, "%s/%s", outer.path->chars, name->chars);
        scope = (struct scope){outer.path, name, text_intern(pool, path->bytes, path->size), scope.op, outer.depth + 1};
    }
    return scope;
}

/* thread, timeNs, kind, and the row in the ranges or the kernels. At equal times they keep the order of the kinds. */
static struct table *list_events(struct arena *arena, const struct table *ranges, const struct table *kernels)
{
    struct table *parts[] = {[PUSH] = table_select(arena, ranges, "thread, timeNs=startNs"),
                             [POP] = table_select(arena, ranges, "thread, timeNs=endNs"),
                             [LAUNCH] = table_select(arena, kernels, "thread, timeNs=launchNs")};
    for (size_t kind = 0; kind < COUNT_OF(parts); kind++) {
        table_add_constant(parts[kind], "kind", INT(kind));
        int64_t *rows = table_add_ints(parts[kind], "row");
        for (size_t row = 0; row < parts[kind]->row_count; row++)
            rows[row] = (int64_t)row;
    }
    const struct table *events = table_concat(arena, (const struct table *const *)parts, COUNT_OF(parts));
    return table_sort(arena, table_drop_nulls(arena, events, "timeNs"), "thread, timeNs");
}

struct table *gpu_module_stats(struct arena *arena, const struct nsight *profile, const char *words)
{
    const struct table *ranges = table_sort(arena, table_drop_nulls(arena, profile->ranges, "startNs"), "startNs");
    struct table *kernels = table_drop_nulls(arena, profile->kernels, "kernel, device");
    const struct table *events = list_events(arena, ranges, kernels);
    const int64_t *threads = table_ints(events, "thread"), *kinds = table_ints(events, "kind"),
                  *rows = table_ints(events, "row");
    const struct text **names = table_texts(ranges, "name"), **parents = table_add_texts(kernels, "parent"),
                      **modules = table_add_texts(kernels, "module"), **ops = table_add_texts(kernels, "op");
    struct text_pool *pool = text_pool_create(arena);
    struct buffer path = {.arena = arena};
    struct scope *scopes = ARENA_ARRAY(arena, struct scope, ranges->row_count + 1), *scope = scopes;
    *scope = (struct scope){.path = text_of(arena, ""), .op = text_of(arena, "None")};
    for (size_t i = 0; i < events->row_count; i++) {
        if (i && threads[i] != threads[i - 1])
            scope = scopes;
        if (kinds[i] == PUSH) {
            scope[1] = enter(*scope, names[rows[i]], words, pool, &path);
            scope++;
        } else if (kinds[i] == POP) {
            scope -= scope > scopes;
        } else {
            parents[rows[i]] = scope->parent;
            modules[rows[i]] = scope->module;
            ops[rows[i]] = scope->op;
        }
    }
    const struct table *stats =
        table_aggregate(arena, kernels, "device, parent, module, op, kernel",
                        "totalNs=sum(durationNs), meanNs=mean(durationNs), count=size(durationNs)");
    return table_select(arena, table_sort(arena, stats, "device, parent, module, op, -totalNs, kernel"),
                        "device, parent, module, op, kernels=kernel, totalNs:real, meanNs, count");
}
