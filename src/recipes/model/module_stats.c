#include "recipes/model/module_stats.h"

#include "base/aggregate.h"
#include "base/buffer.h"
#include "base/number.h"
#include "base/ranks.h"
#include "base/sort.h"
#include "recipes/model/backward.h"
#include "recipes/model/launches.h"
#include "recipes/model/nesting.h"

/* Each group's cells, joined, with equal results as one pointer. */
static const struct text **join_interned(struct arena *arena, const struct groups *groups, struct group_rows list,
                                         const struct text **cells, const char *separator)
{
    const struct text **joined = ARENA_ARRAY(arena, const struct text *, groups->count);
    struct text_pool *pool = text_pool_create(arena);
    struct buffer buffer = {.arena = arena};
    for (size_t group = 0; group < groups->count; group++) {
        const uint32_t *rows = list.rows + list.starts[group];
        joined[group] = cells[rows[0]];
        if (groups->sizes[group] == 1)
            continue;
        buffer.size = 0;
        for (size_t i = 0; i < groups->sizes[group]; i++) {
            buffer_puts(&buffer, i ? separator : "");
            buffer_append(&buffer, cells[rows[i]]->chars, cells[rows[i]]->size);
        }
        joined[group] = text_intern(pool, buffer.bytes, buffer.size);
    }
    return joined;
}

/* One row for each call of an operator, which `call` numbers as `calls` does. */
static struct table *list_calls(struct arena *arena, const struct table *launches, const struct groups *calls,
                                struct group_rows kernels)
{
    struct table *table = groups_aggregate(arena, calls, launches, "op, opStartNs, opEndNs", "ns=sum(durationNs)");
    table_add_column(table, "kernels", COLUMN_TEXT,
                     (union cell *)join_interned(arena, calls, kernels, table_texts(launches, "kernel"), ", "));
    int64_t *numbers = table_add_ints(table, "call");
    for (size_t row = 0; row < table->row_count; row++)
        numbers[row] = (int64_t)row;
    return table;
}

/* The calls that lie in a module, module by module, with `instance`, its row in the nesting, and `position` in it. */
static struct table *place_calls(struct arena *arena, struct table *calls, struct nesting nesting)
{
    int64_t *instances = table_add_ints(calls, "instance"), *positions = table_add_ints(calls, "position");
    uint32_t *seen = ARENA_ZEROS(arena, uint32_t, nesting.modules->row_count);
    size_t placed = 0;
    for (size_t row = 0; row < calls->row_count; row++) {
        if (nesting.of_operator[row] != NO_ROW) {
            instances[row] = nesting.of_operator[row];
            positions[row] = seen[instances[row]]++;
            placed++;
        }
    }
    return table_take(arena, table_select(arena, calls, "op, opStartNs, ns, kernels, call, instance, position"),
                      table_order(arena, calls, "instance"), placed);
}

/* Adds `sequence`, which numbers the instances' lists of operators in the order in which they first occur, and `kind`,
 * which numbers the modules' paths. */
static void classify_instances(struct arena *arena, struct table *calls, const struct table *modules)
{
    struct groups instances = groups_find(arena, calls, "instance");
    struct column lists = {
        "lists", COLUMN_TEXT,
        .texts = join_interned(arena, &instances, groups_list_rows(arena, &instances), table_texts(calls, "op"), "/")};
    struct groups sequences = groups_of_columns(arena, &(const struct column *){&lists}, 1, instances.count);
    struct groups kinds = groups_find(arena, modules, "parent, name, isBackward");
    const int64_t *instance = table_ints(calls, "instance");
    int64_t *sequence = table_add_ints(calls, "sequence"), *kind = table_add_ints(calls, "kind");
    for (size_t row = 0; row < calls->row_count; row++) {
        sequence[row] = sequences.of_row[instances.of_row[row]];
        kind[row] = kinds.of_row[instance[row]];
    }
}

static void add_mean_mfu(struct arena *arena, struct table *stats, const struct groups *places, const int64_t *call_of,
                         struct group_rows kernels, const double *mfu)
{
    struct group_rows calls = groups_list_rows(arena, places);
    const struct text **texts = table_add_texts(stats, "mfu");
    for (size_t place = 0; place < places->count; place++) {
        struct buffer text = {.arena = arena};
        for (size_t position = 0, reached = 1; reached; position++) {
            double sum = 0, count = 0;
            reached = 0;
            for (size_t i = calls.starts[place]; i < calls.starts[place + 1]; i++) {
                const uint32_t *bounds = kernels.starts + call_of[calls.rows[i]];
                if (bounds[0] + position >= bounds[1])
                    continue;
                reached++;
                double value = mfu[kernels.rows[bounds[0] + position]];
                sum += value > 0 ? value : 0;
                count += value > 0;
            }
            char number[NUMBER_SIZE];
            if (count && number_format_real(number, round_like_numpy(sum / count * 100, 2)))
                buffer_printf(&text, "%s%s%%", text.size ? "," : "", number);
        }
        texts[place] = text_of(arena, buffer_string(&text));
    }
}

/* Where a run of rows has one module but several sequences, these are told apart as Name_0, Name_1 and so on. */
static void add_labels(struct arena *arena, struct table *stats)
{
    const int64_t *kinds = table_ints(stats, "kind"), *sequences = table_ints(stats, "sequence");
    const int64_t *is_backward = table_ints(stats, "isBackward");
    const struct text **names = table_texts(stats, "name"), **labels = table_add_texts(stats, "module");
    for (size_t first = 0, end; first < stats->row_count; first = end) {
        for (end = first + 1; end < stats->row_count && kinds[end] == kinds[first];)
            end++;
        struct rank_set distinct = rank_set_of(arena, sequences + first, end - first);
        const struct text *label =
            is_backward[first] ? text_printf(arena, "[Backward]%s", names[first]->chars) : names[first];
        for (size_t row = first; row < end; row++)
            labels[row] = distinct.count == 1
                              ? label
                              : text_printf(arena, "%s_%zu", label->chars, rank_set_index(distinct, sequences[row]));
    }
}

static void add_modules(struct arena *arena, struct table *stats, const struct table *modules)
{
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, stats->row_count);
    const int64_t *instances = table_ints(stats, "instance");
    for (size_t row = 0; row < stats->row_count; row++)
        rows[row] = (uint32_t)instances[row];
    modules = table_take(arena, table_select(arena, modules, "parent, name, isBackward"), rows, stats->row_count);
    for (size_t i = 0; i < modules->column_count; i++)
        table_add_column(stats, modules->columns[i].name, modules->columns[i].type, modules->columns[i].cells);
}

struct table *module_stats(struct arena *arena, const struct table *modules, const struct table *launches)
{
    struct groups of_launches = groups_find(arena, launches, "op, opStartNs, opEndNs");
    struct group_rows kernels = groups_list_rows(arena, &of_launches);
    struct table *calls = list_calls(arena, launches, &of_launches, kernels);
    struct nesting nesting = nest_operators(arena, modules, calls);
    calls = place_calls(arena, calls, nesting);
    classify_instances(arena, calls, nesting.modules);

    struct groups places = groups_find(arena, calls, "kind, sequence, position, kernels");
    struct table *stats = groups_aggregate(arena, &places, calls, "kind, sequence, position, kernels, op, instance",
                                           "sumNs=sum(ns), meanNs=mean(ns), count=size(ns), firstNs=min(opStartNs)");
    table_add_column(stats, "totalNs", COLUMN_REAL, table_select(arena, stats, "sumNs:real")->columns[0].cells);
    if (table_find(launches, "mfu"))
        add_mean_mfu(arena, stats, &places, table_ints(calls, "call"), kernels, table_reals(launches, "mfu"));
    stats = table_sort(arena, stats, "firstNs, position");
    add_modules(arena, stats, nesting.modules);
    add_labels(arena, stats);
    return stats;
}

struct table *read_module_stats(struct mapper *mapper)
{
    const struct table *modules = read_modules(mapper), *launches;
    if (!modules->row_count) {
        map_lacks(mapper, "it has no mstx range in the domain Module. Put mstx.range_start(name, domain=\"Module\") "
                          "and range_end around each module's call");
        return NULL;
    }
    if (!(launches = read_launches(mapper)))
        return NULL;
    struct table *stats = module_stats(mapper->arena, add_backward_modules(mapper, modules), launches);
    if (!stats->row_count)
        map_lacks(mapper, "no operator with a kernel lies in a range of the domain Module");
    return stats->row_count ? stats : NULL;
}
