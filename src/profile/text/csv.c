#include "profile/text/csv.h"

#include <strings.h>

#include "base/number.h"
#include "base/quote.h"
#include "base/select.h"
#include "profile/text/csv_header.h"
#include "profile/text/csv_number.h"
#include "profile/text/decimal.h"
#include "profile/text/growing.h"

#define ROUNDED "so a spreadsheet has rounded the timestamps; use the file as the profiler wrote it"

/* A column that the file has, and where each spelling of a number first occurred in it. */
struct present {
    const struct csv_column *column;
    size_t place;
    const char *examples[SPELLING_COUNT];
};

struct csv {
    struct input *input;
    struct csv_header header;
    struct csv_row row;
    size_t line;
    struct present *present;
    size_t count;
    struct text_pool *pool;
};

static const char *describe_cell(const struct csv *csv, const struct present *present, struct csv_cell cell)
{
    struct arena *arena = csv->input->reading->arena;
    const char *headers = present->column->headers;
    return arena_printf(arena, "line %zu: %.*s is \"%s\"", csv->line, (int)strcspn(headers, "|"), headers,
                        utf8_clean(arena, arena_strndup(arena, cell.chars, MIN_OF(cell.size, (size_t)40)), true));
}

static bool means_nothing(struct csv_cell cell)
{
    static const char *const WORDS[] = {"N/A", "#N/A", "NA", "NaN", "None", "null", "-"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (cell.size == strlen(WORDS[i]) && !strncasecmp(cell.chars, WORDS[i], cell.size))
            return true;
    return false;
}

/* Whether an exponent stands for digits of whole microseconds that are gone, as in 1.73641E+15. */
static bool has_lost_digits(const char *plain, size_t size)
{
    const char *end = plain + size, *point = memchr(plain, '.', size), *mark = plain;
    while (mark < end && (*mark | 0x20) != 'e')
        mark++;
    int64_t exponent;
    return mark < end && number_parse_int(mark + 1, (size_t)(end - mark - 1), &exponent) &&
           exponent > (point ? mark - point - 1 : 0);
}

static enum column_type type_of(enum csv_kind kind)
{
    return kind == CSV_TEXT ? COLUMN_TEXT : kind == CSV_REAL ? COLUMN_REAL : COLUMN_INT;
}

static void parse_number(struct csv *csv, struct present *present, struct csv_cell cell, union cell *value)
{
    enum csv_kind kind = present->column->kind;
    char plain[PLAIN_NUMBER_SIZE];
    size_t size;
    enum spelling spelling = csv_number_plain(cell.chars, cell.size, kind == CSV_INT, plain, &size);
    if (spelling == SPELLING_WRONG ||
        !(kind == CSV_REAL ? number_parse_real(plain, size, &value->r)
                           : decimal_parse(plain, size, kind == CSV_INT ? 0 : 3, &value->i))) {
        *value = cell_null(type_of(kind));
        if (!means_nothing(cell))
            input_fail(csv->input, "%s, which is not a number in range", describe_cell(csv, present, cell));
    } else if (kind == CSV_TIMESTAMP && has_lost_digits(plain, size)) {
        input_fail(csv->input, "%s, " ROUNDED, describe_cell(csv, present, cell));
    } else if (!present->examples[spelling]) {
        present->examples[spelling] = describe_cell(csv, present, cell);
    }
}

static union cell parse_cell(struct csv *csv, struct present *present)
{
    union cell value = cell_null(type_of(present->column->kind));
    if (present->place >= csv->row.count)
        return value;
    struct csv_cell *cell = &csv->row.cells[present->place];
    csv_cell_resolve(cell);
    if (cell->size && present->column->kind == CSV_TEXT)
        value.t = text_intern(csv->pool, cell->chars, cell->size);
    else if (cell->size)
        parse_number(csv, present, *cell, &value);
    return value;
}

static bool is_empty_from(const struct csv_row *row, size_t first)
{
    for (size_t i = first; i < row->count; i++)
        if (row->cells[i].size && (row->cells[i].size > 1 || *row->cells[i].chars != '\x1a'))
            return false;
    return true;
}

/* Files that were joined end to end repeat it. */
static bool is_header_again(const struct csv *csv)
{
    for (const struct present *present = csv->present; present < csv->present + csv->count; present++)
        if (present->place >= csv->row.count ||
            csv_header_match(present->column, csv->row.cells[present->place]) == CSV_ABSENT)
            return false;
    return true;
}

static bool is_data(struct csv *csv)
{
    const struct csv_row *row = &csv->row;
    if (is_empty_from(row, 0) || is_header_again(csv))
        return false;
    if (row->has_open_quote && row->line_count > 1)
        return input_fail(csv->input, "line %zu: a quote is never closed", csv->line);
    if (!is_empty_from(row, csv->header.width))
        return input_fail(csv->input, "line %zu has %zu cells, but the header has %zu", csv->line, row->count,
                          csv->header.width);
    if (row->is_ended || (row->count >= csv->header.width && !row->has_open_quote))
        return true;
    reading_note(csv->input->reading, "the last row of %s is not whole, and is left out", csv->input->name);
    return false;
}

/* 1,892 and 1.892 were taken as fractions. That stands unless the column's other numbers, or a separator that goes
 * with decimal points, cast doubt on it. */
static void check_spellings(const struct csv *csv, const struct present *present)
{
    const char *const *seen = present->examples, *unclear = NULL;
    if (seen[SPELLING_COMMA] || seen[SPELLING_COMMA_OR_GROUP])
        unclear = seen[SPELLING_POINT_OR_GROUP];
    if (seen[SPELLING_COMMA_OR_GROUP] &&
        (seen[SPELLING_POINT] || unclear || (csv->header.separator != ';' && !seen[SPELLING_COMMA])))
        unclear = seen[SPELLING_COMMA_OR_GROUP];
    if (unclear)
        input_fail(csv->input, "%s, which could be a fraction or thousands; save the numbers without grouping",
                   unclear);
}

/* A spreadsheet keeps 15 digits, even where it shows them all. Microseconds since 1970 have 16. */
static void check_timestamps(const struct csv *csv, const struct present *present, const int64_t *times_ns,
                             size_t count)
{
    enum { FEWEST_TO_TELL = 8, STEP_NS = 10000 };
    size_t rounded = 0;
    for (size_t row = 0; row < count; row++) {
        if (times_ns[row] != NULL_INT && times_ns[row] % STEP_NS)
            return;
        rounded += times_ns[row] >= 1000000000000000000;
    }
    const char *headers = present->column->headers;
    if (rounded >= FEWEST_TO_TELL)
        input_fail(csv->input, "every %.*s has only 15 digits, " ROUNDED, (int)strcspn(headers, "|"), headers);
}

/* A line of units, or a remark below the table, has none of the required numbers. */
static bool has_numbers(const struct csv *csv, const union cell *cells)
{
    size_t required = 0, missing = 0;
    for (size_t i = 0; i < csv->count; i++) {
        const struct csv_column *column = csv->present[i].column;
        if (column->is_required && column->kind != CSV_TEXT) {
            required++;
            missing += cell_is_null(type_of(column->kind), cells[i]);
        }
    }
    if (missing)
        reading_note(csv->input->reading,
                     missing < required ? "%s has rows that lack a time"
                                        : "%s has rows with no times, which are left out",
                     csv->input->name);
    return !missing || missing < required;
}

static struct table *read_rows(struct csv *csv, const struct csv_column *columns)
{
    struct arena *arena = csv->input->reading->arena;
    struct table *table = table_with_rows(arena, csv->input->name, 0);
    for (size_t i = 0; columns[i].name; i++) {
        if (csv->header.places[i] == CSV_ABSENT)
            continue;
        ARENA_PUSH(arena, csv->present, csv->count, (struct present){&columns[i], csv->header.places[i]});
        table_add_column(table, columns[i].name, type_of(columns[i].kind), NULL);
    }
    growing_start(table);
    union cell *cells = ARENA_ARRAY(arena, union cell, csv->count);
    for (csv->line = csv->header.line + 1; csv_row_split(csv->input, csv->header.separator, &csv->row);) {
        if (is_data(csv)) {
            for (size_t i = 0; i < csv->count; i++)
                cells[i] = parse_cell(csv, &csv->present[i]);
            if (has_numbers(csv, cells))
                growing_add(table, cells, csv->count);
        }
        csv->input->at += csv->row.size;
        csv->line += csv->row.line_count;
    }
    for (size_t i = 0; i < csv->count; i++) {
        check_spellings(csv, &csv->present[i]);
        if (csv->present[i].column->kind == CSV_TIMESTAMP)
            check_timestamps(csv, &csv->present[i], table->columns[i].ints, table->row_count);
    }
    csv->input->reading->counts.rows += table->row_count;
    return table_select(arena, table, NULL);
}

struct table *csv_read(struct reading *reading, const char *path, const struct csv_column *columns, struct error *error)
{
    struct csv csv = {input_open(reading, path, error), .pool = text_pool_create(reading->arena)};
    if (!csv.input)
        return NULL;
    struct table *table = csv_header_find(csv.input, columns, &csv.header) ? read_rows(&csv, columns) : NULL;
    input_close(csv.input);
    if (!csv.input->failure)
        return table;
    *error = *csv.input->failure;
    return NULL;
}
