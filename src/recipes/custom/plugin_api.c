/* The functions of the installed header that built-in modes do without, because they can see into the structs. */
#include "recipes/custom/plugin_api.h"

#include "recipes/custom/plugin.h"

/* --- Declaring. After a mistake, the later calls do nothing. */

#define DECLARE(recipe, ...)                                       \
    do {                                                           \
        struct plugin *plugin = (struct plugin *)(recipe);         \
        plugin->has_failed = plugin->has_failed || !(__VA_ARGS__); \
    } while (0)

void recipe_question(struct recipe *recipe, const char *question)
{
    DECLARE(recipe, draft_question(&plugin->draft, question, plugin->error));
}

void recipe_flag(struct recipe *recipe, const char *name, const char *type, const char *fallback, const char *help)
{
    DECLARE(recipe, draft_flag(&plugin->draft, name, type, fallback, help ? help : "", plugin->error));
}

void recipe_result(struct recipe *recipe, const char *table, const char *about)
{
    DECLARE(recipe, draft_result(&plugin->draft, table, about, plugin->error));
}

void recipe_chart(struct recipe *recipe, const char *kind, const char *x, const char *y, const char *series)
{
    DECLARE(recipe, draft_chart(&plugin->draft, kind, x, y, series, plugin->error));
}

static bool add_round(struct plugin *plugin, struct round round)
{
    if (plugin->round_count == MOST_ROUNDS || !(round.map || round.reduce))
        return error_set(plugin->error, "a recipe has at most %d rounds, each with a map or a reduce", MOST_ROUNDS);
    plugin->draft.recipe.rounds[plugin->round_count++] = round;
    plugin->need_count = 0;
    return true;
}

void recipe_round(struct recipe *recipe, bool (*map)(struct mapper *), bool (*reduce)(struct reducer *))
{
    DECLARE(recipe, add_round(plugin, (struct round){.map = map, .reduce = reduce}));
}

static const struct need *find_need(const struct plugin *plugin, const char *name)
{
    for (size_t i = 0; i < plugin->named_count; i++)
        if (!strcmp(plugin->needs[i].name, name))
            return plugin->needs[i].need;
    return NULL;
}

static bool add_need(struct plugin *plugin, const char *name, struct need need)
{
    struct arena *arena = plugin->draft.arena;
    if (!plugin->round_count || plugin->need_count == MOST_NEEDS || find_need(plugin, name))
        return error_set(plugin->error, "the need %s: a need has a name of its own, and at most %d follow recipe_round",
                         name, MOST_NEEDS);
    need.table = arena_strdup(arena, need.table);
    need.columns = arena_strdup(arena, need.columns);
    const struct need *kept = arena_copy(arena, &need, 1, sizeof need);
    plugin->draft.recipe.rounds[plugin->round_count - 1].needs[plugin->need_count++] = kept;
    ARENA_PUSH(arena, plugin->needs, plugin->named_count, (struct named_need){arena_strdup(arena, name), kept});
    return true;
}

void recipe_need(struct recipe *recipe, const char *name, const char *table, const char *columns, enum step_filter step,
                 bool optional)
{
    DECLARE(recipe, add_need(plugin, name, (struct need){table, columns, step, optional}));
}

/* --- Running. */

#define FORMATTED(arena, format)                                    \
    __extension__({                                                 \
        va_list arguments;                                          \
        va_start(arguments, format);                                \
        const char *text = arena_vprintf(arena, format, arguments); \
        va_end(arguments);                                          \
        text;                                                       \
    })

struct arena *map_arena(struct mapper *mapper)
{
    return mapper->arena;
}

int64_t map_rank(const struct mapper *mapper)
{
    return mapper->rank;
}

const struct settings *map_flags(const struct mapper *mapper)
{
    return mapper->flags;
}

const struct need *map_need(const struct mapper *mapper, const char *name)
{
    const struct need *need = find_need(mapper->recipe->data, name);
    if (!need)
        fatal("the recipe %s declares no need \"%s\"", mapper->recipe->name, name);
    return need;
}

const struct table *map_input(const struct mapper *mapper, const char *name)
{
    return table_list_find(mapper->inputs, name);
}

void map_note(struct mapper *mapper, const char *format, ...)
{
    reading_note(mapper->reading, "%s", FORMATTED(mapper->arena, format));
}

bool map_lacks(struct mapper *mapper, const char *format, ...)
{
    return error_set_kind(mapper->error, ERROR_LACKING, "%s", FORMATTED(mapper->arena, format));
}

bool map_fails(struct mapper *mapper, const char *format, ...)
{
    return error_set(mapper->error, "%s", FORMATTED(mapper->arena, format));
}

struct arena *reduce_arena(struct reducer *reducer)
{
    return reducer->arena;
}

const struct settings *reduce_flags(const struct reducer *reducer)
{
    return reducer->flags;
}

const struct result_spec *reduce_spec(const struct reducer *reducer, const char *table)
{
    for (size_t i = 0; i < MOST_RESULTS && reducer->recipe->results[i]; i++)
        if (!strcmp(reducer->recipe->results[i]->table, table))
            return reducer->recipe->results[i];
    fatal("the recipe %s declares no result \"%s\"", reducer->recipe->name, table);
}

bool reduce_lacks(struct reducer *reducer, const char *format, ...)
{
    return error_set_kind(reducer->error, ERROR_LACKING, "%s", FORMATTED(reducer->arena, format));
}

bool reduce_fails(struct reducer *reducer, const char *format, ...)
{
    return error_set(reducer->error, "%s", FORMATTED(reducer->arena, format));
}

size_t table_row_count(const struct table *table)
{
    return table->row_count;
}

/* For us it is inline, so its symbol is defined under another name. */
const char *exported_text_chars(const struct text *text) __asm__("text_chars");
const char *exported_text_chars(const struct text *text)
{
    return text ? text->chars : "";
}
