#include "recipes/diagnosis/cluster/cases.h"

#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/balance.h"

/* Each costs a replay. Beyond this many of a kind, the lesser faults make one case together. */
enum { MOST_CASES_OF_A_KIND = 8, FEWEST_OF_MANY = 3 };

/* The faults of one kind that are in no case yet, the worst first. */
struct pool {
    struct inquiry *inquiry;
    struct cases *cases;
    struct fault **faults;
    size_t count;
};

typedef bool fault_test(const struct cluster *cluster, const struct fault *fault, const struct fault *like);

static size_t count_where(const struct pool *pool, fault_test *test, const struct fault *like)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->count; i++)
        count += test(pool->inquiry->cluster, pool->faults[i], like);
    return count;
}

static void take(struct pool *pool, enum extent extent, fault_test *test, const struct fault *like)
{
    struct arena *arena = pool->inquiry->arena;
    struct fault_case joined = {extent, like->member};
    size_t kept = 0;
    for (size_t i = 0; i < pool->count; i++) {
        struct fault *fault = pool->faults[i];
        if (!test(pool->inquiry->cluster, fault, like)) {
            pool->faults[kept++] = fault;
            continue;
        }
        ARENA_PUSH(arena, joined.faults, joined.fault_count, fault);
        joined.excess_ns += fault->excess_ns;
    }
    pool->count = kept;
    joined.extent = joined.fault_count == 1 ? EXTENT_ONE : extent;
    ARENA_PUSH(arena, pool->cases->items, pool->cases->count, joined);
}

static bool is_any(const struct cluster *cluster, const struct fault *fault, const struct fault *like)
{
    (void)cluster, (void)fault, (void)like;
    return true;
}

static bool has_same_ends(const struct cluster *cluster, const struct fault *fault, const struct fault *like)
{
    (void)cluster;
    return fault == like || (fault->member == like->other && fault->other == like->member);
}

static bool touches(const struct cluster *cluster, const struct fault *fault, const struct fault *like)
{
    (void)cluster;
    return fault->member == like->member || fault->other == like->member;
}

static bool shares_host(const struct cluster *cluster, const struct fault *fault, const struct fault *like)
{
    return cluster->members[fault->member].host_index == cluster->members[like->member].host_index;
}

static bool comes_and_goes(const struct cluster *cluster, const struct fault *fault, const struct fault *like)
{
    (void)like;
    return fault->steps.count < cluster->members[fault->member].step_count;
}

/* A host's ranks are one case if three quarters of them have the fault. */
static void take_nodes(struct pool *pool)
{
    const struct cluster *cluster = pool->inquiry->cluster;
    size_t *on_host = ARENA_ZEROS(cluster->arena, size_t, cluster->host_count);
    size_t *faulty = ARENA_ZEROS(cluster->arena, size_t, cluster->host_count);
    for (size_t m = 0; m < cluster->member_count; m++)
        on_host[cluster->members[m].host_index]++;
    for (size_t i = 0; i < pool->count; i++)
        faulty[cluster->members[pool->faults[i]->member].host_index]++;
    for (size_t i = 0; cluster->host_count > 1 && i < pool->count;) {
        const struct member *member = &cluster->members[pool->faults[i]->member];
        size_t host = member->host_index;
        if (member->host && faulty[host] > 1 && 4 * faulty[host] >= 3 * on_host[host])
            take(pool, EXTENT_NODE, shares_host, pool->faults[i]);
        else
            i++;
    }
}

/* Two ranks with a bad step each are two accidents. */
static bool rotates(const struct pool *pool)
{
    size_t ranks = 0, total = 0, most = 0, fewest = SIZE_MAX;
    struct rank_set steps = {0};
    for (size_t i = 0; i < pool->count; i++) {
        const struct fault *fault = pool->faults[i];
        if (!comes_and_goes(pool->inquiry->cluster, fault, NULL))
            continue;
        ranks++;
        total += fault->steps.count;
        most = MAX_OF(most, fault->steps.count);
        fewest = MIN_OF(fewest, fault->steps.count);
        for (size_t at = 0; at < fault->steps.count; at++)
            ARENA_PUSH(pool->inquiry->arena, steps.items, steps.count, fault->steps.items[at]);
    }
    return (ranks >= FEWEST_OF_MANY || (ranks == 2 && fewest > 1)) && 3 * most <= 2 * total &&
           rank_set_of(pool->inquiry->arena, steps.items, steps.count).count > most;
}

static void take_hubs(struct pool *pool)
{
    for (size_t i = 0; i < 2 * pool->count; i++) {
        struct fault end = {.member = i % 2 ? pool->faults[i / 2]->other : pool->faults[i / 2]->member};
        if (end.member < pool->inquiry->cluster->member_count && count_where(pool, touches, &end) >= FEWEST_OF_MANY) {
            take(pool, EXTENT_HUB, touches, &end);
            i = SIZE_MAX; /* start again */
        }
    }
}

static void join_pool(struct pool *pool, enum fault_kind kind)
{
    size_t first_case = pool->cases->count;
    if (kind >= FAULT_RETRANSMITS || (kind == FAULT_MORE_WORK && pool->count >= FEWEST_OF_MANY && !rotates(pool))) {
        take(pool, EXTENT_MANY, is_any, pool->faults[0]);
    } else if (kind == FAULT_LINK) {
        take_hubs(pool);
    } else {
        if (rotates(pool))
            take(pool, EXTENT_ROTATES, comes_and_goes, pool->faults[0]);
        if (kind != FAULT_MORE_WORK)
            take_nodes(pool);
    }
    while (pool->count) {
        bool is_last = pool->cases->count - first_case + 1 >= MOST_CASES_OF_A_KIND;
        take(pool, is_last ? EXTENT_MANY : EXTENT_ONE, is_last ? is_any : has_same_ends, pool->faults[0]);
    }
}

struct cases cases_join(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct cases cases = {0};
    struct table *faults = table_new(arena, "faults", "index, kind, stall, excess:real");
    for (size_t i = 0; i < inquiry->fault_count; i++)
        TABLE_APPEND(faults, INT(i), INT(inquiry->faults[i]->kind), INT(inquiry->faults[i]->stall),
                     REAL(inquiry->faults[i]->excess_ns));
    size_t count;
    struct table **kinds = table_split(arena, table_sort(arena, faults, "-excess"), "kind, stall", &count);
    for (size_t kind = 0; kind < count; kind++) {
        struct pool pool = {inquiry, &cases};
        for (size_t row = 0; row < kinds[kind]->row_count; row++)
            ARENA_PUSH(arena, pool.faults, pool.count, inquiry->faults[table_ints(kinds[kind], "index")[row]]);
        if (pool.count)
            join_pool(&pool, pool.faults[0]->kind);
    }
    return cases;
}

struct table *cases_plan(const struct inquiry *inquiry, struct cases cases)
{
    struct arena *arena = inquiry->arena;
    struct table_list parts = {0};
    ARENA_PUSH(arena, parts.items, parts.count, table_new(arena, "remedies", REMEDY_COLUMNS ", scenario"));
    for (size_t number = 0; number < cases.count; number++) {
        struct fault_case *each = &cases.items[number];
        enum fault_kind kind = each->faults[0]->kind;
        struct rank_set members = {0};
        for (size_t i = 0; i < each->fault_count; i++) {
            struct table *remedies = each->faults[i]->remedies;
            table_add_constant(remedies, "scenario", INT(number));
            ARENA_PUSH(arena, parts.items, parts.count, remedies);
            if (remedies->row_count)
                ARENA_PUSH(arena, members.items, members.count, (int64_t)each->faults[i]->member);
        }
        members = rank_set_of(arena, members.items, members.count);
        each->scenario = (struct scenario){
            number, members.items, members.count,
            kind == FAULT_STAGES || kind == FAULT_IDLE_RANK ? balance_cuts(inquiry->cluster, kind) : NULL,
            kind == FAULT_MORE_WORK};
    }
    return table_concat(arena, parts.items, parts.count);
}
