#include "output/csv.h"

#include "base/convert.h"
#include "base/cpu.h"
#include "base/names.h"
#include "base/number.h"
#include "base/select.h"

static bool is_duration(const struct result_spec *spec, const char *name)
{
    return spec->unit != CSV_AS_IS && name_is_duration(name);
}

const char *csv_column_name(struct arena *arena, const struct result_spec *spec, const char *name)
{
    if (!is_duration(spec, name))
        return name;
    return arena_printf(arena, "%.*s(%s)", (int)strlen(name) - 2, name, spec->unit == CSV_MILLISECONDS ? "Ms" : "Us");
}

struct table *csv_view(struct arena *arena, const struct result_spec *spec, const struct table *table)
{
    struct table *view = table_select(arena, table, spec->csv_columns);
    double divisor = spec->unit == CSV_MILLISECONDS ? 1e6 : 1e3;
    for (struct column *column = view->columns; column < view->columns + view->column_count; column++) {
        if (!is_duration(spec, column->name) || column->type >= COLUMN_TEXT)
            continue;
        *column = (struct column){csv_column_name(arena, spec, column->name), COLUMN_REAL,
                                  .cells = convert_column(arena, column, view->row_count, COLUMN_REAL)};
        for (size_t row = 0; row < view->row_count; row++)
            column->reals[row] /= divisor;
    }
    return view;
}

static bool is_formula(const char *chars, size_t size)
{
    double number;
    if (*chars > '@' || *chars == '"')
        return false;
    size_t lead = strspn(chars, " ");
    if (!chars[lead] || !strchr("=+-@\t\r\n", chars[lead]))
        return false;
    return !number_parse_real(chars, size, &number);
}

void csv_append_text(struct buffer *csv, const char *chars, size_t size)
{
    /* Where the list separator is a semicolon, a spreadsheet would start a new cell after one. */
    bool quoted = strcspn(chars, ",;\"\r\n\t") < size;
    char *at = buffer_extend(csv, 2 * size + 3);
    *at = '"';
    at += quoted;
    *at = '\'';
    at += is_formula(chars, size);
    for (const char *quote; quoted && (quote = memchr(chars, '"', size)); chars = quote + 1) {
        at = mempcpy(at, chars, (size_t)(quote + 1 - chars));
        *at++ = '"';
        size -= (size_t)(quote + 1 - chars);
    }
    at = mempcpy(at, chars, size);
    *at = '"';
    csv->size = (size_t)(at + quoted - csv->bytes);
}

void csv_append_header(struct buffer *csv, const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        csv_append_text(csv, table->columns[i].name, strlen(table->columns[i].name));
        buffer_append(csv, i + 1 < table->column_count ? "," : "\n", 1);
    }
}

/* Several rows are written at once, column by column and each into a line of its own. A cell then need not wait to
 * learn where the one before it ends, and a column's cells take the same branches. */
enum { BLOCK_ROWS = 16 };

/* Names and shapes repeat, so each is quoted once, and then copied at a fixed size. */
enum { REMEMBERED = 256, REMEMBERED_BYTES = 96, NULL_BYTES = 16 };

struct quoted {
    const struct text *text;
    size_t size;
    char chars[REMEMBERED_BYTES];
};

struct row_writer {
    const struct table *table;
    char null[NULL_BYTES];
    size_t null_size;
    size_t room; /* for a row without new texts. A line has this much at its start, and again after each of those */
    struct buffer lines[BLOCK_ROWS];
    char *ends[BLOCK_ROWS];
    struct quoted recent[REMEMBERED];
};

static struct row_writer *row_writer_create(struct arena *arena, const struct table *table, const char *null)
{
    struct row_writer *writer = ARENA_NEW(arena, struct row_writer);
    writer->table = table;
    null = null ? null : table->column_count == 1 ? "\"\"" : ""; /* readers skip an empty line */
    writer->null_size = MIN_OF(strlen(null), sizeof writer->null);
    memcpy(writer->null, null, writer->null_size);
    writer->room = table->column_count * (REMEMBERED_BYTES + 1);
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        writer->lines[row].arena = arena;
    return writer;
}

/* These return the new end of the line. */
static char *put_null(const struct row_writer *writer, char *at)
{
    memcpy(at, writer->null, sizeof writer->null);
    return at + writer->null_size;
}

static char *put_text(struct row_writer *writer, struct buffer *line, char *at, const struct text *text)
{
    struct quoted *quoted = &writer->recent[text->hash % REMEMBERED];
    if (quoted->text == text) {
        memcpy(at, quoted->chars, sizeof quoted->chars);
        return at + quoted->size;
    }
    size_t start = line->size = (size_t)(at - line->bytes);
    csv_append_text(line, text->chars, text->size);
    if (line->size - start <= sizeof quoted->chars) {
        quoted->text = text;
        quoted->size = line->size - start;
        memcpy(quoted->chars, line->bytes + start, quoted->size);
    }
    return buffer_extend(line, writer->room);
}

static ALWAYS_INLINE void put_cells(struct row_writer *writer, enum column_type type, const union cell *cells,
                                    size_t count, char separator)
{
    for (size_t row = 0; row < count; row++) {
        char *at = writer->ends[row];
        at = cell_is_null(type, cells[row]) ? put_null(writer, at)
             : type == COLUMN_REAL          ? at + number_format_real(at, cells[row].r)
             : type == COLUMN_INT           ? at + number_format_int(at, cells[row].i)
                                            : put_text(writer, &writer->lines[row], at, cells[row].t);
        writer->ends[row] = at + 1;
    }
    for (size_t row = 0; row < count; row++)
        writer->ends[row][-1] = separator;
}

static void append_block(struct buffer *csv, struct row_writer *writer, size_t first)
{
    const struct table *table = writer->table;
    size_t count = MIN_OF(table->row_count - first, (size_t)BLOCK_ROWS);
    for (size_t row = 0; row < count; row++) {
        writer->lines[row].size = 0;
        writer->ends[row] = buffer_extend(&writer->lines[row], writer->room);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const union cell *cells = table->columns[i].cells + first;
        char separator = i + 1 < table->column_count ? ',' : '\n';
        /* A wide table has more columns than the CPU follows by itself. */
        for (size_t ahead = BLOCK_ROWS; ahead < 2 * (size_t)BLOCK_ROWS; ahead += 8)
            __builtin_prefetch(cells + MIN_OF(ahead, table->row_count - first));
        if (table->columns[i].type == COLUMN_REAL)
            put_cells(writer, COLUMN_REAL, cells, count, separator);
        else if (table->columns[i].type == COLUMN_INT)
            put_cells(writer, COLUMN_INT, cells, count, separator);
        else
            put_cells(writer, COLUMN_TEXT, cells, count, separator);
    }
    for (size_t row = 0; table->column_count && row < count; row++)
        buffer_append(csv, writer->lines[row].bytes, (size_t)(writer->ends[row] - writer->lines[row].bytes));
}

void csv_append_rows(struct buffer *csv, const struct table *table)
{
    struct arena *scratch = arena_create();
    struct row_writer *writer = row_writer_create(scratch, table, NULL);
    for (size_t first = 0; first < table->row_count; first += BLOCK_ROWS)
        append_block(csv, writer, first);
    arena_destroy(scratch);
}

static void spool_batches(struct spool *spool, const void *context)
{
    const struct result *result = context;
    struct arena *scratch = arena_child(spool->buffer.arena);
    bool goes_on = true;
    for (size_t batch = 0; goes_on && batch < result->batch_count; batch++) {
        const struct table *table = csv_view(scratch, result->spec, result->batch(result, batch, scratch));
        if (!batch)
            csv_append_header(&spool->buffer, table);
        struct row_writer *writer = row_writer_create(scratch, table, result->spec->csv_null);
        for (size_t first = 0; goes_on && first < table->row_count; first += BLOCK_ROWS) {
            append_block(&spool->buffer, writer, first);
            goes_on = spool_flush(spool);
        }
        arena_reset(scratch);
    }
}

bool csv_write(const char *path, const struct result *result, struct error *error)
{
    return spool_write(path, spool_batches, result, error);
}
