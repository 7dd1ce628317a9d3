#include "output/csv.h"

#include "base/convert.h"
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

/* Numbers are formatted in place, in room that is made once for the row and again after each text. */
static void append_row(struct buffer *csv, const struct table *table, size_t row, const char *null)
{
    size_t null_size = strlen(null), room = table->column_count * (NUMBER_SIZE + null_size);
    char *at = buffer_extend(csv, room);
    for (size_t i = 0; i < table->column_count; i++) {
        enum column_type type = table->columns[i].type;
        union cell cell = table->columns[i].cells[row];
        /* A wide table has more columns than the CPU follows by itself. */
        __builtin_prefetch(table->columns[i].cells + MIN_OF(row + 16, table->row_count));
        if (cell_is_null(type, cell)) {
            at = mempcpy(at, null, null_size);
        } else if (type == COLUMN_INT) {
            at += number_format_int(at, cell.i);
        } else if (type == COLUMN_REAL) {
            at += number_format_real(at, cell.r);
        } else {
            csv->size = (size_t)(at - csv->bytes);
            csv_append_text(csv, cell.t->chars, cell.t->size);
            at = buffer_extend(csv, room);
        }
        *at++ = i + 1 < table->column_count ? ',' : '\n';
    }
    csv->size = (size_t)(at - csv->bytes);
}

void csv_append_row(struct buffer *csv, const struct table *table, size_t row)
{
    append_row(csv, table, row, table->column_count == 1 ? "\"\"" : ""); /* readers skip an empty line */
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
        for (size_t row = 0; goes_on && row < table->row_count; row++) {
            if (result->spec->csv_null)
                append_row(&spool->buffer, table, row, result->spec->csv_null);
            else
                csv_append_row(&spool->buffer, table, row);
            goes_on = spool_flush(spool);
        }
        arena_reset(scratch);
    }
}

bool csv_write(const char *path, const struct result *result, struct error *error)
{
    return spool_write(path, spool_batches, result, error);
}
