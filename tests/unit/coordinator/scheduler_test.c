/* The scheduler against a model of what it has handed out, through seeded schedules of faults. */
#include "coordinator/scheduler.h"

#include <stdlib.h>

#include "support/check.h"

enum { SCHEDULES = 10000, MOST_SHARDS = 60, NODES = 4, MOST_WORKERS = 512, MOST_SLOTS = 3, MOST_STEPS = 20000 };
enum { LEASES = LEASES_A_SLOT * MOST_SLOTS, FATES = FATE_STRANDED + 1 };

static const int64_t SECOND_NS = 1000000000, PATIENCE_NS = 30 * (int64_t)1000000000;

struct model_worker {
    bool is_alive, is_hung;
    size_t node, slots;
    struct {
        bool is_held, is_moot;
        size_t shard;
    } leases[LEASES];
};

struct model_shard {
    size_t nodes[2];
    bool is_deadly;
    size_t settled, starts, blamed_losses, losses, releases;
};

struct model {
    struct scheduler_listener listener;
    struct scheduler *scheduler;
    uint64_t random;
    int64_t now_ns;
    struct model_worker workers[MOST_WORKERS];
    size_t worker_count, shard_count;
    struct model_shard shards[MOST_SHARDS];
    struct shard_terms terms[MOST_SHARDS];
    size_t fates[FATES], twins, late_releases;
};

static bool can_see(const struct shard_terms *terms, size_t node)
{
    return !terms->node_count || terms->nodes[0] == node || terms->nodes[terms->node_count - 1] == node;
}

static void settle(struct scheduler_listener *listener, size_t number, enum shard_fate fate)
{
    struct model *model = (struct model *)listener;
    struct model_shard *shard = &model->shards[number];
    assert_int_equal(shard->settled++, 0);
    assert_int_equal(shard->releases, fate == FATE_DONE);
    model->fates[fate]++;
    if (fate == FATE_POISON)
        assert_true(shard->blamed_losses >= 2);
    if (fate == FATE_IN_DOUBT)
        assert_true(model->terms[number].runs_once && shard->losses == 1);
    for (size_t i = 0; fate == FATE_STRANDED && i < model->worker_count; i++)
        assert_false(model->workers[i].is_alive && can_see(&model->terms[number], model->workers[i].node));
}

static void cancel(struct scheduler_listener *listener, size_t worker, size_t lease)
{
    struct model_worker *loser = &((struct model *)listener)->workers[worker];
    assert_true(loser->is_alive && loser->leases[lease].is_held && !loser->leases[lease].is_moot);
    loser->leases[lease].is_moot = true;
}

static void offer(struct model *model, size_t number)
{
    struct model_worker *worker = &model->workers[number];
    for (size_t lease, shard; (shard = scheduler_next(model->scheduler, number, &lease, model->now_ns)) != NO_SHARD;) {
        struct model_shard *state = &model->shards[shard];
        assert_true(lease < LEASES_A_SLOT * worker->slots && !worker->leases[lease].is_held);
        assert_true(!state->settled && can_see(&model->terms[shard], worker->node));
        size_t copies = ++state->starts - state->losses;
        assert_true(model->terms[shard].runs_once ? state->starts == 1 : copies <= 2);
        model->twins += copies == 2;
        for (size_t other = 0; other < LEASES; other++)
            if (worker->leases[other].is_held && !worker->leases[other].is_moot)
                assert_true(worker->leases[other].shard != shard && !state->blamed_losses);
        worker->leases[lease] = (__typeof__(worker->leases[0])){true, false, shard};
    }
}

static void join(struct model *model)
{
    struct model_worker worker = {true, false, random_below(&model->random, NODES),
                                  1 + random_below(&model->random, MOST_SLOTS)};
    assert_true(model->worker_count < MOST_WORKERS);
    assert_int_equal(scheduler_join(model->scheduler, worker.node, worker.slots), model->worker_count);
    model->workers[model->worker_count++] = worker;
}

static void lose(struct model *model, size_t number, bool is_blamed)
{
    struct model_worker *worker = &model->workers[number];
    worker->is_alive = false;
    for (size_t lease = 0; lease < LEASES; lease++) {
        if (worker->leases[lease].is_held && !worker->leases[lease].is_moot) {
            model->shards[worker->leases[lease].shard].losses++;
            model->shards[worker->leases[lease].shard].blamed_losses += is_blamed;
        }
    }
    scheduler_leave(model->scheduler, number, is_blamed, model->now_ns);
}

static void finish_one(struct model *model, size_t number)
{
    struct model_worker *worker = &model->workers[number];
    size_t lease = random_below(&model->random, LEASES);
    for (size_t tried = 0; tried < LEASES && !worker->leases[lease].is_held; tried++)
        lease = (lease + 1) % LEASES;
    size_t shard = worker->leases[lease].is_moot ? NO_SHARD : worker->leases[lease].shard;
    assert_int_equal(scheduler_holds(model->scheduler, number, lease), worker->leases[lease].is_held);
    if (!worker->leases[lease].is_held)
        return;
    assert_int_equal(scheduler_shard_of(model->scheduler, number, lease), shard);
    if (shard != NO_SHARD && model->shards[shard].is_deadly) {
        lose(model, number, true);
        return;
    }
    if (shard != NO_SHARD)
        model->shards[shard].releases++;
    model->late_releases += shard == NO_SHARD;
    worker->leases[lease].is_held = false;
    scheduler_release(model->scheduler, number, lease, model->now_ns);
}

static void step(struct model *model, uint64_t faults_in_100)
{
    size_t alive[MOST_WORKERS], count = 0;
    for (size_t i = 0; i < model->worker_count; i++)
        if (model->workers[i].is_alive)
            alive[count++] = i;
    uint64_t roll = random_below(&model->random, 100);
    size_t number = count ? alive[random_below(&model->random, count)] : 0;
    if (!count || (roll >= 96 && count < 6)) {
        join(model);
    } else if (roll >= 80) {
        model->now_ns += (int64_t)random_below(&model->random, 5 * (uint64_t)SECOND_NS);
        scheduler_tick(model->scheduler, model->now_ns);
    } else if (roll < faults_in_100) {
        if (roll % 3)
            lose(model, number, roll % 3 == 1);
        else
            model->workers[number].is_hung = true;
    } else if (roll >= 70 && roll < 76) {
        model->workers[number].slots = 1 + random_below(&model->random, MOST_SLOTS);
        scheduler_resize(model->scheduler, number, model->workers[number].slots);
    } else if (!model->workers[number].is_hung) {
        finish_one(model, number);
    } else if (roll >= 76) { /* its heartbeats are missed, or it wakes up */
        model->workers[number].is_hung = false;
        if (roll % 2)
            lose(model, number, true);
    }
    for (size_t i = 0; i < model->worker_count; i++)
        if (model->workers[i].is_alive)
            offer(model, i);
}

static void run_batch(struct model *model, uint64_t faults_in_100, bool has_deadly)
{
    model->shard_count = random_below(&model->random, MOST_SHARDS + 1);
    for (size_t i = 0; i < model->shard_count; i++) {
        size_t node = random_below(&model->random, NODES);
        model->shards[i] =
            (struct model_shard){{node, (node + 1) % NODES}, has_deadly && !random_below(&model->random, 20)};
        model->terms[i] = (struct shard_terms){model->shards[i].nodes, random_below(&model->random, 3),
                                               !random_below(&model->random, 10)};
    }
    for (size_t i = 0; i < model->worker_count; i++)
        for (size_t lease = 0; lease < LEASES; lease++)
            model->workers[i].leases[lease].is_moot = true;
    scheduler_begin(model->scheduler, model->terms, model->shard_count, model->now_ns);
    for (size_t steps = 0; scheduler_unsettled(model->scheduler); steps++) {
        assert_true(steps < MOST_STEPS);
        step(model, faults_in_100);
    }
    for (size_t i = 0; i < model->shard_count; i++) {
        const struct model_shard *shard = &model->shards[i];
        assert_int_equal(shard->settled, 1);
        /* With no other fault, a sound shard is never taken for the deadly one that shared its worker. */
        if (!faults_in_100 && !shard->is_deadly && !model->terms[i].runs_once && !model->terms[i].node_count)
            assert_int_equal(shard->releases, 1);
    }
}

static void every_shard_is_settled_exactly_once(void **state)
{
    struct model *model = ARENA_NEW(*state, struct model);
    struct arena *arena = arena_child(*state);
    model->listener = (struct scheduler_listener){settle, cancel};
    for (uint64_t seed = 0; seed < SCHEDULES; seed++) {
        model->scheduler = scheduler_create(arena, &model->listener, PATIENCE_NS);
        model->random = seed;
        model->worker_count = 0;
        for (int batch = 0; batch < 2; batch++)
            run_batch(model, seed % 5 * 3, seed % 2);
        arena_reset(arena);
    }
    for (size_t fate = 0; fate < FATES; fate++)
        assert_true(model->fates[fate] > 100);
    assert_true(model->twins > 100 && model->late_releases > 100);
}

static void a_worker_gets_no_more_than_its_most_leases(void **state)
{
    enum { SHARDS = 1000 };
    struct scheduler *scheduler = scheduler_create(*state, NULL, PATIENCE_NS);
    size_t worker = scheduler_join(scheduler, 0, 2), lease, given = 0;
    scheduler_begin(scheduler, ARENA_ZEROS(*state, struct shard_terms, SHARDS), SHARDS, 0);
    scheduler_resize(scheduler, worker, SIZE_MAX);
    while (scheduler_next(scheduler, worker, &lease, 0) != NO_SHARD)
        assert_int_equal(lease, given++);
    assert_int_equal(given, 128);
    scheduler_resize(scheduler, worker, 0);
    assert_int_equal(scheduler_slots(scheduler), 1);
    assert_int_equal(scheduler_next(scheduler, worker, &lease, 0), NO_SHARD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(every_shard_is_settled_exactly_once),
                                       ARENA_TEST(a_worker_gets_no_more_than_its_most_leases)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
