#include "output/diff/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool diff_is_ignored(const struct diff_options *options, const char *name)
{
    for (const char *at = options->ignored; *name && *at; at++)
        if (*at == ',' && at[1] == *name && !strncmp(at + 1, name, strlen(name)) && at[1 + strlen(name)] == ',')
            return true;
    return false;
}

/* Up to 19 digits are exact in a long double, as is the power of ten, so one division rounds rightly. */
long double diff_parse_number(const char *text)
{
    enum { MOST_DIGITS = 19 };
    uint64_t digits = 0, unit = 0;
    const char *at = text;
    for (size_t count = 0; count < MOST_DIGITS && ((*at >= '0' && *at <= '9') || (*at == '.' && !unit)); at++) {
        digits = *at == '.' ? digits : digits * 10 + (uint64_t)(*at - '0');
        unit = *at == '.' ? 1 : unit * 10;
        count += *at != '.';
    }
    return *at && *at != '\t' ? strtold(text, NULL) : (long double)digits / (long double)MAX_OF(unit, 1);
}

void diff_begin_set(struct diff_side *side, const char *name)
{
    size_t i = 0;
    while (i < side->count && strcmp(side->sets[i].name, name) != 0)
        i++;
    if (i == side->count)
        ARENA_PUSH(side->arena, side->sets, side->count, (struct diff_set){name});
    side->set = &side->sets[i];
    side->shown = side->numbers = (struct buffer){.arena = side->arena};
}

static bool add_field(struct diff_side *side, const char *name, const char *value, size_t size, size_t hashed_size)
{
    if (diff_is_ignored(side->options, name))
        return false;
    size_t name_size = strlen(name), comma_size = side->shown.size ? 2 : 0;
    side->row.hash += XXH3_64bits_withSeed(value, hashed_size, XXH3_64bits(name, name_size));
    char *at = buffer_extend(&side->shown, comma_size + name_size + 1 + size);
    at = mempcpy(mempcpy(at, ", ", comma_size), name, name_size);
    *at = '=';
    memcpy(at + 1, value, size);
    return true;
}

void diff_add_exact(struct diff_side *side, const char *name, const char *value, size_t size)
{
    add_field(side, name, value, size, size);
}

void diff_add_number(struct diff_side *side, const char *name, const char *shown, struct diff_number number)
{
    if (!isfinite(number.value))
        diff_add_exact(side, name, shown, strlen(shown));
    else if (add_field(side, name, shown, strlen(shown), 0))
        buffer_append(&side->numbers, &number, sizeof number);
}

void diff_end_row(struct diff_side *side, bool may_repeat)
{
    size_t count = side->numbers.size / sizeof(struct diff_number);
    struct diff_row row = {side->row.hash + count, arena_strdup(side->arena, buffer_string(&side->shown)),
                           arena_copy(side->arena, side->numbers.bytes, count, sizeof *row.numbers), count, may_repeat};
    ARENA_PUSH(side->arena, side->set->rows, side->set->count, row);
    side->row.hash = side->shown.size = side->numbers.size = 0;
}

/* A share of a timestamp would be days, so those get only what a double loses of them. */
static bool are_close(const struct diff_number *a, const struct diff_number *b, double relative)
{
    long double size = fmaxl(fabsl(a->value), fabsl(b->value));
    long double share = a->is_whole && b->is_whole ? 0 : size > 1e12L ? 2e-16L : relative;
    return fabsl(a->value - b->value) <= MAX_OF(a->tolerance, b->tolerance) * 1.1 + share * size;
}

/* With a negative `relative`, exactly. */
static int order_rows(const struct diff_row *a, const struct diff_row *b, double relative)
{
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    for (size_t i = 0; i < MIN_OF(a->number_count, b->number_count); i++)
        if (a->numbers[i].value != b->numbers[i].value &&
            (relative < 0 || !are_close(&a->numbers[i], &b->numbers[i], relative)))
            return a->numbers[i].value < b->numbers[i].value ? -1 : 1;
    return 0;
}

static int compare_rows(const void *a, const void *b)
{
    return order_rows(a, b, -1);
}

static void sort_set(struct diff_set *set)
{
    if (set->count)
        qsort(set->rows, set->count, sizeof *set->rows, compare_rows);
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!kept || !set->rows[i].may_repeat || compare_rows(&set->rows[i], &set->rows[kept - 1]))
            set->rows[kept++] = set->rows[i];
    set->count = kept;
}

void diff_sort_side(struct diff_side *side)
{
    for (size_t i = 0; i < side->count; i++)
        sort_set(&side->sets[i]);
}

static int compare_shown(const void *a, const void *b)
{
    return strcmp(((const struct diff_row *)a)->shown, ((const struct diff_row *)b)->shown);
}

size_t diff_compare(struct diff_set *a, struct diff_set *b, const struct diff_options *options, struct buffer *report)
{
    struct diff_set *sets[] = {a, b};
    size_t next[] = {0, 0}, odd[] = {0, 0}; /* rows without a match are moved to the front */
    while (next[0] < a->count || next[1] < b->count) {
        int order = next[0] == a->count   ? 1
                    : next[1] == b->count ? -1
                                          : order_rows(&a->rows[next[0]], &b->rows[next[1]], options->relative);
        if (order)
            sets[order > 0]->rows[odd[order > 0]++] = sets[order > 0]->rows[next[order > 0]];
        next[0] += order <= 0;
        next[1] += order >= 0;
    }
    if (odd[0] || odd[1])
        buffer_printf(report, "%s: %zu of %zu rows only in A, %zu of %zu only in B\n", a->name, odd[0], a->count,
                      odd[1], b->count);
    for (size_t side = 0; side < 2; side++) {
        if (odd[side])
            qsort(sets[side]->rows, odd[side], sizeof *a->rows, compare_shown);
        for (size_t i = 0; i < MIN_OF(odd[side], options->most_shown); i++) {
            char *shown = arena_strdup(report->arena, sets[side]->rows[i].shown);
            for (char *c = shown; (c = strchr(c, '\n'));)
                *c = ' ';
            buffer_printf(report, "  %c: %s\n", "AB"[side], shown);
        }
    }
    return odd[0] + odd[1];
}
