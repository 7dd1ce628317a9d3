#include "recipes/custom/sql_file.h"

#include <strings.h>

#include "base/number.h"
#include "recipes/custom/sql_recipe.h"

#define BLANK " \t\r"
#define refuse(parser, ...) error_set_kind((parser)->error, ERROR_USAGE, __VA_ARGS__)

enum { MOST_MAPS = 16 };

struct parser {
    struct arena *arena;
    struct error *error;
    struct sql_recipe *sql;
    const char *origin;
    size_t line;
    char *rest; /* of the directive's line */
    bool has_version;
    struct query *query; /* that is being read, or NULL before the first */
    struct buffer text;  /* of that query */
};

/* "" at the end of the line. */
static const char *take_word(struct parser *parser)
{
    char *word = parser->rest, *end = word + strcspn(word, BLANK);
    parser->rest = end + strspn(end, BLANK);
    *end = '\0';
    return word;
}

/* A word, a string in SQL's single quotes, or NULL for no default. */
static bool take_default(struct parser *parser, const char **value)
{
    if (*parser->rest != '\'') {
        const char *word = take_word(parser);
        *value = strcasecmp(word, "NULL") ? word : NULL;
        return *word || refuse(parser, "write: -- @flag NAME TYPE DEFAULT HELP");
    }
    char *to = parser->rest, *from = to + 1;
    *value = to;
    for (; *from && (*from != '\'' || from[1] == '\''); from++) {
        from += *from == '\'';
        *to++ = *from;
    }
    if (!*from)
        return refuse(parser, "the default's closing quote is missing");
    parser->rest = from + 1 + strspn(from + 1, BLANK);
    *to = '\0';
    return true;
}

static bool parse_version(struct parser *parser)
{
    int64_t format;
    if (parser->has_version || !number_parse_int(parser->rest, strlen(parser->rest), &format))
        return refuse(parser, "a recipe starts with the one line: -- @recipe %d", SQL_RECIPE_FORMAT);
    parser->has_version = true;
    return format == SQL_RECIPE_FORMAT || refuse(parser, "the recipe has format %s, and this version reads format %d",
                                                 parser->rest, SQL_RECIPE_FORMAT);
}

static bool parse_help(struct parser *parser)
{
    return draft_question(&parser->sql->draft, parser->rest, parser->error);
}

static bool parse_flag(struct parser *parser)
{
    static const char *const TAKEN[] = {"rank",        "step_id",       "step_start_ns",
                                        "step_end_ns", "query_timeout", "query_memory"};
    const char *name = take_word(parser), *type = take_word(parser), *fallback = NULL;
    for (size_t i = 0; i < COUNT_OF(TAKEN); i++)
        if (!strcmp(name, TAKEN[i]))
            return refuse(parser, "every recipe has the parameter :%s already", name);
    return (!strcmp(type, "switch") || take_default(parser, &fallback)) &&
           draft_flag(&parser->sql->draft, name, type, fallback, parser->rest, parser->error);
}

static void end_query(struct parser *parser)
{
    if (parser->query)
        parser->query->sql = buffer_string(&parser->text);
    parser->text = (struct buffer){.arena = parser->arena};
}

static bool start_query(struct parser *parser, const char *name, struct named_query **list, size_t *count)
{
    for (size_t i = 0; i < parser->sql->map_count; i++)
        if (!strcasecmp(parser->sql->maps[i].name, name))
            return refuse(parser, "there is a map %s already", name);
    end_query(parser);
    ARENA_PUSH(parser->arena, *list, *count, (struct named_query){name, {NULL, parser->origin, parser->line}});
    parser->query = &(*list)[*count - 1].query;
    return true;
}

static bool parse_map(struct parser *parser)
{
    const char *name = take_word(parser);
    if (!is_plain_name(name, ""))
        return refuse(parser, "write: -- @map NAME, with a name of letters, digits and underscores");
    if (parser->sql->reduce_count || parser->sql->map_count == MOST_MAPS)
        return refuse(parser, "a recipe has at most %d maps, and they come before its reduces", MOST_MAPS);
    return start_query(parser, name, &parser->sql->maps, &parser->sql->map_count);
}

static bool parse_reduce(struct parser *parser)
{
    const char *name = take_word(parser);
    return draft_result(&parser->sql->draft, name, parser->rest, parser->error) &&
           start_query(parser, name, &parser->sql->reduces, &parser->sql->reduce_count);
}

static bool parse_chart(struct parser *parser)
{
    const char *kind = take_word(parser), *x = take_word(parser), *y = take_word(parser), *series = take_word(parser);
    if (!*y || *parser->rest)
        return refuse(parser, "write: -- @chart bar|line X Y [SERIES]");
    return draft_chart(&parser->sql->draft, kind, x, y, *series ? series : NULL, parser->error);
}

static bool parse_directive(struct parser *parser)
{
    static const struct {
        const char *name;
        bool (*parse)(struct parser *parser);
    } DIRECTIVES[] = {{"recipe", parse_version}, {"help", parse_help},     {"flag", parse_flag},
                      {"map", parse_map},        {"reduce", parse_reduce}, {"chart", parse_chart}};
    const char *name = take_word(parser);
    if (!parser->has_version && strcmp(name, "recipe") != 0)
        return refuse(parser, "a recipe starts with the line: -- @recipe %d", SQL_RECIPE_FORMAT);
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++)
        if (!strcmp(name, DIRECTIVES[i].name))
            return DIRECTIVES[i].parse(parser);
    return refuse(parser, "there is no @%s; there are @recipe, @help, @flag, @map, @reduce and @chart", name);
}

/* Directives stay in the query as empty lines, so that its lines are numbered as the file's. */
static bool parse_line(struct parser *parser, const char *start, size_t size)
{
    if (memchr(start, '\0', size))
        return refuse(parser, "a recipe is text, but this line has a zero byte");
    char *line = arena_strndup(parser->arena, start, size);
    while (size && strchr(BLANK, line[size - 1]))
        line[--size] = '\0';
    line += strspn(line, BLANK);
    char *comment = strncmp(line, "--", 2) ? NULL : line + 2 + strspn(line + 2, BLANK);
    if (comment && *comment == '@') {
        parser->rest = comment + 1;
        return parse_directive(parser);
    }
    buffer_append(&parser->text, start, strcspn(start, "\n"));
    return parser->query || comment || !*line ||
           refuse(parser, parser->has_version ? "a query needs a line above it: -- @map NAME, or -- @reduce TABLE"
                                              : "a recipe starts with the line: -- @recipe 1");
}

static bool check_whole(struct parser *parser)
{
    const struct sql_recipe *sql = parser->sql;
    const char *missing = !parser->has_version          ? "@recipe 1"
                          : !sql->draft.recipe.question ? "@help TEXT"
                          : !sql->map_count             ? "@map NAME"
                          : !sql->reduce_count          ? "@reduce TABLE"
                                                        : NULL;
    return !missing || refuse(parser, "the recipe lacks the line: -- %s", missing);
}

const struct recipe *sql_file_parse(struct arena *arena, const char *name, const char *text, size_t size,
                                    struct error *error)
{
    struct sql_recipe *sql = ARENA_NEW(arena, struct sql_recipe);
    if (!draft_start(&sql->draft, arena, name, error))
        return NULL;
    char *source = memcpy(arena_zalloc(arena, size + 1, 1), text, size);
    sql->draft.recipe.source = source;
    sql->draft.recipe.digest = digest_of(arena, source, size);
    struct parser parser = {arena, error, sql, arena_printf(arena, "%s.sql", name), .text = {.arena = arena}};
    const char *start = source + (strncmp(source, "\xef\xbb\xbf", 3) ? 0 : 3), *end = source + size;
    bool ok;
    do {
        const char *newline = memchr(start, '\n', (size_t)(end - start)), *stop = newline ? newline : end;
        parser.line++;
        ok = parse_line(&parser, start, (size_t)(stop - start));
        buffer_puts(&parser.text, "\n");
        start = stop + 1;
    } while (ok && start < end);
    end_query(&parser);
    if (ok && check_whole(&parser))
        return sql_recipe_finish(sql, error);
    error_prefix(error, "%s:%zu", parser.origin, parser.line);
    return NULL;
}
