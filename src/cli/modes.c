/* `msprof-cluster modes`: each mode, with the question that it answers. */
#include "cli/command.h"
#include "cli/custom_modes.h"
#include "cli/machine_output.h"
#include "cli/terminal.h"
#include "output/json.h"
#include "recipes/custom/finder.h"

static const struct flag FLAGS[] = {
    {"json", FLAG_SWITCH, .help = "Print them as JSON, with their flags and tables"},
    RECIPE_PATH_FLAG,
    {0},
};

static json_t *recipe_json(struct arena *arena, const struct recipe *recipe)
{
    json_t *flags = json_array(), *tables = json_array();
    for (const struct flag *flag = recipe->flags; flag && flag->name; flag++)
        json_array_append_new(flags, json_pack("{s:o, s:o, s:o}", "name", json_of_string(arena, flag->name), "default",
                                               json_of_string(arena, flag->fallback), "help",
                                               json_of_string(arena, flag->help)));
    for (size_t i = 0; i < MOST_RESULTS && recipe->results[i]; i++)
        if (recipe->results[i]->table)
            json_array_append_new(tables, json_of_string(arena, recipe->results[i]->table));
    return json_pack("{s:o, s:o, s:o, s:o}", "name", json_of_string(arena, recipe->name), "question",
                     json_of_string(arena, recipe->question), "flags", flags, "tables", tables);
}

static enum exit_code list_modes(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct catalog *catalog = &invocation->catalog;
    custom_modes_add(invocation);
    if (settings_given(&invocation->flags, "json")) {
        json_t *modes = json_array();
        for (size_t i = 0; i < catalog->count; i++)
            json_array_append_new(modes, recipe_json(arena, catalog->recipes[i]));
        fputs(json_finish(arena, json_pack("{s:i, s:o}", "format", JSON_FORMAT, "modes", modes), JSON_COMPACT), stdout);
        return EXIT_COMPLETE;
    }
    struct table *table = table_new(arena, "modes", "Mode:text, Question:text");
    for (size_t i = 0; i < catalog->count; i++)
        TABLE_APPEND(table, TEXT(text_of(arena, catalog->recipes[i]->name)),
                     TEXT(text_of(arena, catalog->recipes[i]->question)));
    TABLE_APPEND(
        table, TEXT(text_of(arena, EVERYTHING)),
        TEXT(text_of(arena, "Each built-in mode that the data supports, but for timeline and those that write.")));
    terminal_table(stdout, table, "", false);
    return EXIT_COMPLETE;
}

const struct command modes_command = {
    .name = "modes",
    .usage = "[--json] [--recipe_path DIR]",
    .summary = "List the modes, with the question that each answers",
    .groups = {{"Flags", FLAGS}},
    .run = list_modes,
};
