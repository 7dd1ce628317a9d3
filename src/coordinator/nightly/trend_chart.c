#include "coordinator/nightly/trend_chart.h"

#include "coordinator/nightly/comparison.h"
#include "coordinator/nightly/html.h"
#include "coordinator/nightly/texts.h"

enum { WIDTH = 340, HEIGHT = 132, LEFT = 66, RIGHT = 330, TOP = 10, BOTTOM = 108 };

struct point {
    const struct past_run *run;
    double value, x, y;
};

static void add_label(struct buffer *page, int x, int y, const char *anchor, const char *text)
{
    buffer_printf(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">", x, y, anchor);
    html_text(page, text);
    buffer_puts(page, "</text>");
}

static void add_line(struct buffer *page, const struct point *points, size_t count)
{
    buffer_puts(page, "<path class=\"line\" d=\"");
    for (size_t i = 0; i < count; i++) {
        bool goes_on = i && layouts_agree(page->arena, points[i - 1].run->layout, points[i].run->layout);
        buffer_printf(page, "%c%.1f %.1f", goes_on ? 'L' : 'M', points[i].x, points[i].y);
    }
    buffer_puts(page, "\"/>");
}

static void add_mark(struct buffer *page, const struct point *point, enum unit unit)
{
    bool is_regression = point->run->verdict && !strcmp(point->run->verdict, "regression");
    if (is_regression)
        buffer_printf(page, "<path class=\"regression\" d=\"M%.1f %.1fl6 6-6 6-6-6z\"><title>", point->x, point->y - 6);
    else
        buffer_printf(page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"><title>", point->x, point->y);
    html_text(page,
              arena_printf(page->arena, "%s: %s", point->run->name, quantity_format(page->arena, point->value, unit)));
    buffer_printf(page, "</title></%s>", is_regression ? "path" : "circle");
}

void trend_chart_add(struct buffer *page, struct past_runs runs, const struct key_figures *figures,
                     enum figure_id figure)
{
    struct arena *arena = page->arena;
    enum unit unit = KEY_FIGURES[figure].unit;
    struct point *points = NULL;
    size_t count = 0;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < runs.count; i++) {
        double value = figures[i].of[figure];
        if (!runs.items[i].layout || !isfinite(value))
            continue;
        ARENA_PUSH(arena, points, count, (struct point){&runs.items[i], value});
        least = fmin(least, value);
        most = fmax(most, value);
    }
    if (!count)
        return;
    /* The axis spans a tenth of the value at least, so that noise looks like noise. */
    double margin = fmax(0.1 * most - (most - least), most > 0 ? 0 : 2) / 2;
    least = fmax(least - margin, 0);
    most += margin;
    for (size_t i = 0; i < count; i++) {
        points[i].x = count > 1 ? LEFT + 8 + (RIGHT - LEFT - 8) * (double)i / (double)(count - 1) : RIGHT;
        points[i].y = BOTTOM - (BOTTOM - TOP) * (points[i].value - least) / (most - least);
    }
    const struct point *first = points, *last = &points[count - 1];
    buffer_puts(page, "<figure><figcaption>");
    html_phrase(page, KEY_FIGURES[figure].label);
    html_element(page, "b", phrase_quantity(arena, last->value, unit));
    buffer_printf(page, "</figcaption><svg viewBox=\"0 0 %d %d\" aria-hidden=\"true\">", WIDTH, HEIGHT);
    buffer_printf(page, "<path class=\"grid\" d=\"M%d %dH%dM%d %dH%d\"/>", LEFT, TOP, RIGHT, LEFT, BOTTOM, RIGHT);
    add_label(page, LEFT - 5, TOP + 4, "end", quantity_format(arena, most, unit));
    add_label(page, LEFT - 5, BOTTOM + 4, "end", quantity_format(arena, least, unit));
    add_label(page, LEFT, HEIGHT - 4, "start", count > 1 ? first->run->night : "");
    add_label(page, RIGHT, HEIGHT - 4, "end", last->run->night);
    add_line(page, points, count);
    for (size_t i = 0; i < count; i++)
        add_mark(page, &points[i], unit);
    buffer_puts(page, "</svg></figure>\n");
}
