#include "recipes/diagnosis/cluster/replay.h"

#include "base/select.h"

/* What a scenario gains in one window. */
struct gains {
    double *at_start, *at_end; /* for each row: all that its rank could have saved up to then, with no waiting at all */
    double *transfer;          /* for each meeting */
};

const char *replay_edits_name(struct arena *arena, size_t number)
{
    return arena_printf(arena, "edits %zu", number);
}

const char *replay_total_name(struct arena *arena, size_t number)
{
    return arena_printf(arena, "total %zu", number);
}

/* A meeting lasts as long as its busiest link, so it gains what the busiest of all its members' links does. */
static void cut_transfers(const struct window *window, const struct scenario *scenario, const int64_t *moving,
                          const bool *is_edited, double *cuts)
{
    struct busiest {
        double before, after, sum;
    } *busiest = ARENA_ZEROS(window->arena, struct busiest, window->meeting_count);
    for (size_t row = 0; row < window->row_count; row++) {
        struct busiest *of = &busiest[window->meeting[row]];
        of->before = fmax(of->before, (double)window->moving[row]);
        of->after = fmax(of->after, (double)moving[row]);
        of->sum += (double)moving[row];
    }
    for (size_t i = 0; i < window->meeting_count; i++) {
        const struct meeting *meeting = &window->meetings[i];
        if (!is_edited[i])
            continue;
        if (scenario->evens_all_to_alls && window->kind[meeting->last_row] == CHAIN_ALL_TO_ALL)
            busiest[i].after = busiest[i].sum / meeting->size;
        cuts[i] = fmin(cuts[i] + busiest[i].before - busiest[i].after, (double)meeting->transfer_ns);
    }
}

static void apply_edits(const struct cluster *cluster, const struct reducer *remedies, const struct window *window,
                        const struct scenario *scenario, struct gains *gains)
{
    struct arena *arena = window->arena;
    int64_t *moving = arena_copy(arena, window->moving, window->row_count, sizeof *moving);
    bool *is_edited = ARENA_ZEROS(arena, bool, window->meeting_count);
    const char *name = replay_edits_name(arena, scenario->number);
    for (size_t i = 0; i < scenario->edited_count; i++) {
        size_t member = (size_t)scenario->edited[i], first = window->first_row[member];
        const struct table *edits =
            reduce_rows_of_rank(remedies, arena, name, cluster->members[member].rank, window->rows_before[member],
                                window->first_row[member + 1] - first);
        if (!edits)
            continue;
        const int64_t *at_start = table_ints(edits, "cut"), *at_end = table_ints(edits, "cutAtEnd");
        const int64_t *new_moving = table_ints(edits, "moving"), *redone = table_ints(edits, "redone");
        for (size_t at = 0, row = first; at < edits->row_count; at++, row++) {
            gains->at_start[row] += (double)at_start[at];
            gains->at_end[row] += (double)at_end[at];
            moving[row] = new_moving[at] == NULL_INT ? moving[row] : new_moving[at];
            gains->transfer[window->meeting[row]] = fmax(gains->transfer[window->meeting[row]], (double)redone[at]);
            is_edited[window->meeting[row]] = true;
        }
    }
    cut_transfers(window, scenario, moving, is_edited, gains->transfer);
}

void replay_window(const struct cluster *cluster, const struct reducer *remedies, const struct window *window,
                   struct order order, struct scenario *scenario)
{
    struct arena *arena = window->arena;
    if (!scenario->base_ns) {
        scenario->base_ns = ARENA_ZEROS(cluster->arena, double, cluster->member_count);
        scenario->tail_ns = ARENA_ZEROS(cluster->arena, double, cluster->member_count);
    }
    struct arena_mark mark = arena_mark(arena);
    struct gains gains = {ARENA_ARRAY(arena, double, window->row_count), ARENA_ARRAY(arena, double, window->row_count),
                          ARENA_ZEROS(arena, double, window->meeting_count)};
    for (size_t row = 0; row < window->row_count; row++) {
        double share = scenario->compute_cut ? scenario->compute_cut[window->member[row]] : 0;
        gains.at_start[row] = (double)window->blocked[row] + share * (double)window->compute[row];
        gains.at_end[row] = (double)window->blocked_at_end[row] + share * (double)window->compute_at_end[row];
        scenario->tail_ns[window->member[row]] =
            fmax(scenario->tail_ns[window->member[row]], (double)window->blocked_at_end[row]);
    }
    if (scenario->edited_count)
        apply_edits(cluster, remedies, window, scenario, &gains);

    /* How much sooner each meeting can begin. An absent rank that came last stays as late as it was. */
    double *sooner = ARENA_ARRAY(arena, double, window->meeting_count);
    for (size_t i = 0; i < window->meeting_count; i++)
        sooner[i] = window->meetings[i].held_ns && !scenario->has_absent_on_time ? 0 : INFINITY;
    for (const struct move *move = order.moves; move < order.moves + order.count; move++) {
        size_t row = move->row, meeting = window->meeting[row];
        double *base = &scenario->base_ns[window->member[row]];
        if (move->is_end) {
            *base = MIN_OF(*base, sooner[meeting] + gains.transfer[meeting] - gains.at_end[row]);
            continue;
        }
        double lead = *base + gains.at_start[row];
        if (move->after != NO_ROW) {
            size_t before = window->meeting[move->after];
            int64_t pause = window->start[row] - window->start[move->after] - window->duration[move->after];
            lead = MIN_OF(lead, sooner[before] + gains.transfer[before] + (double)pause);
        }
        sooner[meeting] = MIN_OF(sooner[meeting], lead + window_wait_ns(window, row));
    }
    arena_rewind(arena, mark);
}

double replay_saving_ns(const struct cluster *cluster, const struct reducer *remedies, const struct scenario *scenario)
{
    double sum = 0;
    for (size_t m = 0; m < cluster->member_count; m++) {
        const struct member *member = &cluster->members[m];
        double lead = scenario->base_ns[m] + scenario->tail_ns[m];
        for (size_t i = 0; scenario->compute_cut && i < member->step_count; i++)
            lead += scenario->compute_cut[m] * cluster->steps[member->first_step + i].compute_ns;
        sum += lead / (double)member->step_count;
    }
    for (size_t i = 0; i < scenario->edited_count; i++) {
        const struct member *member = &cluster->members[scenario->edited[i]];
        const struct table *total =
            reduce_of_rank(remedies, cluster->arena, replay_total_name(cluster->arena, scenario->number), member->rank);
        sum += total ? table_reals(total, "cut")[0] / (double)member->step_count : 0;
    }
    return sum / (double)cluster->member_count;
}
