#include "cli/recipe_starts.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

static const char SQL_START[] =
    "-- @recipe 1\n"
    "-- @help Which types of kernel take the most time?\n"
    "-- @flag top_num int 10 How many types to list\n"
    "\n"
    "-- A map runs on each rank. `msprof-cluster schema -d DIR` lists what it can read.\n"
    "-- @map types\n"
    "SELECT type, count(*) AS calls, sum(durationNs) AS totalNs\n"
    "FROM kernels\n"
    "GROUP BY type;\n"
    "\n"
    "-- A reduce sees the maps' rows from all ranks, with a column `rank`. Its name is its table's.\n"
    "-- @reduce $TABLE The types of kernel with the most time, over all ranks.\n"
    "-- @chart bar Type TotalNs\n"
    "SELECT type AS Type, sum(calls) AS Count, sum(totalNs) AS TotalNs\n"
    "FROM types\n"
    "GROUP BY type\n"
    "ORDER BY TotalNs DESC, Type\n"
    "LIMIT :top_num;\n";

static const char C_START[] =
    "/* cc -shared -fPIC $(pkg-config --cflags msprof-cluster) $NAME.c -o $NAME.so */\n"
    "#include <msprof-cluster/recipe.h>\n"
    "\n"
    "/* Runs on each rank. */\n"
    "static bool map(struct mapper *mapper)\n"
    "{\n"
    "    struct arena *arena = map_arena(mapper);\n"
    "    const struct table *kernels = table_join(arena, map_read(mapper, map_need(mapper, \"kernels\")),\n"
    "                                             map_read(mapper, map_need(mapper, \"tasks\")), \"globalTaskId\", "
    "JOIN_INNER);\n"
    "    map_emit(mapper, \"types\", table_aggregate(arena, kernels, \"Type\", \"calls=size(ns), totalNs=sum(ns)\"));\n"
    "    return true;\n"
    "}\n"
    "\n"
    "/* Runs once, on what the maps emitted. */\n"
    "static bool reduce(struct reducer *reducer)\n"
    "{\n"
    "    struct arena *arena = reduce_arena(reducer);\n"
    "    int64_t top_num = settings_int(reduce_flags(reducer), \"top_num\");\n"
    "    const struct table *types =\n"
    "        table_aggregate(arena, reduce_gather(reducer, \"types\"), \"Type\", \"Count=sum(calls), "
    "TotalNs=sum(totalNs)\");\n"
    "    types = table_top(arena, types, \"-TotalNs, Type\", top_num < 0 ? 0 : (size_t)top_num);\n"
    "    reduce_result(reducer, reduce_spec(reducer, \"$TABLE\"), types);\n"
    "    reduce_say(reducer, types, \"The costliest types:\");\n"
    "    return true;\n"
    "}\n"
    "\n"
    "MSPROF_CLUSTER_RECIPE(recipe)\n"
    "{\n"
    "    recipe_question(recipe, \"Which types of kernel take the most time?\");\n"
    "    recipe_flag(recipe, \"top_num\", \"int\", \"10\", \"How many types to list\");\n"
    "    recipe_result(recipe, \"$TABLE\", \"The types of kernel with the most time, over all ranks.\");\n"
    "    recipe_chart(recipe, \"bar\", \"Type\", \"TotalNs\", NULL);\n"
    "    recipe_round(recipe, map, reduce);\n"
    "    recipe_need(recipe, \"kernels\", \"COMPUTE_TASK_INFO\", \"globalTaskId, Type=opType:text\", STEP_IGNORED, "
    "false);\n"
    "    recipe_need(recipe, \"tasks\", \"TASK\", \"globalTaskId, ns=durationNs\", STEP_STARTS_IN, false);\n"
    "}\n";

/* my_idea gives TopMyIdea. The prefix keeps it clear of the names that are taken. */
static void append_table_name(struct buffer *text, const char *name)
{
    buffer_puts(text, "Top");
    for (const char *at = name; *at; at++)
        if (isalnum((unsigned char)*at))
            buffer_printf(text, "%c",
                          at == name || !isalnum((unsigned char)at[-1]) ? toupper((unsigned char)*at) : *at);
}

const char *recipe_start(struct arena *arena, const char *name, bool is_c)
{
    struct buffer text = {.arena = arena};
    for (const char *at = is_c ? C_START : SQL_START; *at;) {
        if (!strncmp(at, "$NAME", strlen("$NAME"))) {
            buffer_puts(&text, name);
            at += strlen("$NAME");
        } else if (!strncmp(at, "$TABLE", strlen("$TABLE"))) {
            append_table_name(&text, name);
            at += strlen("$TABLE");
        } else {
            buffer_append(&text, at++, 1);
        }
    }
    return buffer_string(&text);
}
