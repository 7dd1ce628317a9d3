/* `msprof-cluster query` and `schema`: one query on every rank, printed. */
#include "base/interrupt.h"
#include "base/quote.h"
#include "base/select.h"
#include "cli/dry_run.h"
#include "cli/machine_output.h"
#include "cli/plan.h"
#include "cli/terminal.h"
#include "output/csv.h"
#include "output/json.h"
#include "recipes/custom/sql_recipe.h"

static const struct flag REDUCE_FLAGS[] = {
    {"reduce", FLAG_TEXT, "SQL", NULL, "A query on all ranks' rows, which are the table `map`, with a column `rank`"},
    {0},
};

static const struct flag FORMAT_FLAGS[] = {
    {"format", FLAG_CHOICE, "table|csv|json", "table", "How to print the rows"},
    {0},
};

/* Its widths depend on every row, so it is held whole, and cut short where nobody would read on. */
static void print_table(struct arena *arena, const struct result *result)
{
    enum { MOST_ROWS = 10000 };
    struct table_list parts = {0};
    size_t row_count = 0;
    while (parts.count < result->batch_count && row_count <= MOST_ROWS) {
        const struct table *batch = result->batch(result, parts.count, arena);
        ARENA_PUSH(arena, parts.items, parts.count, table_slice(arena, batch, 0, MOST_ROWS + 1));
        row_count += batch->row_count;
    }
    terminal_table(stdout, table_slice(arena, table_concat(arena, parts.items, parts.count), 0, MOST_ROWS), "", false);
    if (row_count > MOST_ROWS)
        terminal_message(MESSAGE_WARNING, "these are only the first %d rows; --format csv prints them all", MOST_ROWS);
}

static void append_json(struct buffer *text, json_t *json)
{
    const char *line = json_finish(text->arena, json, JSON_COMPACT);
    buffer_append(text, line, strlen(line) - 1);
}

static void append_json_header(struct buffer *text, const struct table *table)
{
    json_t *names = json_array();
    for (size_t i = 0; i < table->column_count; i++)
        json_array_append_new(names, json_of_string(text->arena, table->columns[i].name));
    buffer_printf(text, "{\"format\":%d,\"columns\":", JSON_FORMAT);
    append_json(text, names);
    buffer_puts(text, ",\"rows\":[");
}

static void append_json_row(struct buffer *text, const struct table *table, size_t row, bool is_first)
{
    json_t *cells = json_array();
    for (const struct column *column = table->columns; column < table->columns + table->column_count; column++)
        json_array_append_new(cells, json_of_cell(text->arena, column->type, column->cells[row]));
    buffer_puts(text, is_first ? "\n" : ",\n");
    append_json(text, cells);
}

static bool print_streamed(const struct result *result, bool is_json, struct error *error)
{
    struct arena *arena = arena_create();
    size_t printed = 0;
    for (size_t i = 0; i < result->batch_count && !interrupt_pending() && !ferror(stdout); i++, arena_reset(arena)) {
        const struct table *batch = result->batch(result, i, arena);
        struct buffer text = {.arena = arena};
        if (!i)
            (is_json ? append_json_header : csv_append_header)(&text, batch);
        for (size_t row = 0; is_json && row < batch->row_count; row++)
            append_json_row(&text, batch, row, !printed++);
        if (!is_json)
            csv_append_rows(&text, batch);
        buffer_puts(&text, is_json && i + 1 == result->batch_count ? "\n]}\n" : "");
        fwrite(buffer_string(&text), 1, text.size, stdout);
    }
    arena_destroy(arena);
    return interrupt_check(error);
}

static enum exit_code answer(struct invocation *invocation, const char *map, const char *reduce,
                             const struct result **result)
{
    struct error error;
    struct mode_request *mode = ARENA_NEW(invocation->arena, struct mode_request);
    *result = NULL;
    if (!(mode->recipe = sql_recipe_of_query(invocation->arena, map, reduce, &error)))
        return command_fail(&error);
    mode->flags = settings_create(invocation->arena, mode->recipe->flags);
    for (struct setting *limit = mode->flags.items; limit < mode->flags.items + mode->flags.count; limit++) {
        const struct setting *given = settings_find(&invocation->flags, limit->flag->name);
        *limit = given ? *given : *limit;
    }
    const struct results *results;
    enum exit_code code = dry_run(invocation, mode, false, &results);
    *result = results ? results->tables : NULL;
    return code;
}

static enum exit_code print(struct invocation *invocation, const struct result *result, enum exit_code code)
{
    struct error error;
    const char *format = settings_text(&invocation->flags, "format");
    if (result && !strcmp(format, "table"))
        print_table(invocation->arena, result);
    else if (result && !print_streamed(result, !strcmp(format, "json"), &error))
        return command_fail(&error);
    return code;
}

static enum exit_code run_query(struct invocation *invocation)
{
    if (!invocation->operand_count)
        return command_fail(&(struct error){ERROR_USAGE, "give a query, such as 'SELECT count(*) FROM kernels'"});
    const struct result *result;
    enum exit_code code =
        answer(invocation, invocation->operands[0], settings_text(&invocation->flags, "reduce"), &result);
    return print(invocation, result, code);
}

static enum exit_code run_schema(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const char *table = invocation->operand_count ? invocation->operands[0] : NULL;
    const char *map =
        arena_printf(arena, "SELECT rowid AS place, * FROM schema_columns%s%s",
                     table ? " WHERE tableName COLLATE NOCASE = " : "", table ? sql_quote(arena, table, '\'') : "");
    const struct result *result;
    enum exit_code code = answer(invocation, map,
                                 "SELECT tableName AS \"table\", columnName AS \"column\", type, count(*) AS ranks "
                                 "FROM map GROUP BY tableName, columnName, type ORDER BY tableName, min(place), 2, 3",
                                 &result);
    struct error error;
    if (result && table && !result->batch(result, 0, arena)->row_count) {
        error_set_kind(&error, ERROR_USAGE, "no rank has a table %s; leave the name out to list them", table);
        return command_fail(&error);
    }
    return print(invocation, result, code);
}

const struct command query_command = {
    .name = "query",
    .usage = "-d DIR 'SELECT ...' [--reduce 'SELECT ... FROM map'] [FLAGS]",
    .summary = "Run a SQL query on every rank, and print the rows",
    .groups = {{"What to read", RANK_FLAGS},
               {"The step", STEP_FLAGS},
               {"Combining the ranks", REDUCE_FLAGS},
               {"Output", FORMAT_FLAGS},
               {"Limits", QUERY_LIMIT_FLAGS},
               {"Resources", RESOURCE_FLAGS}},
    .most_operands = 1,
    .run = run_query,
};

const struct command schema_command = {
    .name = "schema",
    .usage = "-d DIR [TABLE] [FLAGS]",
    .summary = "List the tables, views and columns that queries can use, and how many ranks have each",
    .groups = {{"What to read", RANK_FLAGS}, {"Output", FORMAT_FLAGS}, {"Resources", RESOURCE_FLAGS}},
    .most_operands = 1,
    .run = run_schema,
};
