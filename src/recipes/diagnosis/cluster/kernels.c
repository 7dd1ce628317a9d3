#include "recipes/diagnosis/cluster/kernels.h"

#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/balance.h"
#include "recipes/diagnosis/cluster/comparison.h"
#include "recipes/diagnosis/cluster/texts.h"

#define KERNEL_SOURCE "TASK.startNs, endNs; COMPUTE_TASK_INFO.name, inputShapes"

/* One step of a suspect. */
struct examined {
    struct step *step;
    const struct table *names;      /* its rows of the comparison */
    double own_ns, usual_ns, speed; /* `speed` is NaN if unknown */
    bool has_shapes;
};

struct suspect {
    size_t member;
    struct examined *steps;
    size_t count;
};

struct judging {
    struct inquiry *inquiry;
    struct worst speed, work, frequency;
};

static bool has_low_frequency(const struct inquiry *inquiry, const struct step *step)
{
    return inquiry_crosses(inquiry, "diagnose.frequency", step->mhz / step->usual_mhz);
}

static enum fault_kind cause_of_slowness(const struct inquiry *inquiry, const struct step *step)
{
    return has_low_frequency(inquiry, step) ? FAULT_FREQUENCY : FAULT_SLOW_KERNELS;
}

static struct examined examine(const struct inquiry *inquiry, struct step *step, const struct table *names)
{
    double own = comparison_sum(names, "own");
    struct examined examined = {
        step, names, own, table_reals(names, "usualStep")[0], comparison_speed(names), comparison_has_shapes(names)};
    /* A reference may be light only because a hot expert took its tokens, so the median must be passed too. */
    if (examined.usual_ns < step->usual_compute_ns * own / step->compute_ns)
        examined.usual_ns = step->usual_compute_ns * own / step->compute_ns;
    /* Without shapes, a peer that runs dummy batches looks like a very fast device. */
    if (!examined.has_shapes && !has_low_frequency(inquiry, step) &&
        inquiry_crosses(inquiry, "diagnose.idle_rank", 1 / examined.speed))
        examined.speed = NULL_REAL;
    return examined;
}

static struct suspect examine_suspect(struct inquiry *inquiry, const struct lineup *lineup, size_t m,
                                      const struct table *comparison)
{
    const struct member *member = &inquiry->cluster->members[m];
    struct suspect suspect = {m};
    size_t count;
    struct table **steps = table_split(inquiry->arena, comparison, "step", &count);
    for (size_t i = 0, row = member->first_step, end = row + member->step_count; i < count; i++) {
        while (row < end && inquiry->cluster->steps[row].id != table_ints(steps[i], "step")[0])
            row++;
        if (row < end && lineup->is_suspect[row])
            ARENA_PUSH(inquiry->arena, suspect.steps, suspect.count,
                       examine(inquiry, &inquiry->cluster->steps[row], steps[i]));
    }
    return suspect;
}

/* "The extra time is mostly in a (1.30x), b (1.29x)", from a table of name, own and usual. */
static struct phrase name_kernels(struct arena *arena, const struct table *rows)
{
    enum { MOST_NAMED = 3 };
    struct table *names = table_aggregate(arena, rows, "name", "own=sum(own), usual=sum(usual)");
    double *extra = table_add_reals(names, "extra"), total = 0;
    for (size_t row = 0; row < names->row_count; row++)
        total += extra[row] = table_reals(names, "own")[row] - table_reals(names, "usual")[row];
    names = table_top(arena, names, "-extra", MOST_NAMED);
    struct phrase list = {0};
    for (size_t row = 0; row < names->row_count && table_reals(names, "extra")[row] > total / 20; row++) {
        double ratio = table_reals(names, "own")[row] / table_reals(names, "usual")[row];
        struct phrase name = phrase_plain(table_texts(names, "name")[row]->chars);
        list = phrase_and(arena, list,
                          PHRASE_FILL(arena, SAY.with_aside, name,
                                      isfinite(ratio) ? phrase_quantity(arena, ratio, UNIT_TIMES) : SAY.only_here));
    }
    return list.in[ENGLISH] ? PHRASE_FILL(arena, SAY.which_kernels, list) : list;
}

/* A name's own ratio where it has one, so that a fault in some kernels is taken from just those. */
static double speed_of_name(const struct examined *examined, size_t row)
{
    double matched = table_reals(examined->names, "matched")[row],
           expected = table_reals(examined->names, "expected")[row];
    if (examined->step->speed == 1)
        return isnan(examined->speed) ? 1 : examined->speed;
    if (matched > 0 && expected > 0)
        return matched / expected;
    double ratio = table_reals(examined->names, "own")[row] / table_reals(examined->names, "usual")[row];
    return ratio < 1 + (examined->speed - 1) / 4 && ratio > 0.98 ? 1 : examined->speed;
}

static void add_slowness(struct inquiry *inquiry, const struct suspect *suspect, enum fault_kind kind)
{
    struct arena *arena = inquiry->arena;
    struct table *named = table_new(arena, "named", "name:text, own:real, usual:real");
    struct fault *fault = NULL;
    const struct step *first = NULL;
    double matched = 0, expected = 0, mhz = 0, usual_mhz = 0;
    bool has_shapes = true;
    for (const struct examined *at = suspect->steps; at < suspect->steps + suspect->count; at++) {
        if (at->step->speed == 1 || cause_of_slowness(inquiry, at->step) != kind)
            continue;
        fault = fault ? fault : fault_add(inquiry, kind, suspect->member);
        first = first ? first : at->step;
        fault_add_step(inquiry, fault, at->step->id, at->own_ns * (1 - 1 / at->speed));
        matched += comparison_sum(at->names, "matched");
        expected += comparison_sum(at->names, "expected");
        mhz += at->step->mhz;
        usual_mhz += at->step->usual_mhz;
        has_shapes &= at->has_shapes;
        for (size_t row = 0; row < at->names->row_count; row++) {
            const struct text *name = table_texts(at->names, "name")[row];
            double own = table_reals(at->names, "own")[row], speed = speed_of_name(at, row);
            fault_add_remedy(inquiry, fault, REMEDY_KERNELS, at->step->id, name, 1 - 1 / speed);
            TABLE_APPEND(named, TEXT(name), REAL(own), REAL(own / speed));
        }
    }
    if (!fault)
        return;
    fault->measure = matched / expected;
    fault->specifics = phrase_then(arena, name_kernels(arena, named), has_shapes ? (struct phrase){0} : SAY.no_shapes);
    evidence_locate(finding_evidence(&fault->draft, "diagnose.slow_kernels", fault->measure,
                                     "sum(duration) / sum(count * peers' mean duration)", KERNEL_SOURCE),
                    inquiry->cluster, first);
    if (!isnan(mhz))
        finding_evidence(&fault->draft, "diagnose.frequency", mhz / usual_mhz, "mean MHz / peers' median",
                         "AICORE_FREQ.freq");
    if (kind == FAULT_FREQUENCY) {
        double count = (double)fault->steps.count;
        fault->specifics =
            phrase_then(arena,
                        PHRASE_FILL(arena, SAY.frequencies, phrase_quantity(arena, mhz / count, UNIT_MHZ),
                                    phrase_quantity(arena, usual_mhz / count, UNIT_MHZ)),
                        fault->specifics);
    }
}

/* Once one step crosses the threshold, so do the rank's steps that have the same cause and come half as far. */
static void judge_speed(struct judging *self, const struct suspect *suspect, enum fault_kind kind)
{
    struct inquiry *inquiry = self->inquiry;
    const struct examined *end = suspect->steps + suspect->count;
    bool is_slow = false;
    for (const struct examined *at = suspect->steps; at < end; at++)
        if (cause_of_slowness(inquiry, at->step) == kind)
            is_slow |= worst_note(inquiry, &self->speed, at->speed, suspect->member);
    for (const struct examined *at = suspect->steps; is_slow && at < end; at++)
        if (cause_of_slowness(inquiry, at->step) == kind && at->speed > 1 &&
            inquiry_crosses(inquiry, self->speed.threshold, 2 * at->speed - 1))
            at->step->speed = at->speed;
    add_slowness(inquiry, suspect, kind);
}

static double work_ratio(const struct examined *examined)
{
    return examined->own_ns / (isnan(examined->speed) ? 1 : examined->speed) / examined->usual_ns;
}

/* Work does not go away, so the rank is brought to its peers' mean. Each name gives its part of the excess. */
static void add_work_remedies(struct inquiry *inquiry, struct fault *fault, const struct examined *at,
                              struct table *named)
{
    const double *own = table_reals(at->names, "own"), *usual = table_reals(at->names, "usual");
    const struct text **names = table_texts(at->names, "name");
    double *extra = ARENA_ARRAY(inquiry->arena, double, at->names->row_count), total = 0;
    for (size_t row = 0; row < at->names->row_count; row++) {
        double fair = own[row] / speed_of_name(at, row);
        total += extra[row] = fmax(fair - usual[row], 0);
        TABLE_APPEND(named, TEXT(names[row]), REAL(fair), REAL(usual[row]));
    }
    double excess = fmax(at->step->compute_ns / at->step->speed - balance_mean_work_ns(inquiry->cluster, at->step), 0);
    fault_add_step(inquiry, fault, at->step->id, excess);
    for (size_t row = 0; row < at->names->row_count; row++)
        if (extra[row] > 0)
            fault_add_remedy(inquiry, fault, REMEDY_KERNELS, at->step->id, names[row],
                             extra[row] / own[row] * fmin(excess / total, 1));
}

static void judge_work(struct judging *self, const struct suspect *suspect, const bool *has_idle_peers)
{
    struct inquiry *inquiry = self->inquiry;
    struct table *named = table_new(inquiry->arena, "named", "name:text, own:real, usual:real");
    struct fault *fault = NULL;
    const struct step *first = NULL;
    bool is_loaded = false;
    double own = 0, usual = 0;
    /* A step with idle peers has that as its cause, so it does not lower the threshold for the other steps. */
    for (const struct examined *at = suspect->steps; at < suspect->steps + suspect->count; at++)
        is_loaded |= worst_note(inquiry, &self->work, work_ratio(at), suspect->member) &&
                     !has_idle_peers[at->step - inquiry->cluster->steps];
    for (const struct examined *at = suspect->steps; is_loaded && at < suspect->steps + suspect->count; at++) {
        if (has_idle_peers[at->step - inquiry->cluster->steps] || !isfinite(work_ratio(at)) ||
            !inquiry_crosses(inquiry, self->work.threshold, 2 * work_ratio(at) - 1))
            continue;
        fault = fault ? fault : fault_add(inquiry, FAULT_MORE_WORK, suspect->member);
        first = first ? first : at->step;
        add_work_remedies(inquiry, fault, at, named);
        own += work_ratio(at) * at->usual_ns;
        usual += at->usual_ns;
    }
    if (!fault)
        return;
    fault->measure = own / usual;
    fault->specifics = name_kernels(inquiry->arena, named);
    evidence_locate(finding_evidence(&fault->draft, self->work.threshold, fault->measure,
                                     "sum(duration) / kernel speed / peers' sum(duration)", KERNEL_SOURCE),
                    inquiry->cluster, first);
}

void kernels_judge(struct inquiry *inquiry, const struct lineup *lineup, const struct reducer *reducer)
{
    struct arena *arena = inquiry->arena;
    struct cluster *cluster = inquiry->cluster;
    struct judging self = {inquiry, {"diagnose.slow_kernels"}, {"diagnose.more_work"}, {"diagnose.frequency"}};
    struct reference *references = ARENA_ZEROS(arena, struct reference, cluster->stage_count);
    struct suspect *suspects = NULL;
    size_t count = 0;
    for (size_t i = 0; i < lineup->suspect_count; i++) {
        const struct member *member = &cluster->members[lineup->suspects[i]];
        const struct table *kernels = reduce_of_rank(reducer, arena, "kernels", member->rank);
        if (!kernels)
            continue;
        if (!references[member->stage].by_step)
            references[member->stage] = reference_of_stage(arena, cluster, lineup, reducer, member->stage);
        ARENA_PUSH(arena, suspects, count,
                   examine_suspect(inquiry, lineup, lineup->suspects[i],
                                   comparison_make(arena, kernels, &references[member->stage])));
        judge_speed(&self, &suspects[count - 1], FAULT_SLOW_KERNELS);
        judge_speed(&self, &suspects[count - 1], FAULT_FREQUENCY);
    }
    const bool *has_idle_peers = balance_find_idle(inquiry);
    bool *is_explained = arena_copy(arena, has_idle_peers, cluster->step_count, sizeof(bool));
    for (size_t i = 0; i < count; i++) {
        judge_work(&self, &suspects[i], has_idle_peers);
        for (size_t at = 0; at < suspects[i].count; at++)
            is_explained[suspects[i].steps[at].step - cluster->steps] |= !isnan(suspects[i].steps[at].usual_ns);
    }
    if (lineup->passed_over)
        reduce_note(inquiry->findings->reducer,
                    "only the kernels of the %zu ranks that compute longest were compared; "
                    "%zu more ranks compute for longer than their peers",
                    lineup->suspect_count, lineup->passed_over);
    bool has_peers = false, has_kernels = true;
    for (const struct step *step = cluster->steps; step < cluster->steps + cluster->step_count; step++) {
        has_peers |= step->peer_count > 1;
        has_kernels &= cluster->members[step->member].detail == DETAIL_KERNELS;
        if (step->peer_count > 1)
            worst_note(inquiry, &self.frequency, step->mhz / step->usual_mhz, step->member);
    }
    if (has_peers && has_kernels && !lineup->suspect_count) { /* no rank computes for longer than its peers at all */
        worst_note(inquiry, &self.speed, 1, 0);
        worst_note(inquiry, &self.work, 1, 0);
    }
    worst_record(inquiry, &self.speed,
                 !has_peers    ? SAY.need_peers
                 : has_kernels ? SAY.need_like_kernels
                               : SAY.need_kernels);
    worst_record(inquiry, &self.work, (struct phrase){0});
    worst_record(inquiry, &self.frequency, has_peers ? SAY.need_frequency : (struct phrase){0});
    balance_find_late(inquiry, is_explained);
}
