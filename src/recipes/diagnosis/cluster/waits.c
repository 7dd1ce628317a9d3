#include "recipes/diagnosis/cluster/waits.h"

/* How long a member has waited in other groups since it last met this one, and mostly because of whom. */
struct lateness {
    double waited_ns, lead_ns;
    size_t origin;
};

/* A weighted majority vote, which needs no count for each rank. */
static void vote(struct lateness *lateness, size_t origin, double ns)
{
    lateness->waited_ns += ns;
    lateness->lead_ns += lateness->origin == origin ? ns : -ns;
    if (lateness->lead_ns < 0) {
        lateness->origin = origin;
        lateness->lead_ns = -lateness->lead_ns;
    }
}

static void charge(struct cluster *cluster, struct member *waiter, size_t origin, double ns)
{
    if (ns == 0)
        return;
    size_t i = 0;
    while (i < waiter->blame_count && waiter->blames[i].origin != origin)
        i++;
    if (i == waiter->blame_count)
        ARENA_PUSH(cluster->arena, waiter->blames, waiter->blame_count, (struct blame){origin});
    waiter->blames[i].ns += ns;
    cluster->members[origin].blamed_ns += ns;
}

/* The last to arrive is itself a victim for as long as it had waited more than the one that now waits for it. */
static void blame(struct cluster *cluster, const struct window *window, const struct lateness *at_start, size_t row,
                  struct waits *waits)
{
    const struct meeting *meeting = &window->meetings[window->meeting[row]];
    const struct lateness *late = &at_start[meeting->last_row];
    struct member *member = &cluster->members[window->member[row]];
    double wait_ns = window_wait_ns(window, row) - (double)meeting->held_ns;
    double passed_on_ns = fmin(fmax(late->waited_ns - at_start[row].waited_ns, 0), wait_ns);
    size_t last = window->member[meeting->last_row];
    charge(cluster, member, late->origin, passed_on_ns);
    charge(cluster, member, last, wait_ns - passed_on_ns);
    waits->total_ns += wait_ns + (double)meeting->held_ns;
    waits->absent_ns += (double)meeting->held_ns;
    for (size_t slot = member->first_slot; slot < member->first_slot + member->slot_count; slot++)
        if (slot != (size_t)window->slot[row])
            vote(&waits->lateness[slot], 2 * passed_on_ns > wait_ns ? late->origin : last, wait_ns);
}

void waits_follow(struct cluster *cluster, const struct window *window, struct order order, struct waits *waits)
{
    if (!waits->lateness)
        waits->lateness = ARENA_ZEROS(cluster->arena, struct lateness, cluster->slot_count);
    struct lateness *at_start = ARENA_ZEROS(window->arena, struct lateness, window->row_count);
    for (const struct move *move = order.moves; move < order.moves + order.count; move++) {
        if (move->is_end) {
            blame(cluster, window, at_start, move->row, waits);
        } else {
            at_start[move->row] = waits->lateness[window->slot[move->row]];
            waits->lateness[window->slot[move->row]] = (struct lateness){0};
        }
    }
    for (size_t row = 0; row < window->row_count; row++) {
        const struct meeting *meeting = &window->meetings[window->meeting[row]];
        struct slot *slot = &cluster->slots[window->slot[row]];
        slot->count++;
        slot->last_count += meeting->size > 1 && meeting->last_row == row && !meeting->held_ns;
        slot->wait_ns += window_wait_ns(window, row);
        slot->transfer_ns += (double)meeting->transfer_ns;
        cluster->slots[window->slot[meeting->last_row]].caused_ns +=
            window_wait_ns(window, row) - (double)meeting->held_ns;
    }
}
