/* Text for people. Whatever came from a profile or a path is shown without its control characters. */
#pragma once

#include <stdio.h>

#include "base/table.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_WARNING, STYLE_ERROR };

/* Styled only on a terminal, and not if NO_COLOR is set. */
void terminal_print(FILE *stream, enum style style, const char *text);
/* Whether the stream is a terminal that can move its cursor. */
bool terminal_is_interactive(FILE *stream);

enum message_kind { MESSAGE_NOTE, MESSAGE_WARNING, MESSAGE_ERROR };
/* One line on standard error. */
void terminal_message(enum message_kind kind, const char *format, ...) PRINTF_LIKE(2);
/* The same as a callback, for the layers below. */
void terminal_warn(const char *message);

/* Aligned columns under a heading. If `is_brief`, long text is cut, numbers are rounded and grouped, and columns
 * whose names end in Ns are shown as durations. */
void terminal_table(FILE *stream, const struct table *table, const char *indent, bool is_brief);
/* "1,234,567" */
const char *count_format(struct arena *arena, int64_t count);
