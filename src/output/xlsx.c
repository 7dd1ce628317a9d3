#include "output/xlsx.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xlsxwriter.h>

#include "base/dynlib.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/names.h"
#include "base/quote.h"
#include "base/select.h"
#include "output/xlsx_check.h"

// clang-format off
#define XLSX_FUNCTIONS(X) \
    X(workbook_new_opt) X(workbook_add_worksheet) X(workbook_add_format) X(workbook_close) X(lxw_strerror) \
    X(format_set_bold) X(format_set_align) X(format_set_bottom) \
    X(worksheet_write_string) X(worksheet_write_number) X(worksheet_merge_range) X(worksheet_set_column) \
    X(worksheet_freeze_panes)
// clang-format on

struct xlsx {
    XLSX_FUNCTIONS(DYNLIB_POINTER)
};

/* Excel's limits, the first without the header. */
enum { MOST_ROWS = 1048575, MOST_CELL_BYTES = 32767 };

struct sheet {
    struct arena *arena;
    const struct xlsx *xlsx;
    const struct workbook_spec *spec;
    lxw_format *header, *merged;
    lxw_worksheet *worksheet;
    lxw_error status; /* the first failure */
};

struct workbook *xlsx_plan(struct arena *arena, const struct result *result, size_t *count)
{
    const struct workbook_spec *spec = &result->spec->workbook;
    struct workbook *workbooks = NULL;
    struct arena *scratch = arena_create();
    *count = 0;
    for (size_t batch = 0; batch < result->batch_count; batch++, arena_reset(scratch)) {
        const struct table *table = result->batch(result, batch, scratch);
        const int64_t *ranks = table_ints(table, spec->rank);
        for (size_t row = 0; row < table->row_count; row++) {
            if (!row || ranks[row] != ranks[row - 1]) {
                const char *name = arena_printf(arena, "%s_%" PRId64 ".xlsx", spec->name, ranks[row]);
                ARENA_PUSH(arena, workbooks, *count, (struct workbook){name, result, batch, row});
            }
            workbooks[*count - 1].row_count++;
        }
    }
    arena_destroy(scratch);
    return workbooks;
}

static void check(struct sheet *sheet, lxw_error status)
{
    if (!sheet->status)
        sheet->status = status;
}

/* The library takes a string of the form <r>...</r> for rich text, and copies it into the file as XML. */
static const char *cell_text(struct arena *arena, const struct text *text)
{
    const char *chars = utf8_clean(arena, text->chars, false);
    if (text_starts_with(text, "<r>"))
        chars = arena_printf(arena, " %s", chars);
    if (strlen(chars) <= MOST_CELL_BYTES)
        return chars;
    int size = MOST_CELL_BYTES - 3;
    while ((chars[size] & 0xc0) == 0x80)
        size--;
    return arena_printf(arena, "%.*s...", size, chars);
}

static void write_cell(struct sheet *sheet, lxw_row_t row, lxw_col_t place, enum column_type type, union cell cell)
{
    const struct xlsx *xlsx = sheet->xlsx;
    if (cell_is_null(type, cell) || (type == COLUMN_REAL && isinf(cell.r))) {
        if (sheet->spec->null)
            check(sheet, xlsx->worksheet_write_string(sheet->worksheet, row, place, sheet->spec->null, NULL));
    } else if (type >= COLUMN_TEXT) {
        struct arena_mark mark = arena_mark(sheet->arena);
        check(sheet, xlsx->worksheet_write_string(sheet->worksheet, row, place, cell_text(sheet->arena, cell.t), NULL));
        arena_rewind(sheet->arena, mark);
    } else {
        double number = type == COLUMN_INT ? (double)cell.i : cell.r;
        check(sheet, xlsx->worksheet_write_number(sheet->worksheet, row, place, number, NULL));
    }
}

static void merge_runs(struct sheet *sheet, const struct table *table, const char *name)
{
    const struct text **texts = table_texts(table, name);
    lxw_col_t place = (lxw_col_t)(table_column(table, name) - table->columns);
    for (lxw_row_t row = 0, end; row < table->row_count; row = end) {
        for (end = row + 1; end < table->row_count && text_equal(texts[row], texts[end]);)
            end++;
        if (end - row > 1 && texts[row])
            check(sheet, sheet->xlsx->worksheet_merge_range(sheet->worksheet, row + 1, place, end, place,
                                                            cell_text(sheet->arena, texts[row]), sheet->merged));
    }
}

static double column_width(const struct column *column, size_t row_count)
{
    enum { NUMBER_WIDTH = 12, GREATEST_WIDTH = 50 };
    size_t width = MAX_OF(strlen(column->name), (size_t)NUMBER_WIDTH);
    for (size_t row = 0; column->type == COLUMN_TEXT && row < row_count; row++)
        width = MAX_OF(width, column->texts[row] ? column->texts[row]->size : 0);
    return (double)MIN_OF(width + 2, (size_t)GREATEST_WIDTH);
}

static void write_sheet(struct sheet *sheet, const struct table *table)
{
    const struct xlsx *xlsx = sheet->xlsx;
    xlsx->worksheet_freeze_panes(sheet->worksheet, 1, 0);
    for (lxw_col_t place = 0; place < (lxw_col_t)table->column_count; place++) {
        const struct column *column = &table->columns[place];
        check(sheet,
              xlsx->worksheet_set_column(sheet->worksheet, place, place, column_width(column, table->row_count), NULL));
        check(sheet, xlsx->worksheet_write_string(sheet->worksheet, 0, place, column->name, sheet->header));
    }
    for (lxw_row_t row = 0; row < table->row_count && !interrupt_pending(); row++)
        for (lxw_col_t place = 0; place < (lxw_col_t)table->column_count; place++)
            write_cell(sheet, row + 1, place, table->columns[place].type, table->columns[place].cells[row]);
    struct name_list merged = names_parse(sheet->arena, sheet->spec->merged, false);
    for (size_t i = 0; i < merged.count; i++)
        merge_runs(sheet, table, merged.items[i].name);
}

static struct table *rows_of(struct arena *arena, const struct workbook *workbook)
{
    const struct result *result = workbook->result;
    const struct workbook_spec *spec = &result->spec->workbook;
    struct table *rows =
        table_slice(arena, result->batch(result, workbook->batch, arena), workbook->first_row, workbook->row_count);
    if (spec->columns)
        return table_select(arena, rows, spec->columns);
    struct column *rank = table_column(rows, spec->rank);
    memmove(rank, rank + 1, (size_t)(rows->columns + --rows->column_count - rank) * sizeof *rank);
    return rows;
}

/* More than the XML of any one part of the workbook takes. */
static uint64_t most_part_bytes(const struct table *table)
{
    enum { FIXED_BYTES = 1 << 20, CELL_BYTES = 128, LONGEST_ESCAPE = 7 };
    uint64_t bytes = FIXED_BYTES + (uint64_t)CELL_BYTES * table->row_count * table->column_count;
    for (const struct column *column = table->columns; column < table->columns + table->column_count; column++)
        for (size_t row = 0; column->type >= COLUMN_TEXT && row < table->row_count; row++)
            bytes += column->texts[row] ? (uint64_t)LONGEST_ESCAPE * column->texts[row]->size : 0;
    return bytes;
}

/* For libxlsxwriter's drafts of the parts: memory, which no quota fills, and in any case only where there is room. */
static char *draft_folder(struct arena *arena, const char *path, const struct table *table)
{
    char *folders[] = {arena_strdup(arena, "/dev/shm"), path_parent(arena, path)};
    uint64_t bytes = most_part_bytes(table);
    struct statvfs disk;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (!access(folders[i], W_OK | X_OK) && !statvfs(folders[i], &disk) &&
            (!disk.f_blocks || (uint64_t)disk.f_bavail * disk.f_frsize >= bytes))
            return folders[i];
    return NULL;
}

/* Closes the book. */
static lxw_error write_book(struct arena *arena, const struct xlsx *xlsx, lxw_workbook *book,
                            const struct workbook *workbook, const struct table *table)
{
    struct sheet sheet = {arena, xlsx, &workbook->result->spec->workbook, xlsx->workbook_add_format(book),
                          xlsx->workbook_add_format(book)};
    if (!sheet.header || !sheet.merged)
        fatal("out of memory");
    xlsx->format_set_bold(sheet.header);
    xlsx->format_set_bottom(sheet.header, LXW_BORDER_THIN);
    xlsx->format_set_align(sheet.merged, LXW_ALIGN_VERTICAL_CENTER);
    for (size_t first = 0; first < table->row_count; first += MOST_ROWS) {
        if (!(sheet.worksheet = xlsx->workbook_add_worksheet(book, NULL)))
            fatal("out of memory");
        write_sheet(&sheet, table_slice(arena, table, first, MOST_ROWS));
    }
    /* libxlsxwriter calls gmtime here, whose result all threads share. */
    static pthread_mutex_t closing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&closing);
    check(&sheet, xlsx->workbook_close(book));
    pthread_mutex_unlock(&closing);
    return sheet.status;
}

bool xlsx_write(const char *path, const struct workbook *workbook, struct error *error)
{
    /* Each release has a new number, though these functions stay the same. */
    static const char *const FILES[] = {
        "libxlsxwriter.so.4", "libxlsxwriter.so.5",  "libxlsxwriter.so.6",  "libxlsxwriter.so.7", "libxlsxwriter.so.8",
        "libxlsxwriter.so.9", "libxlsxwriter.so.10", "libxlsxwriter.so.11", "libxlsxwriter.so",   NULL};
    static const char *const NAMES[] = {XLSX_FUNCTIONS(DYNLIB_NAME) NULL};
    struct xlsx xlsx;
    if (!dynlib_load(FILES, NAMES, &xlsx, error))
        return error_prefix(error, "cannot write %s (without --export_type text, no workbook is)", workbook->name);
    struct arena *arena = arena_create();
    const struct table *table = rows_of(arena, workbook);
    char *drafts = draft_folder(arena, path, table);
    if (!drafts) {
        arena_destroy(arena);
        return error_errno(error, ENOSPC, "cannot write %s", path);
    }
    /* Later releases read further options from the end of the struct. */
    struct {
        lxw_workbook_options known;
        void *later[8];
    } options = {{.tmpdir = drafts}};
    lxw_workbook *book = xlsx.workbook_new_opt(path, &options.known);
    lxw_error status = book ? write_book(arena, &xlsx, book, workbook, table) : LXW_ERROR_MEMORY_MALLOC_FAILED;
    bool ok = status ? error_set(error, "%s", xlsx.lxw_strerror(status)) : xlsx_check(arena, path, error);
    arena_destroy(arena);
    if (!ok)
        return error_prefix(error, "cannot write %s", path);
    return interrupt_check(error) && file_sync(path, error);
}
