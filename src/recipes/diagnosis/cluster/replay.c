#include "recipes/diagnosis/cluster/replay.h"

#include "base/parallel.h"
#include "base/select.h"

/* One member's rows of a window, as remedy_map changed them. */
struct edits_of_member {
    const int64_t *cut, *cut_at_end, *moving;
};

/* One scenario in one window. */
struct replay {
    struct arena *arena;
    const struct window *window;
    struct scenario *scenario;
    const struct edits_of_member **edits; /* for each member, or NULL */
    double *transfer_cuts;                /* for each meeting */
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
static void cut_transfers(const struct replay *self, const bool *is_edited)
{
    const struct window *window = self->window;
    struct busiest {
        double before, after, sum;
    } *busiest = ARENA_ZEROS(self->arena, struct busiest, window->meeting_count);
    for (size_t row = 0; row < window->row_count; row++) {
        if (!is_edited[window->meeting[row]])
            continue;
        const struct edits_of_member *edits = self->edits[window->member[row]];
        int64_t mended = edits ? edits->moving[row - window->first_row[window->member[row]]] : NULL_INT;
        double before = (double)window->moving[row], after = mended == NULL_INT ? before : (double)mended;
        struct busiest *of = &busiest[window->meeting[row]];
        *of = (struct busiest){MAX_OF(of->before, before), MAX_OF(of->after, after), of->sum + after};
    }
    for (size_t i = 0; i < window->meeting_count; i++) {
        const struct meeting *meeting = &window->meetings[i];
        if (!is_edited[i])
            continue;
        if (self->scenario->evens_all_to_alls && window->kind[meeting->last_row] == CHAIN_ALL_TO_ALL)
            busiest[i].after = busiest[i].sum / meeting->size;
        self->transfer_cuts[i] =
            fmin(self->transfer_cuts[i] + busiest[i].before - busiest[i].after, (double)meeting->transfer_ns);
    }
}

static void read_edits(const struct replay *self, const struct cluster *cluster, const struct reducer *remedies)
{
    const struct window *window = self->window;
    bool *is_edited = ARENA_ZEROS(self->arena, bool, window->meeting_count);
    const char *name = replay_edits_name(self->arena, self->scenario->number);
    for (size_t i = 0; i < self->scenario->edited_count; i++) {
        size_t member = (size_t)self->scenario->edited[i], first = window->first_row[member];
        const struct table *rows =
            reduce_rows_of_rank(remedies, self->arena, name, cluster->members[member].rank, window->rows_before[member],
                                window->first_row[member + 1] - first);
        if (!rows || first + rows->row_count < window->first_row[member + 1])
            continue;
        struct edits_of_member edits = {table_ints(rows, "cut"), table_ints(rows, "cutAtEnd"),
                                        table_ints(rows, "moving")};
        self->edits[member] = arena_copy(self->arena, &edits, 1, sizeof edits);
        const int64_t *redone = table_ints(rows, "redone");
        for (size_t at = 0; at < rows->row_count; at++) {
            uint32_t meeting = window->meeting[first + at];
            self->transfer_cuts[meeting] = MAX_OF(self->transfer_cuts[meeting], (double)redone[at]);
            is_edited[meeting] = true;
        }
    }
    cut_transfers(self, is_edited);
}

/* All that the rank could have saved up to this move, with no waiting at all. */
static inline double gain_by(const struct replay *self, struct move move)
{
    size_t member = move.member;
    const struct window *window = self->window;
    const struct edits_of_member *edits = self->edits[member];
    double gain = move.blocked_ns;
    if (self->scenario->compute_cut)
        gain += self->scenario->compute_cut[member] *
                (double)(move.is_end ? window->compute_at_end : window->compute)[move.row];
    if (edits)
        gain += (double)(move.is_end ? edits->cut_at_end : edits->cut)[move.row - window->first_row[member]];
    return gain;
}

static void play(const struct replay *self, struct order order)
{
    const struct window *window = self->window;
    const double *cuts = self->transfer_cuts;
    /* How much sooner each meeting can begin. An absent rank that came last stays as late as it was. */
    double *sooner = ARENA_ARRAY(self->arena, double, window->meeting_count);
    for (size_t i = 0; i < window->meeting_count; i++)
        sooner[i] = window->meetings[i].held_ns && !self->scenario->has_absent_on_time ? 0 : INFINITY;
    for (const struct move *move = order.moves; move < order.moves + order.count; move++) {
        size_t row = move->row, meeting = move->meeting;
        double *base = &self->scenario->base_ns[move->member], gain = gain_by(self, *move);
        if (move->is_end) {
            *base = MIN_OF(*base, sooner[meeting] + cuts[meeting] - gain);
            continue;
        }
        double lead = *base + gain;
        if (move->after != NO_ROW) {
            size_t before = window->meeting[move->after];
            int64_t pause = window->start[row] - window->start[move->after] - window->duration[move->after];
            lead = MIN_OF(lead, sooner[before] + cuts[before] + (double)pause);
        }
        sooner[meeting] = MIN_OF(sooner[meeting], lead + move->wait_ns);
    }
}

struct replaying {
    const struct cluster *cluster;
    const struct reducer *remedies;
    const struct window *window;
    struct order order;
    struct scenario *const *scenarios;
    struct arena **scratch; /* for each thread */
};

static void replay_scenario(void *context, size_t index, size_t thread)
{
    const struct replaying *all = context;
    struct arena *arena = all->scratch[thread];
    struct replay self = {arena, all->window, all->scenarios[index],
                          ARENA_ZEROS(arena, const struct edits_of_member *, all->cluster->member_count),
                          ARENA_ZEROS(arena, double, all->window->meeting_count)};
    if (self.scenario->edited_count)
        read_edits(&self, all->cluster, all->remedies);
    play(&self, all->order);
    arena_reset(arena);
}

void replay_window(struct cluster *cluster, const struct reducer *remedies, const struct window *window,
                   struct order order, struct scenario *const *scenarios, size_t count)
{
    for (size_t row = 0; row < window->row_count; row++) {
        struct member *member = &cluster->members[window->member[row]];
        member->blocked_ns = MAX_OF(member->blocked_ns, window->blocked_at_end[row]);
    }
    for (size_t i = 0; i < count; i++)
        if (!scenarios[i]->base_ns)
            scenarios[i]->base_ns = ARENA_ZEROS(cluster->arena, double, cluster->member_count);
    size_t threads = MIN_OF(remedies->threads, count);
    struct replaying all = {cluster, remedies,  window,
                            order,   scenarios, ARENA_ARRAY(window->arena, struct arena *, threads)};
    for (size_t thread = 0; thread < threads; thread++)
        all.scratch[thread] = arena_child(window->arena);
    parallel_for(threads, count, replay_scenario, &all);
}

double replay_saving_ns(const struct cluster *cluster, const struct reducer *remedies, const struct scenario *scenario)
{
    double sum = 0;
    for (size_t m = 0; m < cluster->member_count; m++) {
        const struct member *member = &cluster->members[m];
        double lead = scenario->base_ns[m] + (double)member->blocked_ns;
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
