#include "output/csv.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/convert.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/number.h"
#include "base/select.h"

static bool is_duration(const struct result_spec *spec, const char *name)
{
    size_t size = strlen(name);
    return spec->unit != CSV_AS_IS && size > 2 && !strcmp(name + size - 2, "Ns");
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
    size_t lead = strspn(chars, " ");
    if (!chars[lead] || !strchr("=+-@\t\r\n", chars[lead]))
        return false;
    return !number_parse_real(chars, size, &number);
}

static void append_text(struct buffer *csv, const char *chars, size_t size)
{
    /* Where the list separator is a semicolon, a spreadsheet would start a new cell after one. */
    bool quoted = strcspn(chars, ",;\"\r\n\t") < size;
    buffer_append(csv, "\"", quoted);
    buffer_append(csv, "'", is_formula(chars, size));
    for (const char *quote; quoted && (quote = memchr(chars, '"', size)); chars = quote + 1) {
        buffer_append(csv, chars, (size_t)(quote + 1 - chars));
        buffer_append(csv, "\"", 1);
        size -= (size_t)(quote + 1 - chars);
    }
    buffer_append(csv, chars, size);
    buffer_append(csv, "\"", quoted);
}

void csv_append_header(struct buffer *csv, const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        append_text(csv, table->columns[i].name, strlen(table->columns[i].name));
        buffer_append(csv, i + 1 < table->column_count ? "," : "\n", 1);
    }
}

void csv_append_row(struct buffer *csv, const struct table *table, size_t row)
{
    char number[NUMBER_SIZE];
    for (size_t i = 0; i < table->column_count; i++) {
        enum column_type type = table->columns[i].type;
        union cell cell = table->columns[i].cells[row];
        if (cell_is_null(type, cell))
            buffer_puts(csv, table->column_count == 1 ? "\"\"" : ""); /* readers skip an empty line */
        else if (type == COLUMN_INT)
            buffer_append(csv, number, number_format_int(number, cell.i));
        else if (type == COLUMN_REAL)
            buffer_append(csv, number, number_format_real(number, cell.r));
        else
            append_text(csv, cell.t->chars, cell.t->size);
        *buffer_extend(csv, 1) = i + 1 < table->column_count ? ',' : '\n';
    }
}

/* Leaves errno set on failure. */
static bool write_batches(struct arena *arena, int fd, const struct result *result)
{
    enum { FLUSH_BYTES = 256 << 10 };
    struct buffer csv = {.arena = arena};
    struct arena *scratch = arena_child(arena);
    for (size_t batch = 0; batch < result->batch_count && !interrupt_pending(); batch++) {
        const struct table *table = csv_view(scratch, result->spec, result->batch(result, batch, scratch));
        if (!batch)
            csv_append_header(&csv, table);
        for (size_t row = 0; row < table->row_count && !interrupt_pending(); row++) {
            csv_append_row(&csv, table, row);
            if (csv.size < FLUSH_BYTES)
                continue;
            if (!fd_write(fd, csv.bytes, csv.size))
                return false;
            csv.size = 0;
        }
        arena_reset(scratch);
    }
    return fd_write(fd, csv.bytes, csv.size);
}

bool csv_write(const char *path, const struct result *result, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_errno(error, errno, "cannot create %s", path);
    struct arena *arena = arena_create();
    bool ok = fd_finish(fd, write_batches(arena, fd, result), path, error) && interrupt_check(error);
    arena_destroy(arena);
    return ok;
}
