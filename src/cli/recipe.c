/* `msprof-cluster recipe new` and `recipe check`: starting a custom recipe, and trying it on one rank. */
#include <errno.h>
#include <fcntl.h>

#include "base/select.h"
#include "cli/dry_run.h"
#include "cli/plan.h"
#include "cli/recipe_starts.h"
#include "cli/terminal.h"
#include "recipes/custom/draft.h"
#include "recipes/custom/finder.h"

enum { ROWS_SHOWN = 10 };

static const struct flag NEW_FLAGS[] = {
    {"c", FLAG_SWITCH, .help = "Write NAME.c, for a shared object, and not NAME.sql"},
    {0},
};

static const struct flag CHECK_FLAGS[] = {RECIPE_PATH_FLAG, {0}};

static bool write_start(const struct invocation *invocation, const char *name, struct error *error)
{
    struct arena *arena = invocation->arena;
    bool is_c = settings_given(&invocation->flags, "c");
    struct draft draft;
    if (invocation->mode_argument_count)
        return error_set_kind(error, ERROR_USAGE, "`recipe new` has no flag --%s", invocation->mode_arguments->name);
    if (!draft_start(&draft, arena, name, error))
        return false;
    for (size_t i = 0; i < invocation->catalog.count; i++)
        if (!recipe_check_apart(&draft.recipe, invocation->catalog.recipes[i], error))
            return false;
    const char *path = arena_printf(arena, "%s.%s", name, is_c ? "c" : "sql"), *text = recipe_start(arena, name, is_c);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_errno(error, errno, "cannot create %s", path);
    if (!fd_finish(fd, fd_write(fd, text, strlen(text)), path, error))
        return false;
    printf("Wrote %s. Next:\n", path);
    if (is_c)
        printf("  cc -shared -fPIC $(pkg-config --cflags msprof-cluster) %s -o %s.so\n", path, name);
    printf("  msprof-cluster recipe check ./%s.%s -d DIR\n", name, is_c ? "so" : "sql");
    return true;
}

static void print_rows(struct arena *arena, const char *kind, const char *name, const struct table *table)
{
    terminal_print(stdout, STYLE_BOLD, arena_printf(arena, "%s %s", kind, name));
    printf("  %zu row%s%s\n", table->row_count, table->row_count == 1 ? "" : "s",
           table->row_count > ROWS_SHOWN ? ", of which the first:" : "");
    const struct table *first = table_slice(arena, table, 0, ROWS_SHOWN);
    struct table *shown = table_with_rows(arena, name, first->row_count);
    for (const struct column *column = first->columns; column < first->columns + first->column_count; column++)
        if (column->type != COLUMN_BLOB)
            table_add_column(shown, column->name, column->type, column->cells);
    terminal_table(stdout, shown, "  ", false);
    putchar('\n');
}

/* A copy of the recipe, whose reduces first show what they were given. */
struct watched {
    struct recipe recipe;
    const struct recipe *original;
    size_t round;
};

static bool show_and_reduce(struct reducer *reducer)
{
    struct watched *watched = (struct watched *)reducer->recipe;
    const struct partial *partial = reducer->partial_count ? reducer->partials[0] : NULL;
    for (size_t i = 0; partial && i < partial->table_count; i++)
        print_rows(
            reducer->arena, "map",
            arena_printf(reducer->arena, "%s, on rank %lld", partial->tables[i].name, (long long)partial->header.rank),
            packed_unpack(reducer->arena, &partial->tables[i], partial->bytes));
    const struct round *round = &watched->original->rounds[watched->round++];
    return !round->reduce || round->reduce(reducer);
}

static enum exit_code check(const struct invocation *invocation, const char *word)
{
    struct arena *arena = invocation->arena;
    struct mode_choice choice;
    struct error error;
    if (!mode_choice_parse(invocation, word, &choice, &error))
        return command_fail(&error);
    if (choice.count != 1 || !choice.modes->recipe->digest)
        return command_fail(&(struct error){ERROR_USAGE, "`recipe check` takes one custom recipe"});
    for (size_t i = 0; i < choice.note_count; i++)
        terminal_message(MESSAGE_NOTE, "%s", choice.notes[i]);
    struct watched watched = {*choice.modes->recipe, choice.modes->recipe};
    for (size_t i = 0; i < recipe_round_count(watched.original); i++)
        watched.recipe.rounds[i].reduce = show_and_reduce;
    choice.modes->recipe = &watched.recipe;
    const struct results *results;
    enum exit_code code = dry_run(invocation, choice.modes, true, &results);
    for (size_t i = 0; results && i < MOST_RESULTS && watched.recipe.results[i]; i++) {
        const char *name = watched.recipe.results[i]->table;
        const struct result *result = results_find(results, name);
        if (result)
            print_rows(arena, "result", name, result_whole(arena, result));
        else
            printf("result %s  0 rows\n\n", name);
    }
    return code;
}

static enum exit_code run_recipe(struct invocation *invocation)
{
    struct error error = {ERROR_USAGE, "write `recipe new NAME [--c]`, or `recipe check RECIPE -d DIR`; see --help"};
    const char *action = invocation->operand_count == 2 ? invocation->operands[0] : "";
    if (!strcmp(action, "check"))
        return check(invocation, invocation->operands[1]);
    return !strcmp(action, "new") && write_start(invocation, invocation->operands[1], &error) ? EXIT_COMPLETE
                                                                                              : command_fail(&error);
}

const struct command recipe_command = {
    .name = "recipe",
    .usage = "new NAME [--c] | check RECIPE -d DIR [FLAGS]",
    .summary = "Start a custom recipe in SQL or C, or run one on the first rank and show its rows",
    .groups = {{"For new", NEW_FLAGS},
               {"For check, besides the recipe's own flags", CHECK_FLAGS},
               {"What to read", RANK_FLAGS},
               {"The step", STEP_FLAGS},
               {"Resources", RESOURCE_FLAGS}},
    .most_operands = 2,
    .takes_mode_flags = true,
    .run = run_recipe,
};
