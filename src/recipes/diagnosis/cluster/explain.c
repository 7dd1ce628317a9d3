#include "recipes/diagnosis/cluster/explain.h"

#include "recipes/diagnosis/cluster/texts.h"

#define WAIT_SOURCE "COMMUNICATION_OP.startNs, endNs, opName, groupName"

void finding_set_saving(const struct inquiry *inquiry, struct finding *finding, double saving_ns)
{
    enum { HOURS_A_DAY = 24 };
    const struct cluster *cluster = inquiry->cluster;
    finding->saving_ns = saving_ns >= 0.5 ? fmin(saving_ns, cluster->step_ns) : 0; /* less is a replay's rounding */
    finding->saving_share = cluster->step_ns > 0 ? finding->saving_ns / cluster->step_ns : 0;
    finding->npu_hours_per_day = finding->saving_share * HOURS_A_DAY * (double)cluster->world_size;
    finding->severity = inquiry_crosses(inquiry, "diagnose.high_cost", finding->saving_share)     ? LEVEL_HIGH
                        : inquiry_crosses(inquiry, "diagnose.medium_cost", finding->saving_share) ? LEVEL_MEDIUM
                                                                                                  : LEVEL_LOW;
}

static void set_places(const struct cluster *cluster, struct finding *finding, const struct fault_case *each)
{
    struct arena *arena = cluster->arena;
    struct rank_set ranks = {0}, steps = {0};
    for (size_t i = 0; i < each->fault_count; i++) {
        const struct fault *fault = each->faults[i];
        ARENA_PUSH(arena, ranks.items, ranks.count, cluster->members[fault->member].rank);
        if (fault->other < cluster->member_count)
            ARENA_PUSH(arena, ranks.items, ranks.count, cluster->members[fault->other].rank);
        for (size_t at = 0; at < fault->steps.count; at++)
            ARENA_PUSH(arena, steps.items, steps.count, fault->steps.items[at]);
    }
    finding->ranks = rank_set_of(arena, ranks.items, ranks.count);
    finding->steps = rank_set_of(arena, steps.items, steps.count);
    if (finding->steps.count == cluster->step_ids.count)
        finding->steps.count = 0;
    finding->hosts = ARENA_ARRAY(arena, const char *, finding->ranks.count);
    finding->devices = ARENA_ARRAY(arena, int64_t, finding->ranks.count);
    for (size_t i = 0; i < finding->ranks.count; i++) {
        const struct member *member = &cluster->members[cluster_member_of(cluster, finding->ranks.items[i])];
        finding->hosts[i] = member->host;
        finding->devices[i] = member->device;
    }
}

static struct phrase subject(const struct inquiry *inquiry, const struct fault_case *each,
                             const struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct fault *worst = each->faults[0];
    struct phrase ranks = phrase_ranks(arena, finding->ranks), member = member_phrase(inquiry, worst->member);
    switch (each->extent) {
    case EXTENT_ONE:
        return worst->kind != FAULT_LINK ? member
                                         : PHRASE_FILL(arena, each->fault_count > 1 ? SAY.link_between : SAY.link_from,
                                                       member, member_phrase(inquiry, worst->other));
    case EXTENT_NODE:
        return PHRASE_FILL(arena, SAY.whole_node, phrase_plain(inquiry->cluster->members[worst->member].host), ranks);
    case EXTENT_ROTATES:
        return PHRASE_FILL(arena, SAY.rotating, ranks);
    case EXTENT_HUB:
        return PHRASE_FILL(arena, SAY.links_of, phrase_number(arena, (int64_t)each->fault_count),
                           member_phrase(inquiry, each->hub));
    default:
        return ranks;
    }
}

/* The first action takes the fault away, so it has the replay's gain. */
static void add_actions(const struct inquiry *inquiry, struct finding *finding, const struct action *const *actions,
                        struct phrase where)
{
    for (size_t i = 0; i < MOST_ACTIONS && actions[i]; i++) {
        struct action *action = finding_action(finding, actions[i]);
        action->text = PHRASE_FILL(inquiry->arena, action->text, where);
        action->most_gain_ns = finding->saving_ns;
        action->least_gain_ns *= finding->saving_ns;
    }
}

static void add_blame(const struct cluster *cluster, struct finding *finding, const struct waits *waits)
{
    double blamed = 0;
    for (size_t i = 0; i < finding->ranks.count; i++)
        blamed += cluster->members[cluster_member_of(cluster, finding->ranks.items[i])].blamed_ns;
    if (waits->total_ns > 0)
        finding_fact(finding, SAY.blamed_share, blamed / waits->total_ns, UNIT_SHARE,
                     "sum(waiting that leads back here) / sum(duration - shortest duration)", WAIT_SOURCE);
}

static struct finding *explain_case(struct inquiry *inquiry, const struct fault_case *each, const struct waits *waits)
{
    struct arena *arena = inquiry->arena;
    const struct fault *worst = each->faults[0];
    const struct fault_texts *texts = &FAULT_TEXTS[worst->kind];
    struct finding *finding = findings_add(inquiry->findings, texts->cause, (struct phrase){0}, texts->why);
    finding->detail = worst->kind == FAULT_HOST ? STALL_TEXTS[worst->stall].detail : texts->detail;
    finding->scope = each->extent == EXTENT_NODE ? "node" : each->extent == EXTENT_ROTATES ? "rotating" : NULL;
    set_places(inquiry->cluster, finding, each);
    finding_set_saving(inquiry, finding, each->saving_ns);
    struct phrase where = subject(inquiry, each, finding), when = phrase_plain("");
    if (finding->steps.count)
        when = PHRASE_FILL(arena, finding->steps.count > 1 ? SAY.in_steps : SAY.in_step,
                           phrase_plain(rank_set_format(arena, finding->steps)));
    finding->summary =
        PHRASE_FILL(arena, texts->summary, where, phrase_quantity(arena, worst->measure, texts->unit), when);
    finding->root_cause = phrase_then(arena, finding->root_cause, worst->specifics);
    if (each->extent == EXTENT_NODE || each->extent == EXTENT_ROTATES)
        finding->root_cause =
            phrase_then(arena, finding->root_cause, each->extent == EXTENT_NODE ? SAY.node_why : SAY.rotating_why);
    if (finding->saving_ns < worst->excess_ns / (double)inquiry->cluster->step_ids.count / 4 &&
        worst->kind < FAULT_RETRANSMITS)
        finding->root_cause = phrase_then(arena, finding->root_cause, SAY.hidden);
    for (size_t i = 0; i < worst->draft.evidence_count; i++)
        ARENA_PUSH(arena, finding->evidence, finding->evidence_count, worst->draft.evidence[i]);
    if (worst->kind != FAULT_IDLE_RANK && worst->kind != FAULT_RETRANSMITS)
        add_blame(inquiry->cluster, finding, waits);
    bool is_device = worst->kind == FAULT_SLOW_KERNELS || worst->kind == FAULT_FREQUENCY;
    add_actions(inquiry, finding,
                worst->kind == FAULT_HOST                     ? STALL_TEXTS[worst->stall].actions
                : is_device && each->extent == EXTENT_ROTATES ? ROTATING_ACTIONS
                                                              : texts->actions,
                where);
    return finding;
}

/* Unequal stages are how the job was laid out, and nearly every pipeline has them. Beside something that went wrong
 * they would bury it, so there they are a remark and a figure, not a finding. */
void explain_cases(struct inquiry *inquiry, struct cases cases, const struct waits *waits)
{
    struct findings *findings = inquiry->findings;
    for (size_t i = 0; i < cases.count; i++) {
        const struct fault_case *each = &cases.items[i];
        if (each->faults[0]->kind == FAULT_STAGES)
            findings_figure(findings, (struct figure){"even_stages_saving", NULL, SAY.even_stages_saving,
                                                      fmax(each->saving_ns, 0), UNIT_NS});
        if (each->faults[0]->kind != FAULT_STAGES || cases.count == 1) {
            explain_case(inquiry, each, waits);
            continue;
        }
        struct phrase text = PHRASE_FILL(inquiry->arena, SAY.stages_aside, each->faults[0]->specifics,
                                         phrase_quantity(inquiry->arena, fmax(each->saving_ns, 0), UNIT_NS));
        findings_section(findings, SAY.stages_title, text, NULL);
        reduce_say(findings->reducer, NULL, "%s", text.in[findings->verdict.language]);
    }
}

void explain_absent(struct inquiry *inquiry, const struct waits *waits, double saving_ns)
{
    struct arena *arena = inquiry->arena;
    const struct cluster *cluster = inquiry->cluster;
    double wait_ns = waits->absent_ns / (double)cluster->step_count, share = wait_ns / cluster->step_ns;
    struct phrase who = cluster->absent.count ? phrase_ranks(arena, cluster->absent) : SAY.other_ranks;
    if ((!cluster->absent.count && !(wait_ns > 0)) ||
        !findings_check(inquiry->findings, "diagnose.absent_wait", NULL, share, who))
        return;
    const struct fault_texts *texts = &FAULT_TEXTS[FAULT_ABSENT];
    struct finding *finding =
        findings_add(inquiry->findings, texts->cause,
                     PHRASE_FILL(arena, texts->summary, who, phrase_quantity(arena, wait_ns, UNIT_NS)), texts->why);
    finding->ranks = cluster->absent;
    finding_set_saving(inquiry, finding, saving_ns);
    finding_evidence(finding, "diagnose.absent_wait", share, "sum(least of the members' longest waits) / step",
                     "Notify_Wait in COMMUNICATION_TASK_INFO and TASK, or CommAnalyzerTime.wait_time");
    add_actions(inquiry, finding, texts->actions, who);
}
