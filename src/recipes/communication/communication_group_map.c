/* communication_group_map: the communication groups, their members, and what the framework uses each for. */
#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/communication/analyzer.h"
#include "recipes/communication/declared_groups.h"
#include "recipes/communication/rank_lists.h"

static const struct need OPERATORS = {"CommAnalyzerTime", ANALYZER_KEYS};

static const struct result_spec MAPPING = {
    "CommunicationGroupMapping", "communication_group_mapping.csv",
    "Each group that communicated, with its declared members, or else with those that were seen in it.",
    .has_own_database = true};
static const struct result_spec MEMBERS = {
    "CommunicationGroupMembers", "communication_group_members.csv",
    "Each member of each group. `seen` is 0 for one that was only declared: it was not profiled, or was silent."};

static bool map(struct mapper *mapper)
{
    const struct table *operators = analyzer_read(mapper, &OPERATORS);
    if (!operators)
        return false;
    struct table *seen =
        table_distinct(mapper->arena, table_select(mapper->arena, operators, "type, group_name"), "type, group_name");
    table_add_constant(seen, "rank_id", INT(mapper->rank));
    map_emit(mapper, "seen", seen);
    /* Beside analysis.db the peer looks for groups only in the rank's database, and its results show it. */
    return (mapper->location->form == FORM_TEXT && mapper->location->analysis) || map_declared_groups(mapper);
}

static struct table *with_seen(struct table *members, bool seen)
{
    table_add_constant(members, "seen", INT(seen));
    return members;
}

static void say_kinds(struct reducer *reducer, const struct table *mapping, const struct table *members)
{
    struct arena *arena = reducer->arena;
    const struct table *sizes = table_aggregate(arena, members, "type, group_name", "size=size(rank_id)");
    const struct table *kinds =
        table_aggregate(arena, table_join(arena, mapping, sizes, "type, group_name", JOIN_INNER), "pg_name, type, size",
                        "Groups=size(size)");
    reduce_say(reducer,
               table_select(arena, table_top(arena, kinds, "-Groups, -size, pg_name, type", 10),
                            "Use=pg_name, Type=type, Groups, Ranks in each=size"),
               "%zu group%s:", mapping->row_count, mapping->row_count == 1 ? "" : "s");
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *seen = reduce_gather(reducer, "seen");
    if (!seen->row_count)
        return reduce_lacks(reducer, "no communication operator lies in the chosen step");
    const struct table *declared = reduce_declared_groups(reducer);
    const struct table *groups =
        table_distinct(arena, table_select(arena, seen, "type, group_name"), "type, group_name");
    struct table *listed = table_join(
        arena, groups, table_drop_nulls(arena, table_select(arena, declared, "group_name, rank_id=rank"), "rank_id"),
        "group_name", JOIN_INNER);

    const struct table *in_set[] = {listed, table_join(arena, seen, listed, "group_name", JOIN_ANTI)};
    struct table *mapping = table_join(
        arena, table_rank_lists(arena, table_concat(arena, in_set, 2), "type, group_name", "rank_id", LIST_COMPACT),
        table_distinct(arena, declared, "group_name"), "group_name", JOIN_LEFT);
    const struct text **ids = table_texts(mapping, "group_id"), **kinds = table_texts(mapping, "pg_name");
    for (size_t row = 0; row < mapping->row_count; row++)
        if (!ids[row])
            ids[row] = kinds[row] = text_of(arena, "");
    mapping = table_select(arena, table_sort(arena, mapping, "type, group_name"),
                           "type, rank_set=ranks, group_name, group_id, pg_name");

    const struct table *parts[] = {
        with_seen(table_select(arena, seen, NULL), true),
        with_seen(table_join(arena, listed, seen, "type, group_name, rank_id", JOIN_ANTI), false)};
    const struct table *members = table_sort(arena, table_concat(arena, parts, 2), "type, group_name, rank_id");
    reduce_result(reducer, &MAPPING, mapping);
    reduce_result(reducer, &MEMBERS, members);
    say_kinds(reducer, mapping, members);
    return true;
}

const struct recipe communication_group_map_recipe = {
    .name = "communication_group_map",
    .question = "Which communication groups are there, and which ranks are in each?",
    .version = 1,
    .folder = "CommunicationGroupMap",
    .results = {&MAPPING, &MEMBERS},
    .rounds = {{{&OPERATORS, &METADATA}, map, reduce}},
};
