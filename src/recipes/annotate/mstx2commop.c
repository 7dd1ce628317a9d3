/* mstx2commop: a copy of each rank's database, with its communication operators made from mstx ranges. */
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/annotate/marked_operators.h"
#include "recipes/recipe.h"
#include "recipes/standout.h"

static const struct result_spec ADDED = {"MarkedCommunicationOps",
                                         "marked_communication_ops.csv",
                                         "The operators that were added to each rank's copy, by type and group.",
                                         {CHART_BAR, "OpType", "TotalNs"}};

static bool map(struct mapper *mapper)
{
    bool has_operators;
    if (!map_begin_edits(mapper, true) || !has_communication_operators(mapper, &has_operators))
        return false;
    if (has_operators) {
        map_note(mapper, "the database has its communication operators already, so no copy was made");
        return true;
    }
    struct table *operators = add_marked_operators(mapper);
    if (!operators)
        return false;
    if (!operators->row_count)
        return map_lacks(mapper, "no mstx range on the device describes a collective. They are recorded with %s",
                         "mstx=True (earlier msprof_tx=True), in a program that communicates");
    table_add_constant(operators, "Rank", INT(mapper->rank));
    const struct table *added = table_aggregate(mapper->arena, operators, "Rank, OpType, GroupName",
                                                "Count=size(Rank), Elements=sum(Elements), TotalNs=sum(durationNs)");
    map_emit(mapper, "added", table_sort(mapper->arena, added, "OpType, GroupName"));
    return true;
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *added = reduce_gather(reducer, "added");
    if (!added) {
        reduce_say(reducer, NULL, "Nothing to do: every rank has the table COMMUNICATION_OP.");
        return true;
    }
    reduce_result(reducer, &ADDED, added);
    struct rank_set ranks = rank_set_of(arena, table_ints(added, "Rank"), added->row_count);
    reduce_say(reducer, NULL, "Copies of rank%s %s, with COMMUNICATION_OP added, are in %s/%s.",
               ranks.count > 1 ? "s" : "", rank_set_format(arena, ranks), reducer->job->results_folder,
               reducer->recipe->folder);
    say_costliest(reducer, table_aggregate(arena, added, "OpType", "Count=sum(Count), TotalNs=sum(TotalNs)"),
                  "Type=OpType, Count, TotalNs", "TotalNs", "The costliest types");
    return true;
}

const struct recipe mstx2commop_recipe = {
    .name = "mstx2commop",
    .question = "Which collectives ran, in a profile that has only mstx ranges? (writes a copy of each rank)",
    .version = 1,
    .folder = "Mstx2Commop",
    .results = {&ADDED},
    .rounds = {{.map = map, .reduce = reduce, .writes_files = true}},
};
