#include "base/markdown.h"

#include <string.h>
#include <strings.h>

#include "base/quote.h"

static bool is_word_character(char c)
{
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Only what would be markup where it stands is escaped, so that the file also reads well as it is. */
static bool is_markup(const char *line, const char *at)
{
    switch (*at) {
    case '_': {
        const char *before = at, *after = at + strspn(at, "_");
        while (before > line && *before == '_')
            before--;
        return !is_word_character(*before) || !is_word_character(*after);
    }
    case '-':
    case '+':
    case '=':
        return at == line;
    case '.':
    case ')': /* of a numbered list, or of www. */
        return (at > line && at == line + strspn(line, "0123456789") && (!at[1] || at[1] == ' ')) ||
               (at - line >= 3 && !strncasecmp(at - 3, "www.", 4));
    case ':':
        return at[1] == '/';
    default:
        return strchr("\\`*[]|~#$@", *at) != NULL;
    }
}

const char *markdown_escape(struct arena *arena, const char *text)
{
    const char *line = utf8_clean(arena, text ? text : "", true);
    line += strspn(line, " ");
    struct buffer escaped = {.arena = arena};
    for (const char *at = line; *at; at++) {
        const char *entity = *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : *at == '&' ? "&amp;" : NULL;
        if (!entity && is_markup(line, at))
            buffer_puts(&escaped, "\\");
        buffer_append(&escaped, entity ? entity : at, entity ? strlen(entity) : 1);
    }
    return buffer_string(&escaped);
}

void markdown_heading(struct buffer *page, int level, const char *text)
{
    buffer_printf(page, "%.*s %s\n\n", level, "######", markdown_escape(page->arena, text));
}

void markdown_paragraph(struct buffer *page, const char *text)
{
    buffer_printf(page, "%s\n\n", markdown_escape(page->arena, text));
}

void markdown_labelled(struct buffer *page, const char *label, const char *text)
{
    buffer_printf(page, "**%s** %s\n\n", markdown_escape(page->arena, label), markdown_escape(page->arena, text));
}

void markdown_code(struct buffer *page, const char *language, const char *code)
{
    size_t fence_size = 3;
    for (const char *at = code; *at; at++)
        fence_size = MAX_OF(fence_size, strspn(at, "`") + 1);
    char *fence = arena_zalloc(page->arena, fence_size + 1, 1);
    memset(fence, '`', fence_size);
    buffer_printf(page, "%s%s\n%s\n%s\n\n", fence, language, utf8_clean(page->arena, code, false), fence);
}

void markdown_row(struct buffer *page, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *cell = markdown_escape(page->arena, cells[i]);
        bool is_signed = cell[0] == '\\' && (cell[1] == '-' || cell[1] == '+'); /* no list starts in a cell */
        buffer_printf(page, "| %s ", cell + is_signed);
    }
    buffer_puts(page, "|\n");
}

void markdown_header(struct buffer *page, const char *const *cells, size_t count)
{
    markdown_row(page, cells, count);
    for (size_t i = 0; i < count; i++)
        buffer_puts(page, "|---");
    buffer_puts(page, "|\n");
}

void markdown_item(struct buffer *page, const char *text)
{
    buffer_printf(page, "- %s\n", markdown_escape(page->arena, text));
}

void markdown_end(struct buffer *page)
{
    buffer_puts(page, "\n");
}
