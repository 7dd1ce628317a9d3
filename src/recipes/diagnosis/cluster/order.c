#include "recipes/diagnosis/cluster/order.h"

#include "base/select.h"

struct player {
    size_t next_row;
    uint32_t waits_for, next_waiter; /* a meeting, and another member that waits for it; or NO_ROW */
};

struct ordering {
    const struct window *window;
    struct order order;
    struct player *players;
    uint32_t *first_join, *next_join; /* lists of the rows that end before each row; see join_list */
    uint32_t *last_in_slot;
    uint32_t *missing, *first_waiter; /* for each meeting */
    uint32_t *ready;
    size_t ready_count;
};

static uint32_t *no_rows(struct arena *arena, size_t count)
{
    return memset(ARENA_ARRAY(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

/* Each member has one more list than rows, for the ends that follow its last start. */
static uint32_t *join_list(const struct ordering *self, size_t member, size_t row)
{
    return &self->first_join[MIN_OF(row, self->window->first_row[member + 1]) + member];
}

static void release(struct ordering *self, uint32_t meeting)
{
    self->missing[meeting] = 0;
    for (uint32_t member = self->first_waiter[meeting]; member != NO_ROW; member = self->players[member].next_waiter) {
        self->players[member].waits_for = NO_ROW;
        self->ready[self->ready_count++] = member;
    }
    self->first_waiter[meeting] = NO_ROW;
}

static bool must_wait(struct ordering *self, uint32_t member, uint32_t row)
{
    uint32_t meeting = self->window->meeting[row];
    if (!self->missing[meeting])
        return false;
    self->players[member].waits_for = meeting;
    self->players[member].next_waiter = self->first_waiter[meeting];
    self->first_waiter[meeting] = member;
    return true;
}

static void add_move(struct ordering *self, uint32_t member, uint32_t row, uint32_t after, bool is_end)
{
    const struct window *window = self->window;
    double blocked_ns = (double)(is_end ? window->blocked_at_end : window->blocked)[row];
    self->order.moves[self->order.count++] = (struct move){
        row, window->meeting[row], after, member & INT32_MAX, is_end, blocked_ns, window_wait_ns(window, row)};
}

static void play(struct ordering *self, uint32_t member)
{
    const struct window *window = self->window;
    for (size_t *row = &self->players[member].next_row;; ++*row) {
        for (uint32_t *ended = join_list(self, member, *row); *ended != NO_ROW; *ended = self->next_join[*ended]) {
            if (must_wait(self, member, *ended))
                return;
            add_move(self, member, *ended, NO_ROW, true);
        }
        if (*row == window->first_row[member + 1])
            return;
        uint32_t before = self->last_in_slot[window->slot[*row]], meeting = window->meeting[*row];
        if (before != NO_ROW && (window->join[before] != NULL_INT ||
                                 window->start[before] + window->duration[before] > window->start[*row]))
            before = NO_ROW;
        if (before != NO_ROW && must_wait(self, member, before))
            return;
        add_move(self, member, (uint32_t)*row, before, false);
        self->last_in_slot[window->slot[*row]] = (uint32_t)*row;
        if (self->missing[meeting] && !--self->missing[meeting])
            release(self, meeting);
    }
}

static uint32_t earliest_awaited(const struct ordering *self, size_t member_count)
{
    const struct window *window = self->window;
    uint32_t earliest = NO_ROW;
    for (size_t member = 0; member < member_count; member++) {
        uint32_t meeting = self->players[member].waits_for;
        if (meeting != NO_ROW && (earliest == NO_ROW || window->start[window->meetings[meeting].last_row] <
                                                            window->start[window->meetings[earliest].last_row]))
            earliest = meeting;
    }
    return earliest;
}

struct order order_find(const struct cluster *cluster, const struct window *window)
{
    struct arena *arena = window->arena;
    size_t members = cluster->member_count;
    struct ordering self = {window,
                            {ARENA_ARRAY(arena, struct move, 2 * window->row_count)},
                            ARENA_ARRAY(arena, struct player, members),
                            no_rows(arena, window->row_count + members),
                            ARENA_ARRAY(arena, uint32_t, window->row_count),
                            no_rows(arena, cluster->slot_count),
                            ARENA_ARRAY(arena, uint32_t, window->meeting_count),
                            no_rows(arena, window->meeting_count),
                            ARENA_ARRAY(arena, uint32_t, members)};
    for (size_t i = 0; i < window->meeting_count; i++)
        self.missing[i] = window->meetings[i].size;
    for (size_t row = window->row_count; row-- > 0;) {
        if (window->join[row] == NULL_INT)
            continue;
        uint32_t *list = join_list(&self, window->member[row], (size_t)window->join[row]);
        self.next_join[row] = *list;
        *list = (uint32_t)row;
    }
    for (size_t member = 0; member < members; member++) {
        self.players[member] = (struct player){window->first_row[member], NO_ROW, NO_ROW};
        self.ready[self.ready_count++] = (uint32_t)member;
    }
    for (uint32_t stuck = 0; stuck != NO_ROW;) {
        while (self.ready_count)
            play(&self, self.ready[--self.ready_count]);
        if ((stuck = earliest_awaited(&self, members)) != NO_ROW)
            release(&self, stuck);
    }
    return self.order;
}
