#include "report/page/page.h"

#include <zlib.h>

#include "base/dynlib.h"
#include "base/number.h"
#include "base/quote.h"
#include "recipes/communication/json_text.h"

#define FUNCTIONS(X) X(compress2) X(compressBound)

enum { COMPRESSION_LEVEL = 4 }; /* higher ones take twice as long, to save a twentieth */

struct page {
    struct {
        FUNCTIONS(DYNLIB_POINTER)
    } zlib;
    struct buffer html;
};

struct page *page_create(struct arena *arena, struct error *error)
{
    static const char *const NAMES[] = {FUNCTIONS(DYNLIB_NAME) NULL};
    struct page *page = ARENA_NEW(arena, struct page);
    page->html.arena = arena;
    return dynlib_load((const char *[]){"libz.so.1", NULL}, NAMES, &page->zlib, error) ? page : NULL;
}

const struct buffer *page_blocks(const struct page *page)
{
    return &page->html;
}

static void put_base64(struct buffer *html, const unsigned char *bytes, size_t size)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *out = buffer_extend(html, (size + 2) / 3 * 4);
    for (size_t at = 0; at < size; at += 3) {
        size_t count = MIN_OF(size - at, (size_t)3);
        uint32_t word = 0;
        for (size_t i = 0; i < count; i++)
            word |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *out++ = (char)(i <= count ? DIGITS[word >> (18 - 6 * i) & 63] : '=');
    }
}

/* Base64 has no character that HTML gives a meaning, so nothing in a profile can end the element. */
void page_add_bytes(struct page *page, const char *name, const void *bytes, size_t size)
{
    struct arena *scratch = arena_create();
    uLongf packed_size = page->zlib.compressBound(size);
    unsigned char *packed = arena_alloc(scratch, packed_size, 1);
    if (page->zlib.compress2(packed, &packed_size, bytes, size, COMPRESSION_LEVEL) != Z_OK)
        fatal("out of memory while compressing the page's %s", name);
    buffer_printf(&page->html, "<script type=\"application/octet-stream\" id=\"block-%s\" data-bytes=\"%zu\">", name,
                  size);
    put_base64(&page->html, packed, packed_size);
    buffer_puts(&page->html, "</script>\n");
    arena_destroy(scratch);
}

static void put_cell(struct buffer *json, enum column_type type, union cell cell)
{
    const int64_t most_exact = (int64_t)1 << 53;
    char digits[NUMBER_SIZE];
    if (cell_is_null(type, cell) || (type == COLUMN_REAL && isinf(cell.r))) {
        buffer_puts(json, "null");
    } else if (type == COLUMN_REAL) {
        buffer_append(json, digits, number_format_real(digits, cell.r));
    } else if (type != COLUMN_INT) {
        put_string(json, cell.t);
    } else if (cell.i > -most_exact && cell.i < most_exact) {
        buffer_append(json, digits, number_format_int(digits, cell.i));
    } else {
        buffer_printf(json, "\"%lld\"", (long long)cell.i);
    }
}

void page_add_table(struct page *page, const char *name, const struct table *table)
{
    struct arena *scratch = arena_create();
    struct buffer json = {.arena = scratch};
    buffer_puts(&json, "[");
    for (const struct column *column = table->columns; column < table->columns + table->column_count; column++) {
        buffer_puts(&json, column > table->columns ? ",{\"name\":" : "{\"name\":");
        put_string(&json, text_of(scratch, column->name));
        buffer_printf(&json, ",\"isText\":%s,\"cells\":[", column->type >= COLUMN_TEXT ? "true" : "false");
        for (size_t row = 0; row < table->row_count; row++) {
            buffer_append(&json, ",", row > 0);
            put_cell(&json, column->type, column->cells[row]);
        }
        buffer_puts(&json, "]}");
    }
    buffer_puts(&json, "]");
    page_add_bytes(page, name, json.bytes, json.size);
    arena_destroy(scratch);
}
