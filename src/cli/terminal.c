#include "cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/convert.h"
#include "base/names.h"
#include "base/number.h"
#include "base/quote.h"
#include "recipes/result.h"

enum { WIDEST_BRIEF_CELL = 48 };

bool terminal_is_interactive(FILE *stream)
{
    const char *term = getenv("TERM");
    return !(term && !strcmp(term, "dumb")) && isatty(fileno(stream));
}

void terminal_print(FILE *stream, enum style style, const char *text)
{
    static const char *const CODES[] = {"", "1", "2", "1;33", "1;31"};
    const char *no_color = getenv("NO_COLOR");
    struct arena *arena = arena_create();
    text = utf8_clean(arena, text, true);
    if (style != STYLE_PLAIN && !(no_color && *no_color) && terminal_is_interactive(stream))
        fprintf(stream, "\033[%sm%s\033[0m", CODES[style], text);
    else
        fputs(text, stream);
    arena_destroy(arena);
}

void terminal_message(enum message_kind kind, const char *format, ...)
{
    static const char *const LABELS[] = {"note: ", "warning: ", "error: "};
    static const enum style STYLES[] = {STYLE_DIM, STYLE_WARNING, STYLE_ERROR};
    struct arena *arena = arena_create();
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    fflush(stdout);
    terminal_print(stderr, STYLES[kind], LABELS[kind]);
    terminal_print(stderr, STYLE_PLAIN, text);
    fputc('\n', stderr);
    arena_destroy(arena);
}

void terminal_warn(const char *message)
{
    terminal_message(MESSAGE_WARNING, "%s", message);
}

const char *count_format(struct arena *arena, int64_t count)
{
    char digits[NUMBER_SIZE];
    size_t size = number_format_int(digits, count);
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < size; i++) {
        buffer_append(&text, ",", i > (size_t)(count < 0) && (size - i) % 3 == 0);
        buffer_append(&text, digits + i, 1);
    }
    return buffer_string(&text);
}

/* In terminal cells, of which a Chinese character takes two. Stops before passing `limit`, and sets `*end` there. */
static size_t measure(const char *text, size_t limit, const char **end)
{
    size_t width = 0;
    for (const unsigned char *at = (const unsigned char *)text;; at++) {
        bool is_wide = (*at >= 0xe3 && *at <= 0xed) || (*at == 0xef && at[1] == 0xbc) || *at == 0xf0;
        size_t cells = (*at & 0xc0) == 0x80 ? 0 : 1 + is_wide;
        if (!*at || width + cells > limit) {
            *end = (const char *)at;
            return width;
        }
        width += cells;
    }
}

static bool is_duration(const struct column *column)
{
    return column->type < COLUMN_TEXT && name_is_duration(column->name);
}

static const char *format_cell(struct arena *arena, const struct column *column, size_t row, bool is_brief)
{
    struct value value = {column->type, column->cells[row]};
    if (cell_is_null(value.type, value.cell))
        return is_brief ? "-" : "";
    if (is_brief && is_duration(column))
        return duration_format(arena, convert_value(arena, value, COLUMN_REAL).r);
    if (is_brief && value.type == COLUMN_REAL)
        return arena_printf(arena, "%.1f", value.cell.r);
    if (is_brief && value.type == COLUMN_INT && !strcmp(column->name, "Count"))
        return count_format(arena, value.cell.i);
    const char *text = utf8_clean(arena, convert_value(arena, value, COLUMN_TEXT).t->chars, true), *end;
    measure(text, is_brief ? WIDEST_BRIEF_CELL : SIZE_MAX - 2, &end);
    return *end ? arena_printf(arena, "%.*s...", (int)(end - text), text) : text;
}

void terminal_table(FILE *stream, const struct table *table, const char *indent, bool is_brief)
{
    struct arena *arena = arena_create();
    size_t lines = table->row_count + 1, *widths = ARENA_ZEROS(arena, size_t, table->column_count);
    const char **cells = ARENA_ARRAY(arena, const char *, lines * table->column_count), *end;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        cells[i * lines] =
            arena_strndup(arena, column->name, strlen(column->name) - (is_brief && is_duration(column) ? 2 : 0));
        for (size_t row = 0; row < table->row_count; row++)
            cells[i * lines + row + 1] = format_cell(arena, column, row, is_brief);
        for (size_t line = 0; line < lines; line++)
            widths[i] = MAX_OF(widths[i], measure(cells[i * lines + line], SIZE_MAX - 2, &end));
    }
    struct buffer text = {.arena = arena};
    for (size_t line = 0; line < lines; line++, text.size = 0) {
        for (size_t i = 0; i < table->column_count; i++) {
            const char *cell = cells[i * lines + line];
            int padding = (int)(widths[i] - measure(cell, SIZE_MAX - 2, &end));
            bool is_left = table->columns[i].type >= COLUMN_TEXT;
            buffer_printf(&text, "%s%*s%s%*s", i ? "  " : indent, is_left ? 0 : padding, "", cell,
                          is_left && i + 1 < table->column_count ? padding : 0, "");
        }
        terminal_print(stream, line ? STYLE_PLAIN : STYLE_DIM, buffer_string(&text));
        fputc('\n', stream);
    }
    arena_destroy(arena);
}
