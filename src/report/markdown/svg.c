#include "report/markdown/svg.h"

#include "base/buffer.h"
#include "base/quote.h"

enum { WIDTH = 760, MARGIN = 12, ROW = 22, LETTER = 7, MOST_LETTERS = 40, TOTAL_WIDTH = 76 };

const char *svg_colour(const char *name)
{
    static const char *const COLOURS[][2] = {{"compute", "#0072b2"}, {"communication", "#e69f00"}, {"fused", "#cc79a7"},
                                             {"copy", "#009e73"},    {"scheduling", "#56b4e9"},    {"idle", "#c3cad4"}};
    for (size_t i = 0; i < COUNT_OF(COLOURS); i++)
        if (!strcmp(COLOURS[i][0], name))
            return COLOURS[i][1];
    return "#8792a0";
}

/* In letters. A character of three bytes or more is most likely Chinese, and twice as wide. */
static int width_of(unsigned char byte)
{
    return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xe0 ? 2 : 1;
}

static int text_width(const char *text)
{
    int letters = 0;
    for (; *text && letters < MOST_LETTERS; text++)
        letters += width_of((unsigned char)*text);
    return letters * LETTER;
}

static int widest(const char *const *labels, size_t count)
{
    int width = 0;
    for (size_t i = 0; i < count; i++)
        width = MAX_OF(width, text_width(labels[i]));
    return width;
}

static void put_text(struct buffer *svg, int x, int y, const char *anchor, const char *colour, const char *text)
{
    buffer_printf(svg, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\" fill=\"%s\">", x, y + 15, anchor, colour);
    int letters = 0;
    for (const char *at = utf8_clean(svg->arena, text, true); *at; at++) {
        if ((letters += width_of((unsigned char)*at)) > MOST_LETTERS) {
            buffer_puts(svg, "…");
            break;
        }
        if (!strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3)) /* XML has no such characters */
            at += 2;
        else if (strchr("<>&", *at))
            buffer_printf(svg, "&#%d;", *at);
        else
            buffer_append(svg, at, 1);
    }
    buffer_puts(svg, "</text>\n");
}

static void put_label(struct buffer *svg, int x, int y, const char *anchor, const char *text)
{
    put_text(svg, x, y, anchor, "#18212c", text);
}

static void put_box(struct buffer *svg, double x, int y, double width, int height, const char *colour)
{
    buffer_printf(svg, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", x, y, width, height,
                  colour);
}

/* On white, so that it also reads in a viewer with a dark theme. */
static struct buffer begin(struct arena *arena, size_t rows)
{
    struct buffer svg = {.arena = arena};
    int height = (int)rows * ROW + 2 * MARGIN;
    buffer_printf(&svg,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
                  "font-family=\"sans-serif\" font-size=\"12\">\n",
                  WIDTH, height, WIDTH, height);
    put_box(&svg, 0, 0, WIDTH, height, "#ffffff");
    return svg;
}

static const char *end(struct buffer *svg)
{
    buffer_puts(svg, "</svg>\n");
    return buffer_string(svg);
}

static double bar_total(const struct svg_bars *bars, size_t bar)
{
    double total = 0;
    for (size_t i = 0; i < bars->series_count; i++)
        total += fmax(bars->series[i].values[bar], 0);
    return total;
}

const char *svg_bars(struct arena *arena, const struct svg_bars *bars)
{
    bool has_legend = bars->series_count > 1;
    struct buffer svg = begin(arena, bars->count + has_legend);
    int left = 2 * MARGIN + widest(bars->labels, bars->count), y = MARGIN;
    for (int i = 0, x = left; has_legend && i < (int)bars->series_count; i++) {
        put_box(&svg, x, y + 6, 10, 10, bars->series[i].colour);
        put_label(&svg, x + 14, y, "start", bars->series[i].label);
        x += 26 + text_width(bars->series[i].label);
    }
    double longest = 0;
    for (size_t bar = 0; bar < bars->count; bar++)
        longest = fmax(longest, bar_total(bars, bar));
    double scale = longest > 0 && isfinite(longest) ? (WIDTH - left - TOTAL_WIDTH) / longest : 0;
    for (size_t bar = 0; bar < bars->count; bar++) {
        double x = left;
        y = MARGIN + (int)(bar + has_legend) * ROW;
        put_label(&svg, left - 8, y, "end", bars->labels[bar]);
        for (const struct svg_series *series = bars->series; series < bars->series + bars->series_count; series++) {
            double width = series->values[bar] * scale;
            if (width > 0) {
                put_box(&svg, x, y + 3, width, ROW - 6, series->colour);
                x += width;
            }
        }
        put_label(&svg, (int)x + 6, y, "start", quantity_format(arena, bar_total(bars, bar), bars->unit));
    }
    return end(&svg);
}

static const char *heat_colour(struct arena *arena, double heat)
{
    static const double NEUTRAL[] = {223, 229, 236}, HOT[] = {179, 60, 0}, COOL[] = {43, 123, 186};
    int channels[3];
    for (size_t i = 0; i < 3; i++)
        channels[i] = (int)(NEUTRAL[i] + ((heat > 0 ? HOT : COOL)[i] - NEUTRAL[i]) * fmin(fabs(heat), 1));
    return arena_printf(arena, "#%02x%02x%02x", channels[0], channels[1], channels[2]);
}

const char *svg_grid(struct arena *arena, const struct svg_grid *grid)
{
    enum { WIDEST_CELL = 120 };
    struct buffer svg = begin(arena, grid->row_count + 1);
    int left = 2 * MARGIN + widest(grid->row_labels, grid->row_count);
    int width = MIN_OF((WIDTH - left - MARGIN) / MAX_OF((int)grid->column_count, 1), WIDEST_CELL);
    for (size_t column = 0; column < grid->column_count; column++)
        put_label(&svg, left + (int)column * width + width / 2, MARGIN, "middle", grid->column_labels[column]);
    for (size_t row = 0, cell = 0; row < grid->row_count; row++) {
        int y = MARGIN + ((int)row + 1) * ROW;
        put_label(&svg, left - 8, y, "end", grid->row_labels[row]);
        for (int column = 0; column < (int)grid->column_count; column++, cell++) {
            double heat = grid->heats[cell];
            if (isnan(heat))
                continue;
            put_box(&svg, left + column * width + 1, y + 1, width - 2, ROW - 2, heat_colour(arena, heat));
            put_text(&svg, left + column * width + width / 2, y, "middle", fabs(heat) > 0.75 ? "#ffffff" : "#000000",
                     grid->texts[cell]);
        }
    }
    return end(&svg);
}
