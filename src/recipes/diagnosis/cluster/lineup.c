/* Choosing the suspects, and the healthy ranks to hold them against. */
#include "base/sort.h"
#include "recipes/diagnosis/cluster/kernels.h"

enum { MOST_SUSPECTS = 256, REFERENCES = 3 };

/* A rank may be slow and yet have less work, so suspicion starts short of the thresholds. */
static double suspicious_ratio(const struct inquiry *inquiry)
{
    const struct table *thresholds = inquiry->findings->thresholds;
    double least =
        fmin(threshold_value(thresholds, "diagnose.slow_kernels"), threshold_value(thresholds, "diagnose.more_work"));
    return 1 + (least - 1) * 2 / 3;
}

/* The worst step is always looked into, so that a healthy job can be told how near it came. */
static void mark_steps(const struct inquiry *inquiry, bool *is_suspect)
{
    const struct cluster *cluster = inquiry->cluster;
    double limit = suspicious_ratio(inquiry), worst = 1;
    size_t worst_row = cluster->step_count;
    for (size_t row = 0; row < cluster->step_count; row++) {
        const struct step *step = &cluster->steps[row];
        double ratio = step->compute_ns / step->usual_compute_ns;
        if (cluster->members[step->member].detail != DETAIL_KERNELS)
            continue;
        is_suspect[row] = ratio > limit && ratio > 1;
        if (ratio > worst) {
            worst = ratio;
            worst_row = row;
        }
    }
    if (worst_row < cluster->step_count)
        is_suspect[worst_row] = true;
}

struct lineup kernels_choose(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    const struct cluster *cluster = inquiry->cluster;
    struct lineup lineup = {ARENA_ZEROS(arena, bool, cluster->step_count)};
    mark_steps(inquiry, lineup.is_suspect);
    struct table *members = table_new(arena, "members", "member, standsIn, suspectSteps, excess:real, distance:real");
    for (size_t m = 0; m < cluster->member_count; m++) {
        const struct member *member = &cluster->members[m];
        double excess = 0, distance = 0;
        size_t count = 0;
        bool stands_in = false;
        for (size_t row = member->first_step; row < member->first_step + member->step_count; row++) {
            double beyond = cluster->steps[row].compute_ns - cluster->steps[row].usual_compute_ns;
            count += lineup.is_suspect[row];
            excess += lineup.is_suspect[row] ? beyond : 0;
            distance += fabs(beyond);
            stands_in |= cluster->steps[row].stand_in_speed > 0;
        }
        if (member->detail == DETAIL_KERNELS)
            TABLE_APPEND(members, INT(m), INT(stands_in), INT(count), REAL(excess), REAL(distance));
    }
    size_t *wanted = ARENA_ZEROS(arena, size_t, cluster->stage_count);
    for (size_t stage = 0; cluster->stage_count > 1 && stage < MIN_OF(cluster->stage_count, (size_t)MOST_SUSPECTS);
         stage++)
        wanted[stage] = 1;
    members = table_sort(arena, members, "-excess");
    for (size_t row = 0; row < members->row_count && table_ints(members, "suspectSteps")[row]; row++) {
        size_t member = (size_t)table_ints(members, "member")[row];
        if (row >= MOST_SUSPECTS) {
            lineup.passed_over++;
            continue;
        }
        ARENA_PUSH(arena, lineup.suspects, lineup.suspect_count, member);
        wanted[cluster->members[member].stage] = REFERENCES;
    }
    const int64_t *healthiest = table_ints(table_sort(arena, members, "-standsIn, suspectSteps, distance"), "member");
    for (size_t row = 0; row < members->row_count; row++) {
        size_t *count = &wanted[cluster->members[healthiest[row]].stage];
        if (*count) {
            --*count;
            ARENA_PUSH(arena, lineup.references, lineup.reference_count, (size_t)healthiest[row]);
        }
    }
    return lineup;
}
