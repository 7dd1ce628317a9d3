/* Which part of the step, and which operators, ranks and links, a regression lies in. */
#include <stdlib.h>

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "coordinator/nightly/comparison.h"
#include "coordinator/nightly/texts.h"

enum { MOST_NAMED = 3, MOST_HOSTS_NAMED = 4 };

/* To be named, a part must have grown by these shares of the step's growth and of its own time. A rank needs more,
 * since the worst of many is always somewhat above its usual time. */
static const double LEAST_OF_GROWTH = 0.1, LEAST_OF_GROWTH_FOR_A_RANK = 0.3, LEAST_OF_ITSELF = 0.03;

struct explainer {
    struct arena *arena;
    struct sql *history;
    const struct comparison *comparison;
    struct table *parts;
    double growth_ns; /* of the step; 0 if only the bandwidth regressed */
};

static struct table *parts_of(struct arena *arena, struct sql *history, int64_t run_id, bool is_baseline)
{
    return SQL_ROWS(
        arena, history, "Kind:text, Name:text, before:real, after:real",
        "SELECT kind, name, CASE WHEN ?2 THEN ns END, CASE WHEN NOT ?2 THEN ns END FROM Parts WHERE runId = ?1",
        {SQL_INT(run_id), SQL_INT(is_baseline)});
}

/* An operator that a run lacks took no time in it. A rank or link that one side lacks cannot be compared. */
static struct table *list_changes(struct arena *arena, struct sql *history, const struct comparison *comparison)
{
    size_t count = comparison->baseline.count;
    const struct table **each = ARENA_ARRAY(arena, const struct table *, count + 1);
    for (size_t i = 0; i <= count; i++)
        each[i] = parts_of(arena, history, i ? comparison->baseline.items[i - 1].id : comparison->run->id, i);
    struct table *parts =
        table_aggregate(arena, table_concat(arena, each, count + 1), "Kind, Name",
                        "BeforeNs=median(before), AfterNs=max(after), most=max(before), seen=count(before)");
    double *before = table_reals(parts, "BeforeNs"), *after = table_reals(parts, "AfterNs");
    double *change = table_add_reals(parts, "ChangeNs");
    for (size_t row = 0; row < parts->row_count; row++) {
        if (text_is(table_texts(parts, "Kind")[row], "operator")) {
            before[row] = 2 * (size_t)table_ints(parts, "seen")[row] < count ? 0 : before[row];
            after[row] = isnan(after[row]) ? 0 : after[row];
        }
        change[row] = after[row] - before[row];
    }
    parts = table_sort(arena, table_drop_nulls(arena, parts, "ChangeNs"), "-ChangeNs");
    table_add_constant(parts, "Explains", INT(0));
    return parts;
}

/* It must also lie above every run of the baseline, which is the measure of its own noise. */
static bool stands_out(const struct explainer *self, size_t row, const char *kind, double least_of_growth)
{
    const struct table *parts = self->parts;
    double before = table_reals(parts, "BeforeNs")[row], change = table_reals(parts, "ChangeNs")[row];
    return text_is(table_texts(parts, "Kind")[row], kind) && change > least_of_growth * self->growth_ns &&
           change >= LEAST_OF_ITSELF * before &&
           (!before || table_reals(parts, "AfterNs")[row] > table_reals(parts, "most")[row]);
}

static struct phrase growth(struct arena *arena, struct phrase name, double before, double after)
{
    struct phrase amount = phrase_printf(arena, "+%s", quantity_format(arena, after - before, UNIT_NS));
    if (before > 0)
        amount = phrase_and(arena, amount, phrase_change(arena, after / before - 1));
    return PHRASE_FILL(arena, TELL.counted, name, amount);
}

static struct phrase sentence(struct arena *arena, struct phrase pattern, struct phrase list)
{
    return list.in[ENGLISH] ? PHRASE_FILL(arena, pattern, list) : list;
}

static struct phrase split_step(const struct explainer *self)
{
    const struct key_figures *before = &self->comparison->before, *after = &self->comparison->after;
    struct phrase list = {0};
    for (enum figure_id figure = FIGURE_COMPUTE; figure <= FIGURE_IDLE; figure++)
        if (after->of[figure] - before->of[figure] > LEAST_OF_GROWTH * self->growth_ns)
            list = phrase_and(self->arena, list,
                              growth(self->arena, KEY_FIGURES[figure].label, before->of[figure], after->of[figure]));
    return sentence(self->arena, TELL.growth_in, list);
}

static struct phrase name_greatest(const struct explainer *self, const char *kind, struct phrase pattern)
{
    const struct table *parts = self->parts;
    struct phrase list = {0};
    size_t count = 0;
    for (size_t row = 0; row < parts->row_count; row++) {
        if (!stands_out(self, row, kind, LEAST_OF_GROWTH))
            continue;
        table_ints(parts, "Explains")[row] = 1;
        if (count++ < MOST_NAMED)
            list = phrase_and(self->arena, list,
                              growth(self->arena, phrase_plain(cell_string(parts, "Name", row)),
                                     table_reals(parts, "BeforeNs")[row], table_reals(parts, "AfterNs")[row]));
    }
    if (count > MOST_NAMED)
        list = phrase_and(self->arena, list,
                          PHRASE_FILL(self->arena, TELL.more, phrase_number(self->arena, (int64_t)count - MOST_NAMED)));
    return sentence(self->arena, pattern, list);
}

static struct phrase with_hosts(const struct explainer *self, struct rank_set ranks)
{
    struct arena *arena = self->arena;
    struct table *hosts = SQL_ROWS(arena, self->history, "rank, host:text",
                                   "SELECT rank, host FROM Ranks WHERE runId = ? AND host NOT NULL ORDER BY rank",
                                   {SQL_INT(self->comparison->run->id)});
    bool *keep = ARENA_ARRAY(arena, bool, hosts->row_count);
    for (size_t row = 0; row < hosts->row_count; row++)
        keep[row] = rank_set_has(ranks, table_ints(hosts, "rank")[row]);
    hosts = table_distinct(arena, table_filter(arena, hosts, keep), "host");
    struct phrase list = {0};
    for (size_t row = 0; hosts->row_count <= MOST_HOSTS_NAMED && row < hosts->row_count; row++)
        list = phrase_and(arena, list, phrase_plain(cell_string(hosts, "host", row)));
    return list.in[ENGLISH] ? PHRASE_FILL(arena, TELL.counted, phrase_ranks(arena, ranks), list)
                            : phrase_ranks(arena, ranks);
}

/* Those that grew at least half as much as the worst. If most ranks did, the cause is not any of them. */
static struct phrase name_ranks(const struct explainer *self, const char *kind, struct phrase some, struct phrase most)
{
    struct arena *arena = self->arena;
    const struct table *parts = self->parts;
    const double *change = table_reals(parts, "ChangeNs");
    struct rank_set ranks = {0};
    size_t *rows = NULL, count = 0, all = 0, alike = 0;
    for (size_t row = 0; row < parts->row_count; row++) {
        if (!text_is(table_texts(parts, "Kind")[row], kind))
            continue;
        all++;
        bool is_like_worst = !count || change[row] >= change[rows[0]] / 2;
        alike += count && is_like_worst;
        if (is_like_worst && stands_out(self, row, kind, LEAST_OF_GROWTH_FOR_A_RANK))
            ARENA_PUSH(arena, rows, count, row);
    }
    if (!count)
        return (struct phrase){0};
    if (all > 1 && 2 * (alike + 1) > all)
        return most;
    for (size_t i = 0; i < count; i++) {
        table_ints(parts, "Explains")[rows[i]] = 1;
        ARENA_PUSH(arena, ranks.items, ranks.count, strtoll(cell_string(parts, "Name", rows[i]), NULL, 10));
    }
    return PHRASE_FILL(arena, some, with_hosts(self, rank_set_of(arena, ranks.items, ranks.count)),
                       phrase_quantity(arena, change[rows[0]], UNIT_NS));
}

static struct phrase name_parts(const struct explainer *self)
{
    struct arena *arena = self->arena;
    const struct comparison *comparison = self->comparison;
    struct phrase split = {0}, text = {0};
    if (comparison->has_regressed[FIGURE_STEP]) {
        if (comparison->after.of[FIGURE_RANKS] == comparison->before.of[FIGURE_RANKS]) {
            split = split_step(self);
            text = name_greatest(self, "operator", TELL.operators);
        }
        text = phrase_then(arena, text, name_ranks(self, "compute", TELL.ranks_compute, TELL.all_ranks_compute));
        text = phrase_then(arena, text, name_ranks(self, "idle", TELL.ranks_idle, TELL.all_ranks_idle));
    }
    text = phrase_then(arena, text, name_greatest(self, "link", TELL.links));
    return phrase_then(arena, split, text.in[ENGLISH] ? text : TELL.unexplained);
}

struct phrase comparison_explain(struct arena *arena, struct sql *history, struct comparison *comparison)
{
    double step_growth_ns = comparison->after.of[FIGURE_STEP] - comparison->before.of[FIGURE_STEP];
    struct explainer self = {arena, history, comparison, list_changes(arena, history, comparison),
                             comparison->has_regressed[FIGURE_STEP] ? step_growth_ns : 0};
    struct phrase text = strcmp(comparison->verdict, "regression") ? (struct phrase){0} : name_parts(&self);
    comparison->parts = table_select(arena, self.parts, "Kind, Name, BeforeNs, AfterNs, ChangeNs, Explains");
    return text;
}
