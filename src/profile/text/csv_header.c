#include "profile/text/csv_header.h"

enum { MOST_TITLE_LINES = 50 };

/* The next letter or digit, in lower case; 0 at the end. Both kinds of µ are u. */
static char next_letter(const char **at, const char *end)
{
    while (*at < end) {
        char c = *(*at)++, lower = (char)(c | 0x20);
        if ((c >= '0' && c <= '9') || (lower >= 'a' && lower <= 'z'))
            return lower;
        if (*at < end && ((c == '\xc2' && **at == '\xb5') || (c == '\xce' && **at == '\xbc')))
            return 'u';
    }
    return 0;
}

size_t csv_header_match(const struct csv_column *column, struct csv_cell cell)
{
    const char *header = column->headers;
    for (size_t number = 0;; number++) {
        const char *end = header + strcspn(header, "|"), *at = cell.chars;
        char letter;
        while ((letter = next_letter(&header, end)) == next_letter(&at, cell.chars + cell.size))
            if (!letter)
                return number;
        if (!*end)
            return CSV_ABSENT;
        header = end + 1;
    }
}

/* Returns how many columns the row names, and the first required one that it does not. */
static size_t place_columns(const struct csv_row *row, const struct csv_column *columns, size_t *places,
                            const struct csv_column **missing)
{
    size_t found = 0;
    *missing = NULL;
    for (size_t i = 0; columns[i].name; i++) {
        size_t best = places[i] = CSV_ABSENT;
        for (size_t cell = 0; cell < row->count && best; cell++) {
            size_t match = csv_header_match(&columns[i], row->cells[cell]);
            if (match < best)
                best = match, places[i] = cell;
        }
        found += best != CSV_ABSENT;
        if (best == CSV_ABSENT && columns[i].is_required && !*missing)
            *missing = &columns[i];
    }
    return found;
}

bool csv_header_find(struct input *input, const struct csv_column *columns, struct csv_header *header)
{
    size_t count = 0, most_found = 0;
    while (columns[count].name)
        count++;
    *header = (struct csv_header){.places = ARENA_ARRAY(input->reading->arena, size_t, count)};
    struct csv_row row = {0};
    const struct csv_column *missing, *nearest_missing = NULL;
    while (header->line++ < MOST_TITLE_LINES) {
        size_t shortest = 0;
        for (const char *separator = ",;\t|"; *separator && csv_row_split(input, *separator, &row); separator++) {
            size_t found = place_columns(&row, columns, header->places, &missing);
            if (!missing) {
                header->separator = *separator;
                header->width = row.count;
                input->at += row.size;
                return true;
            }
            if (found > most_found || !nearest_missing)
                most_found = found, nearest_missing = missing;
            shortest = shortest ? MIN_OF(shortest, row.size) : row.size;
        }
        if (!shortest)
            break;
        input->at += shortest;
    }
    if (!nearest_missing)
        return input_fail(input, "it is empty");
    return input_fail(input, "it has no header with a column \"%.*s\"", (int)strcspn(nearest_missing->headers, "|"),
                      nearest_missing->headers);
}
