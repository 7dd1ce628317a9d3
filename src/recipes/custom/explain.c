#include "recipes/custom/explain.h"

#include <ctype.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/names.h"
#include "profile/rank.h"

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Past white space and comments. */
static const char *skip_blank(const char *sql)
{
    for (const char *end;; sql = end) {
        sql += strspn(sql, " \t\r\n");
        if (after_prefix(sql, "--"))
            end = strchrnul(sql, '\n');
        else if (after_prefix(sql, "/*") && (end = strstr(sql + 2, "*/")))
            end += 2;
        else
            return sql;
    }
}

/* The first place outside comments where `word` stands whole, or NULL. */
static const char *find_word(const char *sql, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = skip_blank(sql); *at; at = skip_blank(at + 1))
        if (!strncasecmp(at, word, size) && !is_word_char(at[size]) && (at == sql || !is_word_char(at[-1])))
            return at;
    return NULL;
}

static bool locate(struct sandbox *sandbox, const struct query *query, const char *place)
{
    size_t line = query->first_line;
    place = place ? place : skip_blank(query->sql);
    for (const char *at = query->sql; at < place; at++)
        line += *at == '\n';
    return error_prefix(sandbox->error, "%s:%zu", query->origin, line);
}

bool explain_at(struct sandbox *sandbox, const struct query *query, const char *place, const char *message)
{
    error_set_kind(sandbox->error, ERROR_USAGE, "%s", message);
    return locate(sandbox, query, place);
}

/* " (did you mean a or b?)", or nothing. Reorders the candidates. */
static const char *suggest(struct arena *arena, const char *name, const char **candidates, size_t count)
{
    enum { MOST_SUGGESTED = 3 };
    struct buffer text = {.arena = arena};
    const char *nearest;
    for (size_t found = 0; found < MOST_SUGGESTED && (nearest = names_nearest(name, candidates, count)); found++) {
        buffer_printf(&text, "%s%s", found ? " or " : " (did you mean ", nearest);
        for (size_t i = count; i--;)
            if (!strcmp(candidates[i], nearest))
                candidates[i] = candidates[--count];
    }
    buffer_puts(&text, text.size ? "?)" : "");
    return buffer_string(&text);
}

bool explain_parameter(struct sandbox *sandbox, const struct query *query, const char *name)
{
    struct buffer text = {.arena = sandbox->arena};
    buffer_printf(&text, "there is no parameter %s; there are", name);
    for (size_t i = 0; i < sandbox->parameter_count; i++)
        buffer_printf(&text, "%s :%s", i ? "," : "", sandbox->parameters[i].name);
    return explain_at(sandbox, query, find_word(query->sql, name), buffer_string(&text));
}

const char *explain_unknown_table(const struct sandbox *sandbox)
{
    return after_prefix(sqlite3_errmsg(sandbox->db), "no such table: ");
}

/* Among all tables, or among the columns of the tables that the query mentions. */
static const char *suggest_name(struct sandbox *sandbox, const struct query *query, const char *name, bool is_table)
{
    const struct table *known = sandbox->list_columns ? sandbox->list_columns(sandbox) : NULL;
    const char **candidates = NULL;
    size_t count = 0;
    for (size_t row = 0; known && row < known->row_count; row++) {
        const char *table = text_chars(table_texts(known, "table")[row]);
        const char *candidate = is_table ? table : text_chars(table_texts(known, "column")[row]);
        if (strcasecmp(candidate, name) != 0 && (is_table || find_word(query->sql, table)))
            ARENA_PUSH(sandbox->arena, candidates, count, candidate);
    }
    return suggest(sandbox->arena, name, candidates, count);
}

static const char *reported_place(const struct sandbox *sandbox, const struct query *query, const char *message)
{
#if SQLITE_VERSION_NUMBER >= 3038000
    int offset = sqlite3_error_offset(sandbox->db);
    if (offset >= 0 && (size_t)offset <= strlen(query->sql))
        return query->sql + offset;
#endif
    const char *token = after_prefix(message, "near \""), *last_word = strrchr(message, ' ');
    if (token)
        return find_word(query->sql, arena_strndup(sandbox->arena, token, strcspn(token, "\"")));
    return last_word && strchr(message, ':') ? find_word(query->sql, last_word + 1) : NULL;
}

bool explain_failure(struct sandbox *sandbox, const struct query *query, bool was_preparing)
{
    struct error *error = sandbox->error;
    if (sandbox->has_failed)
        return error->kind != ERROR_INTERRUPTED && locate(sandbox, query, NULL);
    const char *message = arena_strdup(sandbox->arena, sqlite3_errmsg(sandbox->db));
    const char *place = was_preparing ? reported_place(sandbox, query, message) : NULL;
    const char *table = after_prefix(message, "no such table: "), *column = after_prefix(message, "no such column: ");
    int code = sqlite3_errcode(sandbox->db) & 0xff;
    if (table || column) {
        const char *name = table ? table : column, *dot = strrchr(name, '.');
        const char *setting = table ? table_recorded_by(table) : NULL;
        const char *advice = setting ? arena_printf(sandbox->arena, ". It is recorded with %s", setting)
                                     : suggest_name(sandbox, query, dot ? dot + 1 : name, table != NULL);
        error_set_kind(error, ERROR_LACKING, "there is no %s %s%s", table ? "table" : "column", name, advice);
    } else if (code == SQLITE_AUTH || after_prefix(message, "not authorized")) {
        error_set_kind(error, ERROR_USAGE, ONLY_SELECT);
    } else {
        error_set_kind(error, was_preparing && code == SQLITE_ERROR ? ERROR_USAGE : ERROR_FAILED, "%s", message);
    }
    return locate(sandbox, query, place);
}
