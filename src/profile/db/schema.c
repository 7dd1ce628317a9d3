#include "profile/db/schema.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A word, a quoted name or string, a whole group in parentheses, or one other character. Empty at the end. */
struct token {
    const char *start;
    size_t size;
};

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`' || c == '[';
}

static const char *skip_space(const char *at)
{
    for (;;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (at[0] == '-' && at[1] == '-') {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else {
            return at;
        }
    }
}

/* Past one token that is not a group. */
static const char *skip_simple(const char *at)
{
    if (is_quote(*at)) {
        int close = *at == '[' ? ']' : *at;
        do {
            at = strchrnul(at + 1, close);
            at += *at != '\0';
        } while (*at == close && close != ']');
        return at;
    }
    if (!is_word_char(*at))
        return at + (*at != '\0');
    while (is_word_char(*at))
        at++;
    return at;
}

static struct token next_token(const char **cursor)
{
    const char *start = skip_space(*cursor), *end = skip_simple(start);
    for (size_t depth = *start == '('; depth && *(end = skip_space(end)); end = skip_simple(end))
        depth += (size_t)((*end == '(') - (*end == ')'));
    *cursor = end;
    return (struct token){start, (size_t)(end - start)};
}

static bool is(struct token token, const char *word)
{
    return (*token.start | 0x20) == (*word | 0x20) && token.size == strlen(word) &&
           !strncasecmp(token.start, word, token.size);
}

static bool is_one_of(struct token token, const char *const *words)
{
    while (*words && !is(token, *words))
        words++;
    return *words != NULL;
}

static bool ends_definition(struct token token)
{
    return !token.size || *token.start == ',' || *token.start == ')';
}

static const char *unquote(struct arena *arena, struct token token)
{
    char *name = arena_strndup(arena, token.start, token.size), *to = name;
    if (!is_quote(*name))
        return name;
    for (size_t i = 1; i + 1 < token.size; i++) {
        *to++ = token.start[i];
        i += token.start[i] == *token.start && *token.start != '[';
    }
    *to = '\0';
    return name;
}

/* These two leave in `token` the one that ends the definition. */
static bool parse_column(struct arena *arena, const char **cursor, struct token *token, struct schema *schema)
{
    static const char *const CONSTRAINTS[] = {"constraint", "primary", "not",        "null",      "unique", "check",
                                              "default",    "collate", "references", "generated", "as",     NULL};
    struct schema_column column = {.name = unquote(arena, *token)};
    *token = next_token(cursor);
    struct token type = {token->start, 0};
    for (; !ends_definition(*token) && !is_one_of(*token, CONSTRAINTS); *token = next_token(cursor))
        type.size = (size_t)(token->start + token->size - type.start);
    column.declared = arena_strndup(arena, type.start, type.size);
    for (; !ends_definition(*token); *token = next_token(cursor)) {
        if (is(*token, "as") || is(*token, "desc") || (is(*token, "primary") && is_quote(*type.start)))
            return false;
        column.has_default |= is(*token, "default");
        if (is(*token, "primary") && is(type, "integer"))
            schema->rowid_alias = schema->count;
    }
    ARENA_PUSH(arena, schema->columns, schema->count, column);
    return true;
}

static bool skip_constraint(const char **cursor, struct token *token)
{
    for (; !ends_definition(*token); *token = next_token(cursor))
        if (is(*token, "primary"))
            return false;
    return true;
}

bool schema_parse(struct arena *arena, const char *sql, struct schema *schema)
{
    static const char *const TABLE_CONSTRAINTS[] = {"constraint", "primary", "unique", "check", "foreign", NULL};
    *schema = (struct schema){.rowid_alias = NO_COLUMN};
    if (!is(next_token(&sql), "create") || !is(next_token(&sql), "table"))
        return false;
    next_token(&sql); /* the name */
    sql = skip_space(sql);
    if (*sql++ != '(')
        return false;
    struct token token;
    do {
        token = next_token(&sql);
        if (!is_word_char(*token.start) && !is_quote(*token.start))
            return false;
        if (!(is_one_of(token, TABLE_CONSTRAINTS) ? skip_constraint(&sql, &token)
                                                  : parse_column(arena, &sql, &token, schema)))
            return false;
    } while (*token.start == ',');
    return *token.start == ')' && schema->count && !next_token(&sql).size;
}

size_t schema_find(const struct schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (!strcasecmp(schema->columns[i].name, name))
            return i;
    return NO_COLUMN;
}

/* SQLite's rules of affinity: the first word that the declared type holds decides. */
bool schema_is_real(const struct schema_column *column)
{
    static const char *const WORDS[] = {"int", "char", "clob", "text", "blob", "real", "floa", "doub"};
    enum { FIRST_REAL = 5 };
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strcasestr(column->declared, WORDS[i]))
            return i >= FIRST_REAL;
    return false;
}

bool schema_is_integer(const struct schema_column *column)
{
    return strcasestr(column->declared, "int") != NULL;
}
