#include "recipes/diagnosis/cluster/balance.h"

#include "recipes/diagnosis/cluster/median.h"
#include "recipes/diagnosis/cluster/texts.h"

#define COMPUTE_SOURCE "TASK.startNs, endNs, or StepTraceTime.computing"

static double work_ns(const struct step *step)
{
    return step->compute_ns / step->speed;
}

double balance_mean_work_ns(const struct cluster *cluster, const struct step *step)
{
    size_t peers = cluster->peers.of_row[step - cluster->steps];
    double sum = 0;
    for (size_t i = cluster->peer_rows.starts[peers]; i < cluster->peer_rows.starts[peers + 1]; i++)
        sum += work_ns(&cluster->steps[cluster->peer_rows.rows[i]]);
    return sum / (double)step->peer_count;
}

const bool *balance_find_idle(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    const struct cluster *cluster = inquiry->cluster;
    bool *has_idle = ARENA_ZEROS(arena, bool, cluster->step_count);
    double *works = ARENA_ARRAY(arena, double, cluster->member_count);
    struct fault **faults = ARENA_ZEROS(arena, struct fault *, cluster->member_count);
    struct worst lightest = {"diagnose.idle_rank"};
    for (size_t peers = 0; peers < cluster->peers.count; peers++) {
        const uint32_t *rows = cluster->peer_rows.rows + cluster->peer_rows.starts[peers];
        size_t count = cluster->peers.sizes[peers];
        if (count < 2 || cluster->members[cluster->steps[rows[0]].member].detail == DETAIL_ARRIVALS)
            continue;
        for (size_t i = 0; i < count; i++)
            works[i] = work_ns(&cluster->steps[rows[i]]);
        double busy = upper_median(works, count);
        bool is_found = false;
        for (size_t i = 0; i < count; i++) {
            const struct step *step = &cluster->steps[rows[i]];
            if (!worst_note(inquiry, &lightest, work_ns(step) / busy, step->member))
                continue;
            struct fault **fault = &faults[step->member];
            if (!*fault) {
                *fault = fault_add(inquiry, FAULT_IDLE_RANK, step->member);
                (*fault)->measure = work_ns(step) / busy;
                evidence_locate(finding_evidence(&(*fault)->draft, lightest.threshold, (*fault)->measure,
                                                 "computing / peers' upper median", COMPUTE_SOURCE),
                                cluster, step);
            }
            fault_add_step(inquiry, *fault, step->id, busy - work_ns(step));
            is_found = true;
        }
        for (size_t i = 0; i < count; i++)
            has_idle[rows[i]] = is_found;
    }
    worst_record(inquiry, &lightest, (struct phrase){0});
    return has_idle;
}

void balance_find_late(struct inquiry *inquiry, const bool *is_explained)
{
    const struct cluster *cluster = inquiry->cluster;
    struct worst latest = {"diagnose.late_arrival"};
    bool has_kernels = true;
    for (size_t m = 0; m < cluster->member_count; m++) {
        const struct member *member = &cluster->members[m];
        struct fault *fault = NULL;
        const struct step *first = NULL;
        double usual = 0;
        has_kernels &= member->detail == DETAIL_KERNELS;
        for (size_t row = member->first_step; row < member->first_step + member->step_count; row++) {
            const struct step *step = &cluster->steps[row];
            if (is_explained[row] || step->peer_count < 2 ||
                !worst_note(inquiry, &latest, step->compute_ns / step->usual_compute_ns, m))
                continue;
            double excess = step->compute_ns - step->usual_compute_ns;
            fault = fault ? fault : fault_add(inquiry, FAULT_LATE, m);
            first = first ? first : step;
            fault_add_step(inquiry, fault, step->id, excess);
            fault_add_remedy(inquiry, fault, member->detail == DETAIL_KERNELS ? REMEDY_KERNELS : REMEDY_ALL_GAPS,
                             step->id, NULL, member->detail == DETAIL_KERNELS ? excess / step->compute_ns : excess);
            usual += step->usual_compute_ns;
        }
        if (!fault)
            continue;
        fault->measure = 1 + fault->excess_ns / usual;
        evidence_locate(
            finding_evidence(&fault->draft, latest.threshold, fault->measure, "time / peers' median",
                             member->detail == DETAIL_ARRIVALS ? "COMMUNICATION_OP.startNs, endNs" : COMPUTE_SOURCE),
            cluster, first);
    }
    if (!has_kernels)
        worst_record(inquiry, &latest, (struct phrase){0});
}

/* For each stage, the median rank's work in a mean step; NaN where that is unknown. Returns their mean. */
static double stage_works(const struct cluster *cluster, double *works)
{
    double *of_members = ARENA_ARRAY(cluster->arena, double, cluster->member_count), mean = 0;
    for (size_t stage = 0; stage < cluster->stage_count; stage++) {
        size_t count = 0;
        for (const struct member *member = cluster->members; member < cluster->members + cluster->member_count;
             member++) {
            if (member->stage != stage || member->detail == DETAIL_ARRIVALS)
                continue;
            of_members[count] = 0;
            for (size_t i = 0; i < member->step_count; i++)
                of_members[count] += work_ns(&cluster->steps[member->first_step + i]) / (double)member->step_count;
            count++;
        }
        mean += (works[stage] = lower_median(of_members, count)) / (double)cluster->stage_count;
    }
    return mean;
}

static struct phrase stage_ranks(const struct cluster *cluster, size_t stage)
{
    struct rank_set ranks = {0};
    for (size_t m = 0; m < cluster->member_count; m++)
        if (cluster->members[m].stage == stage)
            ARENA_PUSH(cluster->arena, ranks.items, ranks.count, cluster->members[m].rank);
    return phrase_ranks(cluster->arena, ranks);
}

void balance_find_stages(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    const struct cluster *cluster = inquiry->cluster;
    double *works = ARENA_ARRAY(arena, double, cluster->stage_count), mean = stage_works(cluster, works);
    if (cluster->stage_count < 2 || !(mean > 0))
        return;
    size_t heavy = 0, light = 0;
    for (size_t stage = 0; stage < cluster->stage_count; stage++) {
        heavy = works[stage] > works[heavy] ? stage : heavy;
        light = works[stage] < works[light] ? stage : light;
    }
    if (!findings_check(inquiry->findings, "diagnose.uneven_stages", NULL, works[heavy] / mean,
                        stage_ranks(cluster, heavy)))
        return;
    struct fault *first = NULL;
    for (size_t m = 0; m < cluster->member_count; m++) {
        if (cluster->members[m].stage != heavy)
            continue;
        struct fault *fault = fault_add(inquiry, FAULT_STAGES, m);
        first = first ? first : fault;
    }
    if (!first)
        return;
    first->measure = works[heavy] / mean;
    first->excess_ns = (works[heavy] - mean) * (double)cluster->step_ids.count;
    first->specifics =
        PHRASE_FILL(arena, SAY.stage_times, stage_ranks(cluster, heavy), phrase_quantity(arena, works[heavy], UNIT_NS),
                    stage_ranks(cluster, light), phrase_quantity(arena, works[light], UNIT_NS));
    finding_evidence(&first->draft, "diagnose.uneven_stages", first->measure,
                     "max(stage's median) / mean(stage's median)", COMPUTE_SOURCE);
    finding_fact(&first->draft, SAY.heaviest_stage, works[heavy], UNIT_NS, "median(computing a step)", COMPUTE_SOURCE);
    finding_fact(&first->draft, SAY.lightest_stage, works[light], UNIT_NS, "median(computing a step)", COMPUTE_SOURCE);
}

double *balance_cuts(const struct cluster *cluster, enum fault_kind kind)
{
    double *cuts = ARENA_ZEROS(cluster->arena, double, cluster->member_count);
    double *works = ARENA_ARRAY(cluster->arena, double, cluster->stage_count), mean = stage_works(cluster, works);
    double *fair = ARENA_ARRAY(cluster->arena, double, cluster->peers.count);
    for (size_t peers = 0; peers < cluster->peers.count; peers++)
        fair[peers] = balance_mean_work_ns(cluster, &cluster->steps[cluster->peers.first_row[peers]]);
    for (size_t m = 0; m < cluster->member_count; m++) {
        const struct member *member = &cluster->members[m];
        double own = 0, wanted = 0;
        for (size_t row = member->first_step; row < member->first_step + member->step_count; row++) {
            own += work_ns(&cluster->steps[row]);
            wanted += fair[cluster->peers.of_row[row]];
        }
        double cut = 1 - (kind == FAULT_STAGES ? mean / works[member->stage] : wanted / own);
        cuts[m] = isfinite(cut) ? cut : 0;
    }
    return cuts;
}
