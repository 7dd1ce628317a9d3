#include "recipes/diagnosis/cluster/overview.h"

#include "base/aggregate.h"
#include "base/convert.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/texts.h"

const struct result_spec OVERVIEW_RANKS = {
    "DiagnoseRanks",
    "ranks.csv",
    "Each rank's waiting in a mean step, and how much of the others' leads back to it.",
    {CHART_BAR, "Rank", "BlamedNs"}};
const struct result_spec OVERVIEW_STEPS = {
    "DiagnoseSteps", "steps.csv", "Each rank's time in each step.", {CHART_LINE, "Rank", "ComputeNs", "Step"}};
const struct result_spec OVERVIEW_WAITS = {"DiagnoseWaits", "waits.csv",
                                           "Each rank's waiting and transfer in each group, in a mean step."};
const struct result_spec OVERVIEW_BLAMES = {"DiagnoseBlames", "blames.csv",
                                            "Each rank's waiting in a mean step, by the rank that it leads back to."};

static struct value whole(struct arena *arena, double ns)
{
    return (struct value){COLUMN_INT, convert_real(arena, round(ns), COLUMN_INT)};
}

static struct table *list_ranks(const struct cluster *cluster)
{
    struct arena *arena = cluster->arena;
    struct table *ranks = table_new(
        arena, "ranks", "Rank, Host:text, HostUid:text, Device, Stage, ClockOffsetNs, WaitNs, TransferNs, BlamedNs");
    for (const struct member *member = cluster->members; member < cluster->members + cluster->member_count; member++) {
        double wait = 0, transfer = 0, steps = (double)member->step_count;
        for (size_t i = 0; i < member->slot_count; i++) {
            wait += cluster->slots[member->first_slot + i].wait_ns;
            transfer += cluster->slots[member->first_slot + i].transfer_ns;
        }
        TABLE_APPEND(ranks, INT(member->rank), TEXT(member->host ? text_of(arena, member->host) : NULL),
                     TEXT(member->uid), INT(member->device), INT(member->stage), whole(arena, member->clock_offset_ns),
                     whole(arena, wait / steps), whole(arena, transfer / steps),
                     whole(arena, member->blamed_ns / steps));
    }
    return ranks;
}

static struct table *list_waits(const struct cluster *cluster)
{
    struct arena *arena = cluster->arena;
    struct table *waits =
        table_new(arena, "waits", "Rank, GroupName:text, Role:text, Count, LastCount, WaitNs, TransferNs, CausedNs");
    for (const struct slot *slot = cluster->slots; slot < cluster->slots + cluster->slot_count; slot++) {
        const struct group *group = &cluster->groups[slot->group];
        double steps = (double)cluster->members[slot->member].step_count;
        TABLE_APPEND(waits, INT(cluster->members[slot->member].rank), TEXT(group->name), TEXT(group->role),
                     INT(slot->count), INT(slot->last_count), whole(arena, slot->wait_ns / steps),
                     whole(arena, slot->transfer_ns / steps), whole(arena, slot->caused_ns / steps));
    }
    return waits;
}

static struct table *list_blames(const struct cluster *cluster)
{
    struct arena *arena = cluster->arena;
    struct table *blames = table_new(arena, "blames", "Rank, WaitedFor, WaitNs");
    for (const struct member *member = cluster->members; member < cluster->members + cluster->member_count; member++)
        for (size_t i = 0; i < member->blame_count; i++)
            TABLE_APPEND(blames, INT(member->rank), INT(cluster->members[member->blames[i].origin].rank),
                         whole(arena, member->blames[i].ns / (double)member->step_count));
    return table_sort(arena, blames, "Rank, -WaitNs, WaitedFor");
}

static struct table *list_steps(const struct cluster *cluster)
{
    struct table *steps =
        table_select(cluster->arena, cluster->step_table,
                     "Rank, Step, StepNs, ComputeNs, FusedNs, ExposedCommunicationNs, FreeNs, FrequencyMhz");
    int64_t *ids = table_add_ints(steps, "Step");
    for (size_t row = 0; row < steps->row_count; row++)
        ids[row] = cluster->steps[row].id == WHOLE_CAPTURE ? NULL_INT : cluster->steps[row].id;
    return steps;
}

void overview_publish(struct inquiry *inquiry, const struct waits *waits)
{
    enum { MOST_SHOWN = 10 };
    struct arena *arena = inquiry->arena;
    const struct cluster *cluster = inquiry->cluster;
    struct findings *findings = inquiry->findings;
    const struct table *ranks = list_ranks(cluster), *steps = list_steps(cluster);
    reduce_result(findings->reducer, &OVERVIEW_RANKS, ranks);
    reduce_result(findings->reducer, &OVERVIEW_STEPS, steps);
    reduce_result(findings->reducer, &OVERVIEW_WAITS, list_waits(cluster));
    reduce_result(findings->reducer, &OVERVIEW_BLAMES, list_blames(cluster));

    const struct table *means = table_aggregate(
        arena, steps, NULL, "compute=mean(ComputeNs), exposed=mean(ExposedCommunicationNs), free=mean(FreeNs)");
    const struct figure figures[] = {
        {"step_time", NULL, SAY.step_time, cluster->step_ns, UNIT_NS},
        {"compute", NULL, SAY.compute, table_reals(means, "compute")[0], UNIT_NS},
        {"exposed_communication", NULL, SAY.exposed, table_reals(means, "exposed")[0], UNIT_NS},
        {"free", NULL, SAY.free, table_reals(means, "free")[0], UNIT_NS},
        {"waiting", NULL, SAY.waiting, waits->total_ns / (double)cluster->step_count, UNIT_NS},
        {"world_size", cluster->survey.capture->world_size ? NULL : "at_least", SAY.world_size,
         (double)cluster->world_size, UNIT_NUMBER},
        {"pipeline_stages", NULL, SAY.stage_count, (double)cluster->stage_count, UNIT_NUMBER},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        findings_figure(findings, figures[i]);
    if (waits->total_ns > 0)
        findings_section(findings, SAY.blame_title, SAY.blame_text,
                         table_select(arena, table_top(arena, ranks, "-BlamedNs", MOST_SHOWN),
                                      "Rank, Host, Device, Stage, BlamedNs, WaitNs, TransferNs, ClockOffsetNs"));
}
