/* The order of stages and batches, the memory budget, and cancellation, on any number of threads. */
#include "base/pipeline.h"

#include <sched.h>

#include "support/check.h"

enum { STAGES = 24, FLOWS = 12, BATCHES = 50, DEPTH = 3, BUDGET_BYTES = 100, NEVER = STAGES };

struct totals {
    atomic_uint_fast64_t held_bytes;
    atomic_int open_count, mistakes;
};

struct trial {
    struct flow flow;
    struct totals *totals;
    struct stage stages[STAGES];
    size_t failing; /* the stage that fails, or NEVER */
    bool is_done[STAGES];
    int end_count;
    struct error failure;
};

/* The plain fields are passed from thread to thread by the pipeline alone, which TSan checks. */
struct relay {
    struct totals *totals;
    size_t slots[DEPTH];
    atomic_size_t taken_count;
    size_t stop_count;
};

static void make(void *context, size_t index, size_t slot)
{
    struct relay *relay = context;
    relay->totals->mistakes += index >= relay->taken_count + DEPTH;
    sched_yield();
    relay->slots[slot] = index;
}

static bool take(void *context, size_t slot)
{
    struct relay *relay = context;
    relay->totals->mistakes += relay->slots[slot] != relay->taken_count;
    return ++relay->taken_count < relay->stop_count;
}

static bool run(void *context, size_t index, struct error *error)
{
    struct trial *trial = context;
    for (size_t i = 0; i < index; i++)
        if (trial->stages[i].gives & trial->stages[index].needs)
            trial->totals->mistakes += !trial->is_done[i];
    if (index % 8 == 0) {
        struct relay relay = {trial->totals, .stop_count = index == 8 ? 7 : BATCHES};
        flow_batches(&trial->flow, (struct batches){BATCHES, DEPTH, make, take, &relay});
        trial->totals->mistakes += !trial->flow.has_failed && relay.taken_count != relay.stop_count;
    }
    trial->is_done[index] = index != trial->failing;
    return trial->is_done[index] || error_set(error, "stage %zu", index);
}

static bool begin(struct flow *flow, struct error *error)
{
    (void)error;
    struct trial *trial = (struct trial *)flow;
    bool is_alone = ++trial->totals->open_count == 1;
    uint64_t held_bytes = atomic_fetch_add(&trial->totals->held_bytes, flow->memory_bytes) + flow->memory_bytes;
    trial->totals->mistakes += held_bytes > BUDGET_BYTES && !(is_alone && held_bytes == flow->memory_bytes);
    for (size_t i = 0; i < STAGES; i++)
        flow_add(flow, trial->stages[i]);
    return true;
}

static void end(struct flow *flow, const struct error *failure)
{
    struct trial *trial = (struct trial *)flow;
    trial->totals->held_bytes -= flow->memory_bytes;
    trial->totals->open_count--;
    trial->end_count++;
    if (failure)
        trial->failure = *failure;
}

static void check_trial(struct arena *arena, const struct trial *trial, size_t threads)
{
    assert_int_equal(trial->end_count, 1);
    assert_string_equal(trial->failure.message,
                        trial->failing == NEVER ? "" : arena_printf(arena, "stage %zu", trial->failing));
    for (size_t i = 0; i < STAGES; i++)
        if (trial->failing == NEVER || threads == 1)
            assert_int_equal(trial->is_done[i], i < trial->failing);
}

static void random_flows_keep_their_order_and_budget_and_fail_alone(void **state)
{
    for (uint64_t round = 0; round < 16; round++) {
        uint64_t seed = round;
        struct totals totals = {0};
        struct trial *trials = ARENA_ZEROS(*state, struct trial, FLOWS);
        struct flow *flows[FLOWS];
        for (size_t f = 0; f < FLOWS; f++) {
            trials[f] = (struct trial){{begin, end, random_below(&seed, 3 * BUDGET_BYTES / 2)},
                                       &totals,
                                       .failing = f % 3 ? NEVER : random_below(&seed, STAGES)};
            for (size_t i = 0; i < STAGES; i++)
                trials[f].stages[i] =
                    (struct stage){run, &trials[f], i, random_below(&seed, 64), 1U << random_below(&seed, 12)};
            flows[f] = &trials[f].flow;
        }
        size_t threads = 1 + round % 4 * 2;
        pipeline_run(flows, FLOWS, threads, BUDGET_BYTES);
        assert_int_equal(totals.mistakes, 0);
        for (size_t f = 0; f < FLOWS; f++)
            check_trial(*state, &trials[f], threads);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(random_flows_keep_their_order_and_budget_and_fail_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
