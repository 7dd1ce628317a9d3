#include "recipes/diagnosis/cluster/window.h"

#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/clocks.h"

/* Fixed, so that results do not depend on --memory. A window holds at least one step. */
enum { ROWS_A_WINDOW = 1 << 16 };

/* Counts each member's rows in the next window. */
static void choose_steps(const struct cluster *cluster, struct window_cursor *cursor, size_t *counts)
{
    size_t total = 0;
    while (cursor->next_id < cluster->step_ids.count && total < ROWS_A_WINDOW) {
        int64_t id = cluster->step_ids.items[cursor->next_id++];
        for (size_t m = 0; m < cluster->member_count; m++) {
            const struct member *member = &cluster->members[m];
            const struct step *steps = cluster->steps + member->first_step;
            for (size_t *done = &cursor->steps_done[m]; *done < member->step_count && steps[*done].id <= id; ++*done) {
                counts[m] += steps[*done].row_count;
                total += steps[*done].row_count;
            }
        }
    }
}

static void load(const struct cluster *cluster, struct window_cursor *cursor, struct window *window)
{
    struct arena *arena = window->arena;
    size_t *counts = ARENA_ZEROS(arena, size_t, cluster->member_count);
    choose_steps(cluster, cursor, counts);
    window->rows_before = arena_copy(arena, cursor->rows_done, cluster->member_count, sizeof(size_t));
    const struct table *rows = reduce_gather_rows(&cluster->survey, arena, "chain", cursor->rows_done, counts);
    int64_t **const COLUMNS[] = {&window->slot,     &window->kind,           &window->number,  &window->start,
                                 &window->duration, &window->moving,         &window->held,    &window->join,
                                 &window->blocked,  &window->blocked_at_end, &window->compute, &window->compute_at_end};
    static const char *const NAMES[] = {"slot", "kind", "number",  "start",        "duration", "moving",
                                        "held", "join", "blocked", "blockedAtEnd", "compute",  "computeAtEnd"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        *COLUMNS[i] = table_ints(rows, NAMES[i]);
    window->row_count = rows->row_count;
    window->first_row = ARENA_ZEROS(arena, size_t, cluster->member_count + 1);
    window->member = ARENA_ARRAY(arena, uint32_t, rows->row_count);
    for (size_t m = 0, row = 0; m < cluster->member_count; m++) {
        window->first_row[m + 1] = row + counts[m];
        for (; row < window->first_row[m + 1]; row++) {
            window->member[row] = (uint32_t)m;
            window->slot[row] += (int64_t)cluster->members[m].first_slot;
            if (window->join[row] != NULL_INT)
                window->join[row] += (int64_t)window->first_row[m] - (int64_t)cursor->rows_done[m];
        }
        cursor->rows_done[m] += counts[m];
    }
}

/* A send or receive is left as a meeting of its own. */
static void match_collectives(const struct cluster *cluster, struct window *window)
{
    struct table *keys = table_with_rows(window->arena, "keys", window->row_count);
    int64_t *groups = table_add_ints(keys, "group"), *numbers = table_add_ints(keys, "number");
    for (size_t row = 0; row < window->row_count; row++) {
        groups[row] = (int64_t)cluster->slots[window->slot[row]].group;
        numbers[row] = chain_is_point_to_point(window->kind[row]) ? -1 - (int64_t)row : window->number[row];
    }
    struct groups meetings = groups_find(window->arena, keys, "group, number");
    window->meeting = meetings.of_row;
    window->meeting_count = meetings.count;
}

static bool may_pair(const struct window *window, size_t a, size_t b)
{
    return window->member[a] != window->member[b] &&
           (window->kind[a] != window->kind[b] || window->kind[a] == CHAIN_BATCH);
}

/* The two sides number their sends differently, and a batch does not say whom it meets. But they end together: so pair
 * those of a group whose ends are nearest on one clock, if they ran at the same time. */
static void match_sends(const struct cluster *cluster, struct window *window, const double *offsets)
{
    enum { NEIGHBOURS = 6, CLOCK_ERROR_NS = 100000 };
    struct arena *arena = window->arena;
    struct table *sends = table_new(arena, "sends", "group, end, row");
    for (size_t row = 0; row < window->row_count; row++)
        if (chain_is_point_to_point(window->kind[row]) && !isnan(offsets[window->member[row]]))
            TABLE_APPEND(sends, INT(cluster->slots[window->slot[row]].group),
                         INT(window->start[row] + window->duration[row] - (int64_t)offsets[window->member[row]]),
                         INT(row));
    sends = table_sort(arena, sends, "group, end");
    const int64_t *groups = table_ints(sends, "group"), *ends = table_ints(sends, "end"),
                  *rows = table_ints(sends, "row");
    struct table *pairs = table_new(arena, "pairs", "gap, a, b");
    for (size_t i = 0; i < sends->row_count; i++) {
        for (size_t j = i + 1; j < MIN_OF(sends->row_count, i + NEIGHBOURS) && groups[j] == groups[i]; j++) {
            int64_t gap = ends[j] - ends[i];
            if (may_pair(window, (size_t)rows[i], (size_t)rows[j]) && gap <= window->duration[rows[j]] + CLOCK_ERROR_NS)
                TABLE_APPEND(pairs, INT(gap), INT(rows[i]), INT(rows[j]));
        }
    }
    pairs = table_sort(arena, pairs, "gap");
    const int64_t *a = table_ints(pairs, "a"), *b = table_ints(pairs, "b");
    bool *is_paired = ARENA_ZEROS(arena, bool, window->row_count);
    for (size_t i = 0; i < pairs->row_count; i++) {
        if (!is_paired[a[i]] && !is_paired[b[i]]) {
            window->meeting[b[i]] = window->meeting[a[i]];
            is_paired[a[i]] = is_paired[b[i]] = true;
        }
    }
}

static void split_time(const struct cluster *cluster, struct window *window)
{
    window->meetings = ARENA_ZEROS(window->arena, struct meeting, window->meeting_count);
    for (size_t row = 0; row < window->row_count; row++) {
        struct meeting *meeting = &window->meetings[window->meeting[row]];
        meeting->held_ns = meeting->size ? MIN_OF(meeting->held_ns, window->held[row]) : window->held[row];
        if (!meeting->size++ || window->duration[row] < meeting->transfer_ns) {
            meeting->transfer_ns = window->duration[row];
            meeting->last_row = (uint32_t)row;
        }
    }
    for (size_t i = 0; i < window->meeting_count; i++) {
        struct meeting *meeting = &window->meetings[i];
        size_t row = meeting->last_row;
        /* Every collective has short waits of its own, between its phases. */
        if (!meeting->size || !cluster->groups[cluster->slots[window->slot[row]].group].lacks_members ||
            chain_is_point_to_point(window->kind[row]) || meeting->held_ns < meeting->transfer_ns / 2)
            meeting->held_ns = 0;
        meeting->transfer_ns -= meeting->held_ns;
    }
}

bool window_next(struct cluster *cluster, struct window_cursor *cursor, struct arena *arena, struct window *window)
{
    if (cursor->next_id == cluster->step_ids.count)
        return false;
    if (!cursor->next_id) {
        cursor->steps_done = ARENA_ZEROS(cluster->arena, size_t, cluster->member_count);
        cursor->rows_done = ARENA_ZEROS(cluster->arena, size_t, cluster->member_count);
    }
    *window = (struct window){arena};
    load(cluster, cursor, window);
    match_collectives(cluster, window);
    match_sends(cluster, window, clocks_estimate(cluster, window));
    split_time(cluster, window);
    return true;
}
