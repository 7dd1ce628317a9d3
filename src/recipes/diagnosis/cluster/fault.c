#include "recipes/diagnosis/cluster/fault.h"

#include "recipes/diagnosis/cluster/texts.h"

struct fault *fault_add(struct inquiry *inquiry, enum fault_kind kind, size_t member)
{
    struct fault *fault = ARENA_NEW(inquiry->arena, struct fault);
    *fault = (struct fault){.kind = kind,
                            .member = member,
                            .other = inquiry->cluster->member_count,
                            .draft = {inquiry->findings},
                            .remedies = table_new(inquiry->arena, "remedies", REMEDY_COLUMNS)};
    ARENA_PUSH(inquiry->arena, inquiry->faults, inquiry->fault_count, fault);
    return fault;
}

void fault_add_step(struct inquiry *inquiry, struct fault *fault, int64_t id, double excess_ns)
{
    ARENA_PUSH(inquiry->arena, fault->steps.items, fault->steps.count, id);
    fault->excess_ns += excess_ns;
}

void fault_add_remedy(struct inquiry *inquiry, struct fault *fault, enum remedy remedy, int64_t step,
                      const struct text *name, double amount)
{
    TABLE_APPEND(fault->remedies, INT(inquiry->cluster->members[fault->member].rank), INT(remedy), INT(step),
                 TEXT(name), INT(NULL_INT), INT(NULL_INT), REAL(amount));
}

bool inquiry_crosses(const struct inquiry *inquiry, const char *threshold, double value)
{
    return threshold_is_crossed(inquiry->findings->thresholds, threshold, value);
}

bool worst_note(const struct inquiry *inquiry, struct worst *worst, double value, size_t member)
{
    if (!isfinite(value))
        return false;
    struct threshold threshold = threshold_named(inquiry->findings->thresholds, worst->threshold);
    bool is_above = threshold.crossing == WHEN_ABOVE;
    if (!worst->is_set || (is_above ? value > worst->value : value < worst->value))
        *worst = (struct worst){worst->threshold, value, member, true};
    return is_above ? value > threshold.value : value < threshold.value;
}

void worst_record(const struct inquiry *inquiry, const struct worst *worst, struct phrase advice)
{
    if (worst->is_set)
        findings_check(inquiry->findings, worst->threshold, NULL, worst->value, member_phrase(inquiry, worst->member));
    else if (advice.in[ENGLISH])
        findings_cannot_check(inquiry->findings, worst->threshold, NULL, advice);
}

struct phrase member_phrase(const struct inquiry *inquiry, size_t member)
{
    struct arena *arena = inquiry->arena;
    if (member == inquiry->cluster->member_count)
        return SAY.unprofiled_rank;
    struct member *of = &inquiry->cluster->members[member];
    struct phrase rank = phrase_ranks(arena, (struct rank_set){&of->rank, 1}), place = phrase_plain(of->host);
    if (of->device != NULL_INT)
        place = phrase_and(arena, place, PHRASE_FILL(arena, SAY.device, phrase_number(arena, of->device)));
    return place.in[ENGLISH] ? PHRASE_FILL(arena, SAY.with_aside, rank, place) : rank;
}

void evidence_locate(struct evidence *evidence, const struct cluster *cluster, const struct step *step)
{
    evidence->rank = cluster->members[step->member].rank;
    evidence->start_ns = step->start_ns;
    evidence->end_ns = step->start_ns + (int64_t)step->length_ns;
}
