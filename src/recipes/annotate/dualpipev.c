#include "recipes/annotate/dualpipev.h"

#include <inttypes.h>

enum phase { WARM_UP, BOTH_FORWARD, SPLIT_BACKWARD, OVERLAP, HALF_OVERLAP, BOTH_BACKWARD, COOL_DOWN };

struct schedule {
    struct table *blocks;
    enum phase phase;
    bool has_loss;
    int64_t forward[2], backward[2]; /* each chunk's next microbatch */
};

static void add(struct schedule *schedule, const struct text *name)
{
    TABLE_APPEND(schedule->blocks, TEXT(name), INT(schedule->phase));
}

static void add_pass(struct schedule *schedule, int64_t microbatch, const char *suffix)
{
    add(schedule, text_printf(schedule->blocks->arena, "%" PRId64 "%s", microbatch, suffix));
}

/* One chunk's forward pass, with the other's backward pass. */
static void add_overlapped(struct schedule *schedule, int chunk)
{
    add(schedule, text_printf(schedule->blocks->arena, "%" PRId64 "F+%" PRId64 "B", schedule->forward[chunk]++,
                              schedule->backward[!chunk]++));
}

/* It comes before each of the second chunk's backward passes. */
static void add_loss(struct schedule *schedule)
{
    if (schedule->has_loss)
        add(schedule, text_of(schedule->blocks->arena, "logits"));
}

static void add_steady_phases(struct schedule *schedule, int64_t later_stages, int64_t turns)
{
    schedule->phase = SPLIT_BACKWARD;
    for (int64_t i = 0; i < later_stages; i++) {
        add_loss(schedule);
        add_pass(schedule, schedule->backward[1], "b");
        add_pass(schedule, schedule->backward[1]++, "w");
        add_pass(schedule, schedule->forward[1]++, "");
    }
    schedule->phase = OVERLAP;
    for (int64_t i = 0; i < turns; i++) {
        add_loss(schedule);
        if (i || later_stages) {
            add_overlapped(schedule, 0);
        } else {
            add_pass(schedule, schedule->forward[0]++, "F");
            add_pass(schedule, schedule->backward[1]++, "B");
        }
        add_overlapped(schedule, 1);
    }
    schedule->phase = HALF_OVERLAP;
    for (int64_t i = 0; i < later_stages; i++) {
        add_loss(schedule);
        add_pass(schedule, schedule->backward[1]++, "B");
        add_overlapped(schedule, 1);
    }
}

struct table *dualpipev_schedule(struct arena *arena, int64_t stage, int64_t stages, int64_t microbatches)
{
    struct schedule schedule = {
        table_new(arena, "schedule", "name:text, type"), WARM_UP, !stage, {0, microbatches}, {0, microbatches}};
    int64_t later_stages = stages - 1 - stage;
    for (int64_t i = 0; i < 2 * later_stages; i++)
        add_pass(&schedule, schedule.forward[0]++, "");
    schedule.phase = BOTH_FORWARD;
    for (int64_t i = 0; i < 2 * (stage + 1); i++)
        add_pass(&schedule, schedule.forward[i % 2]++, "");
    add_steady_phases(&schedule, later_stages, microbatches - stages - later_stages);
    /* The chunks take turns, the second first, until it has nothing left. */
    for (int64_t i = 0; i <= stage + stages; i++) {
        int chunk = i % 2 == 0 && schedule.backward[1] < 2 * microbatches;
        schedule.phase = i <= stage ? BOTH_BACKWARD : COOL_DOWN;
        if (chunk && i <= stage)
            add_loss(&schedule);
        add_pass(&schedule, schedule.backward[chunk]++, "B");
    }
    return schedule.blocks;
}
