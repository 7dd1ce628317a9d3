#include "recipes/custom/sql_recipe.h"

#include "base/select.h"
#include "recipes/custom/collect.h"
#include "recipes/custom/explain.h"
#include "recipes/custom/map_rows.h"
#include "recipes/custom/rank_sandbox.h"
#include "recipes/custom/relation.h"

static bool run_maps(struct mapper *mapper)
{
    const struct sql_recipe *sql = mapper->recipe->data;
    struct sandbox *sandbox = rank_sandbox_create(mapper);
    for (size_t i = 0; sandbox && i < sql->map_count; i++) {
        const struct query *query = &sql->maps[i].query;
        const struct table *rows = sandbox_run(sandbox, query);
        if (!rows)
            return false;
        if (sql_find_column(rows, "rank"))
            return explain_at(sandbox, query, NULL, "a map's rows get the column rank anyway: name this one otherwise");
        if (mapper->job->step_id != EVERY_STEP && !sandbox->knows_step)
            map_note(mapper, "--step_id has no effect on the query at %s:%zu, which uses no view and no :step_start_ns",
                     query->origin, query->first_line);
        map_emit(mapper, sql->maps[i].name, rows);
    }
    return sandbox != NULL;
}

static const struct table *list_columns(struct sandbox *sandbox)
{
    return sandbox->context;
}

static struct sandbox *open_maps(struct reducer *reducer)
{
    const struct sql_recipe *sql = reducer->recipe->data;
    struct sandbox *sandbox = sandbox_create(reducer->arena, NULL, reducer->flags, reducer->error);
    sandbox->list_columns = list_columns;
    sandbox->context = table_new(reducer->arena, "columns", "table:text, column:text, type:text");
    sandbox_set(sandbox, "step_id", INT(reducer->job->step_id == EVERY_STEP ? NULL_INT : reducer->job->step_id));
    for (size_t i = 0; i < sql->map_count; i++) {
        struct map_rows *rows = map_rows_find(reducer, sql->maps[i].name);
        map_rows_register(sandbox, rows, reducer->memory_bytes / 2 / sql->map_count);
        relation_describe(sandbox->context, sql->maps[i].name, rows->model);
    }
    return sandbox;
}

/* A reduce's tables are the recipe's own, so a wrong name there is no fault of the profiles. */
static struct table *run_reduce(struct sandbox *sandbox, const struct query *query)
{
    struct table *rows = sandbox_run(sandbox, query);
    if (!rows && sandbox->error->kind == ERROR_LACKING)
        sandbox->error->kind = ERROR_USAGE;
    return rows;
}

static bool check_chart(struct sandbox *sandbox, const struct query *query, const struct chart *chart,
                        const struct table *rows)
{
    const char *names[] = {chart->x, chart->y, chart->series};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && !table_find(rows, names[i]))
            return explain_at(
                sandbox, query, NULL,
                arena_printf(sandbox->arena, "the chart needs a column %s, which the query lacks", names[i]));
    return true;
}

static bool run_reduces(struct reducer *reducer)
{
    enum { ROWS_SHOWN = 5 };
    const struct sql_recipe *sql = reducer->recipe->data;
    struct sandbox *sandbox = open_maps(reducer);
    for (size_t i = 0; i < sql->reduce_count; i++) {
        const struct result_spec *spec = reducer->recipe->results[i];
        const struct table *rows = run_reduce(sandbox, &sql->reduces[i].query);
        if (!rows || !check_chart(sandbox, &sql->reduces[i].query, &spec->chart, rows))
            return false;
        relation_register(sandbox, (struct relation){spec->table, rows, rows->row_count});
        relation_describe(sandbox->context, spec->table, rows);
        reduce_result(reducer, spec, rows);
        reduce_say(reducer, rows->row_count ? table_slice(reducer->arena, rows, 0, ROWS_SHOWN) : NULL,
                   "%s, %zu row%s%s", spec->table, rows->row_count, rows->row_count == 1 ? "" : "s",
                   rows->row_count > ROWS_SHOWN ? ", of which the first:"
                   : rows->row_count            ? ":"
                                                : ", so it is not written.");
    }
    return true;
}

static bool check_queries(const struct sql_recipe *sql, struct error *error)
{
    static const char *const PARAMETERS[] = {"rank", "step_id", "step_start_ns", "step_end_ns"};
    struct arena *arena = arena_create();
    struct settings flags = settings_create(arena, sql->draft.recipe.flags);
    struct sandbox *sandbox = sandbox_create(arena, NULL, &flags, error);
    for (size_t i = 0; i < COUNT_OF(PARAMETERS); i++)
        sandbox_set(sandbox, PARAMETERS[i], INT(0));
    bool ok = true;
    for (size_t i = 0; ok && i < sql->map_count + sql->reduce_count; i++)
        ok = sandbox_check(sandbox, i < sql->map_count ? &sql->maps[i].query : &sql->reduces[i - sql->map_count].query);
    arena_destroy(arena);
    return ok;
}

const struct recipe *sql_recipe_finish(struct sql_recipe *sql, struct error *error)
{
    for (const struct flag *flag = QUERY_LIMIT_FLAGS; flag->name; flag++)
        draft_add_flag(&sql->draft, *flag);
    sql->draft.recipe.data = sql;
    sql->draft.recipe.rounds[0] = (struct round){.map = run_maps, .reduce = run_reduces};
    return check_queries(sql, error) ? &sql->draft.recipe : NULL;
}

static bool answer_query(struct reducer *reducer)
{
    static const struct result_spec ANSWER = {"answer"};
    const struct sql_recipe *sql = reducer->recipe->data;
    const struct table *rows = sql->reduce_count ? run_reduce(open_maps(reducer), &sql->reduces->query) : NULL;
    if (sql->reduce_count && !rows)
        return false;
    struct result answer = rows ? result_of_table(&ANSWER, rows) : map_rows_find(reducer, sql->maps->name)->batches;
    answer.spec = &ANSWER;
    ARENA_PUSH(reducer->arena, reducer->results.tables, reducer->results.table_count, answer);
    return true;
}

const struct recipe *sql_recipe_of_query(struct arena *arena, const char *map, const char *reduce, struct error *error)
{
    struct sql_recipe *sql = ARENA_NEW(arena, struct sql_recipe);
    draft_start(&sql->draft, arena, "query", error);
    ARENA_PUSH(arena, sql->maps, sql->map_count, (struct named_query){"map", {map, "query", 1}});
    if (reduce)
        ARENA_PUSH(arena, sql->reduces, sql->reduce_count, (struct named_query){"answer", {reduce, "--reduce", 1}});
    sql->draft.recipe.digest = digest_of(arena, map, strlen(map));
    const struct recipe *recipe = sql_recipe_finish(sql, error);
    sql->draft.recipe.rounds[0].reduce = answer_query;
    return recipe;
}
