#include "recipes/diagnosis/cluster/comparison.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "recipes/diagnosis/cluster/survey.h"

/* With less of its time in kernels that its peers run too, nothing is known of a rank's speed. */
static const double LEAST_MATCHED = 0.25;

/* These take longer for some inputs than for others of the same shape: packed sequences, tokens for each expert. */
static const char *const DATA_DEPENDENT[] = {"attention", "groupedmatmul", "moe", "unique", "nonzero"};

static bool depends_on_data(const struct text *name, const struct text *type)
{
    const char *chars = type && !text_is(type, "N/A") ? type->chars : text_chars(name);
    for (size_t i = 0; i < COUNT_OF(DATA_DEPENDENT); i++)
        if (strcasestr(chars, DATA_DEPENDENT[i]))
            return true;
    return false;
}

bool kernels_map(struct mapper *mapper, const struct activity *activity)
{
    const struct table *named = survey_named_kernels(mapper, activity);
    if (!named)
        return false;
    struct table *kernels =
        table_aggregate(mapper->arena, named, "step, name, shapes", "type=first(type), ns=sum(ns), count=size(ns)");
    const struct text **names = table_texts(kernels, "name"), **shapes = table_texts(kernels, "shapes");
    const struct text **types = table_texts(kernels, "type"), *unknown = text_of(mapper->arena, "N/A");
    int64_t *varies = table_add_ints(kernels, "varies");
    for (size_t row = 0; row < kernels->row_count; row++) {
        varies[row] = depends_on_data(names[row], types[row]);
        /* Null joins nothing, and databases and text quote shapes differently. */
        const char *shape = text_chars(shapes[row]) + strspn(text_chars(shapes[row]), "\"");
        shapes[row] = *shape ? text_new(mapper->arena, shape, strcspn(shape, "\"")) : unknown;
        names[row] = names[row] ? names[row] : unknown;
    }
    map_emit(mapper, "kernels",
             table_select(mapper->arena, kernels, "step, name, shapes, varies, ns:real, count:real"));
    return true;
}

/* The member's kernels in the steps where they show a healthy device. It adds those steps to `healthy`. */
static struct table *healthy_kernels(const struct cluster *cluster, const struct lineup *lineup,
                                     const struct member *member, const struct table *kernels, struct table *healthy)
{
    struct arena *arena = healthy->arena;
    size_t first = healthy->row_count;
    for (size_t row = member->first_step; row < member->first_step + member->step_count; row++) {
        const struct step *step = &cluster->steps[row];
        if (step->stand_in_speed || !lineup->is_suspect[row])
            TABLE_APPEND(healthy, INT(step->id), REAL(step->stand_in_speed ? step->stand_in_speed : 1));
    }
    struct table *kept =
        table_join(arena, kernels, table_slice(arena, healthy, first, healthy->row_count), "step", JOIN_INNER);
    const double *measured = table_reals(kept, "ns"), *speeds = table_reals(kept, "speed");
    double *ns = table_add_reals(kept, "ns");
    for (size_t row = 0; row < kept->row_count; row++)
        ns[row] = measured[row] / speeds[row];
    return kept;
}

struct reference reference_of_stage(struct arena *arena, const struct cluster *cluster, const struct lineup *lineup,
                                    const struct reducer *reducer, size_t stage)
{
    struct table_list parts = {0};
    ARENA_PUSH(arena, parts.items, parts.count,
               table_new(arena, "none", "step, name:text, shapes:text, ns:real, count:real"));
    struct table *healthy = table_new(arena, "healthy", "step, speed:real");
    for (size_t i = 0; i < lineup->reference_count; i++) {
        const struct member *member = &cluster->members[lineup->references[i]];
        const struct table *kernels = stage == EVERY_STAGE || member->stage == stage
                                          ? reduce_of_rank(reducer, arena, "kernels", member->rank)
                                          : NULL;
        if (kernels)
            ARENA_PUSH(arena, parts.items, parts.count, healthy_kernels(cluster, lineup, member, kernels, healthy));
    }
    const struct table *all = table_concat(arena, parts.items, parts.count);
    return (struct reference){table_aggregate(arena, all, "step, name, shapes", "ns=sum(ns), count=sum(count)"),
                              table_aggregate(arena, all, "step, name", "ns=sum(ns)"),
                              table_join(arena, table_aggregate(arena, all, "step", "ns=sum(ns)"),
                                         table_aggregate(arena, healthy, "step", "ranks=size(step)"), "step",
                                         JOIN_INNER)};
}

struct table *comparison_make(struct arena *arena, const struct table *kernels, const struct reference *reference)
{
    struct table *rows = table_select(arena, kernels, NULL);
    const uint32_t *same = table_lookup(arena, rows, reference->by_shape, "step, name, shapes");
    const double *ns = table_reals(rows, "ns"), *counts = table_reals(rows, "count");
    const double *their_ns = table_reals(reference->by_shape, "ns"),
                 *their_counts = table_reals(reference->by_shape, "count");
    const int64_t *varies = table_ints(rows, "varies");
    const struct text **shapes = table_texts(rows, "shapes");
    double *matched = table_add_reals(rows, "matched"), *expected = table_add_reals(rows, "expected");
    double *shaped = table_add_reals(rows, "shaped");
    for (size_t row = 0; row < rows->row_count; row++) {
        if (same[row] == NO_ROW || varies[row])
            continue;
        matched[row] = ns[row];
        expected[row] = counts[row] * their_ns[same[row]] / their_counts[same[row]];
        shaped[row] = text_is(shapes[row], "N/A") ? 0 : ns[row];
    }
    rows = table_aggregate(arena, rows, "step, name",
                           "own=sum(ns), matched=sum(matched), expected=sum(expected), shaped=sum(shaped)");
    const uint32_t *name = table_lookup(arena, rows, reference->by_name, "step, name");
    const uint32_t *step = table_lookup(arena, rows, reference->by_step, "step");
    const double *by_name = table_reals(reference->by_name, "ns"), *by_step = table_reals(reference->by_step, "ns");
    const int64_t *ranks = table_ints(reference->by_step, "ranks");
    double *usual = table_add_reals(rows, "usual"), *usual_step = table_add_reals(rows, "usualStep");
    for (size_t row = 0; row < rows->row_count; row++) {
        usual[row] = name[row] == NO_ROW || step[row] == NO_ROW ? 0 : by_name[name[row]] / (double)ranks[step[row]];
        usual_step[row] = step[row] == NO_ROW ? NULL_REAL : by_step[step[row]] / (double)ranks[step[row]];
    }
    return rows;
}

double comparison_sum(const struct table *comparison, const char *column)
{
    const double *values = table_reals(comparison, column);
    double sum = 0;
    for (size_t row = 0; row < comparison->row_count; row++)
        sum += values[row];
    return sum;
}

double comparison_speed(const struct table *comparison)
{
    double matched = comparison_sum(comparison, "matched"), expected = comparison_sum(comparison, "expected");
    return matched >= LEAST_MATCHED * comparison_sum(comparison, "own") && expected > 0 ? matched / expected
                                                                                        : NULL_REAL;
}

bool comparison_has_shapes(const struct table *comparison)
{
    return comparison_sum(comparison, "shaped") > comparison_sum(comparison, "matched") / 2;
}
