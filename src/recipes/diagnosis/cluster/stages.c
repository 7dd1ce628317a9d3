#include "recipes/diagnosis/cluster/stages.h"

#include "base/group.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/comparison.h"

/* A stage's first reference. */
struct delegate {
    const struct member *member;
    const struct table *kernels; /* NULL if the stage has none */
};

static struct delegate *find_delegates(const struct cluster *cluster, const struct lineup *lineup,
                                       const struct reducer *reducer)
{
    struct delegate *delegates = ARENA_ZEROS(cluster->arena, struct delegate, cluster->stage_count);
    for (size_t i = 0; i < lineup->reference_count; i++) {
        const struct member *member = &cluster->members[lineup->references[i]];
        if (!delegates[member->stage].kernels)
            delegates[member->stage] =
                (struct delegate){member, reduce_of_rank(reducer, cluster->arena, "kernels", member->rank)};
    }
    return delegates;
}

/* Without shapes, another stage's kernels of the same name may be of any size. */
static double speed_by_shapes(const struct table *comparison)
{
    return comparison_has_shapes(comparison) ? comparison_speed(comparison) : NULL_REAL;
}

/* The stage whose speed against all of them together is the lower median; the stages' count if there is none. */
static size_t median_stage(const struct cluster *cluster, const struct delegate *delegates, const struct reference *all)
{
    struct table *speeds = table_new(cluster->arena, "speeds", "stage, speed:real");
    for (size_t stage = 0; stage < cluster->stage_count; stage++)
        if (delegates[stage].kernels)
            TABLE_APPEND(speeds, INT(stage),
                         REAL(speed_by_shapes(comparison_make(cluster->arena, delegates[stage].kernels, all))));
    speeds = table_sort(cluster->arena, table_drop_nulls(cluster->arena, speeds, "speed"), "speed");
    return speeds->row_count ? (size_t)table_ints(speeds, "stage")[(speeds->row_count - 1) / 2] : cluster->stage_count;
}

static void lower_usual(struct cluster *cluster, struct step *step, double speed, double healthy_mhz)
{
    size_t peers = cluster->peers.of_row[step - cluster->steps];
    step->stand_in_speed = speed;
    for (size_t i = cluster->peer_rows.starts[peers]; i < cluster->peer_rows.starts[peers + 1]; i++) {
        struct step *peer = &cluster->steps[cluster->peer_rows.rows[i]];
        peer->usual_compute_ns /= speed;
        peer->usual_mhz = fmax(peer->usual_mhz, healthy_mhz);
    }
}

bool stages_find_slow(struct inquiry *inquiry, const struct lineup *lineup, const struct reducer *reducer)
{
    struct arena *arena = inquiry->arena;
    struct cluster *cluster = inquiry->cluster;
    if (cluster->stage_count < 2)
        return false;
    const struct delegate *delegates = find_delegates(cluster, lineup, reducer);
    struct reference all = reference_of_stage(arena, cluster, lineup, reducer, EVERY_STAGE);
    size_t usual = median_stage(cluster, delegates, &all);
    if (usual == cluster->stage_count)
        return false;
    struct reference healthy = reference_of_stage(arena, cluster, lineup, reducer, usual);
    bool is_any_slow = false;
    for (size_t stage = 0; stage < cluster->stage_count; stage++) {
        if (stage == usual || !delegates[stage].kernels)
            continue;
        size_t count;
        struct table **steps =
            table_split(arena, comparison_make(arena, delegates[stage].kernels, &healthy), "step", &count);
        for (size_t i = 0; i < count; i++) {
            int64_t id = table_ints(steps[i], "step")[0];
            double speed = speed_by_shapes(steps[i]);
            if (!(speed > 1) || !inquiry_crosses(inquiry, "diagnose.slow_kernels", speed))
                continue;
            struct step *step = cluster_step(cluster, delegates[stage].member, id);
            const struct step *other = cluster_step(cluster, delegates[usual].member, id);
            /* One that is slower than its own peers does not speak for them. */
            if (!step || lineup->is_suspect[step - cluster->steps])
                continue;
            lower_usual(cluster, step, speed, other ? other->usual_mhz : NULL_REAL);
            is_any_slow = true;
        }
    }
    return is_any_slow;
}
