#include "recipes/bubble/page.h"

static const char *stars_shown(struct arena *arena, int64_t count)
{
    struct buffer stars = {.arena = arena};
    for (int64_t i = 0; i < 5; i++)
        buffer_puts(&stars, i < count ? "★" : "☆");
    return buffer_string(&stars);
}

const char *cell_shown(struct arena *arena, const struct table *table, const char *column, size_t row, enum shown_as as)
{
    enum column_type type = table_column(table, column)->type;
    union cell cell = table_column(table, column)->cells[row];
    if (cell_is_null(type, cell))
        return "-";
    if (type == COLUMN_TEXT)
        return cell.t->chars;
    if (type == COLUMN_INT)
        return as == AS_STARS ? stars_shown(arena, cell.i) : arena_printf(arena, "%lld", (long long)cell.i);
    bool is_share = as == AS_SHARE || as == AS_SHARE_CHANGE;
    double value = is_share ? cell.r * 100 : cell.r;
    value = fabs(value) < 0.005 ? 0 : value; /* never -0.00 */
    bool has_plus = value > 0 && (as == AS_TIME_CHANGE || as == AS_SHARE_CHANGE);
    return arena_printf(arena, "%s%.2f%s", has_plus ? "+" : "", value, is_share ? "%" : "");
}

void page_table(struct page *page, const struct table *table, const struct shown_column *columns)
{
    struct arena *arena = page->text.arena;
    const char **cells = NULL;
    size_t count = 0;
    for (const struct shown_column *column = columns; column->name; column++)
        ARENA_PUSH(arena, cells, count, page_words(page, column->heading));
    markdown_header(&page->text, cells, count);
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < count; i++)
            cells[i] = cell_shown(arena, table, columns[i].name, row, columns[i].as);
        markdown_row(&page->text, cells, count);
    }
    markdown_end(&page->text);
}
