#include "recipes/diagnosis/cluster/hosts.h"

#include "base/select.h"
#include "recipes/diagnosis/cluster/texts.h"

#define IDLE_SOURCE "STEP_TIME, TASK and COMMUNICATION_OP: startNs, endNs"

static bool is_delay(const struct inquiry *inquiry, const struct step *step, double excess_ns)
{
    double share = excess_ns / step->length_ns;
    return excess_ns > 0 && inquiry_crosses(inquiry, "diagnose.host_delay_ns", excess_ns) &&
           (inquiry_crosses(inquiry, "diagnose.host_delay_alone", share) ||
            (inquiry_crosses(inquiry, "diagnose.host_delay", share) &&
             inquiry_crosses(inquiry, "diagnose.host_idle", step->idle_ns / step->usual_idle_ns)));
}

struct table *hosts_choose(struct inquiry *inquiry)
{
    const struct cluster *cluster = inquiry->cluster;
    struct table *chosen = table_new(inquiry->arena, "hosts", "row, rank, step, excess:real");
    struct worst delay = {"diagnose.host_delay"}, idle = {"diagnose.host_idle"};
    for (size_t row = 0; row < cluster->step_count; row++) {
        const struct step *step = &cluster->steps[row];
        const struct member *member = &cluster->members[step->member];
        if (step->peer_count < 2 || member->detail == DETAIL_ARRIVALS)
            continue;
        double excess = step->idle_ns - step->usual_idle_ns;
        worst_note(inquiry, &delay, excess / step->length_ns, step->member);
        worst_note(inquiry, &idle, step->idle_ns / step->usual_idle_ns, step->member);
        if (is_delay(inquiry, step, excess))
            TABLE_APPEND(chosen, INT(row), INT(member->rank), INT(step->id), REAL(excess));
    }
    worst_record(inquiry, &delay, (struct phrase){0});
    worst_record(inquiry, &idle, (struct phrase){0});
    return chosen;
}

/* `stalls` has one member's steps with one kind of stall. */
static void add_fault(struct inquiry *inquiry, const struct table *stalls)
{
    const struct cluster *cluster = inquiry->cluster;
    const int64_t *rows = table_ints(stalls, "row"), *starts = table_ints(stalls, "startNs"),
                  *ends = table_ints(stalls, "endNs");
    const struct member *member = &cluster->members[cluster->steps[rows[0]].member];
    enum stall stall = (enum stall)table_ints(stalls, "stall")[0];
    /* In graph mode a gap may be kernels that the trace lacks, so it takes the host's own records to blame the host. */
    bool is_doubtful = member->has_graph && stall >= STALL_SYNC;
    struct fault *fault = fault_add(inquiry, is_doubtful ? FAULT_LATE : FAULT_HOST, cluster->steps[rows[0]].member);
    double length = 0, idle = 0, usual_idle = 0, usual_own = 0;
    size_t longest = 0;
    for (size_t i = 0; i < stalls->row_count; i++) {
        const struct step *step = &cluster->steps[rows[i]];
        double excess = table_reals(stalls, "excess")[i];
        fault_add_step(inquiry, fault, step->id, excess);
        fault_add_remedy(inquiry, fault,
                         stall == STALL_GAPS || member->detail != DETAIL_KERNELS ? REMEDY_ALL_GAPS
                                                                                 : REMEDY_LONGEST_GAPS,
                         step->id, NULL, excess);
        length += step->length_ns;
        idle += step->idle_ns;
        usual_idle += step->usual_idle_ns;
        usual_own += step->usual_own_ns;
        longest = ends[i] - starts[i] > ends[longest] - starts[longest] ? i : longest;
    }
    fault->stall = is_doubtful ? 0 : stall;
    fault->measure = is_doubtful ? 1 + fault->excess_ns / usual_own : fault->excess_ns / (double)stalls->row_count;
    fault->specifics = is_doubtful ? SAY.graph_gaps : STALL_TEXTS[stall].why;
    finding_evidence(&fault->draft, "diagnose.host_delay", fault->excess_ns / length, "(idle - peers' median) / step",
                     IDLE_SOURCE);
    finding_evidence(&fault->draft, "diagnose.host_idle", idle / usual_idle, "idle / peers' median", IDLE_SOURCE);
    if (member->detail != DETAIL_KERNELS)
        return;
    struct evidence *gap = finding_fact(&fault->draft, SAY.longest_gap, (double)(ends[longest] - starts[longest]),
                                        UNIT_NS, "next start - last end", STALL_TEXTS[stall].source);
    gap->rank = member->rank;
    gap->start_ns = starts[longest];
    gap->end_ns = ends[longest];
}

void hosts_judge(struct inquiry *inquiry, const struct table *stalls)
{
    if (!stalls)
        return;
    struct table *keyed = table_select(inquiry->arena, stalls, NULL);
    int64_t *members = table_add_ints(keyed, "member");
    for (size_t row = 0; row < keyed->row_count; row++) {
        const struct step *step = &inquiry->cluster->steps[table_ints(keyed, "row")[row]];
        /* A rank with less to compute is idle for longer with no fault in its host. So it must be late too, unless the
         * host's own records show a hold-up. */
        int64_t stall = table_ints(keyed, "stall")[row];
        if (stall == STALL_GC || stall == STALL_LAUNCH || stall == STALL_QUEUE ||
            is_delay(inquiry, step, step->compute_ns + step->idle_ns - step->usual_own_ns))
            members[row] = (int64_t)step->member;
    }
    keyed = table_drop_nulls(inquiry->arena, keyed, "member");
    size_t count;
    struct table **parts = table_split(inquiry->arena, keyed, "member, stall", &count);
    for (size_t i = 0; i < count; i++)
        add_fault(inquiry, parts[i]);
}
