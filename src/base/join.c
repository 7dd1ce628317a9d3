#include "base/join.h"

#include "base/cpu.h"
#include "base/keys.h"
#include "base/names.h"
#include "base/select.h"
#include "base/sort.h"

struct sides {
    struct keys left, right;
    size_t left_count, right_count;
};

/* Each left row's first match; and, if `wants_all`, each right row's next with the same key. */
struct matches {
    uint32_t *first, *next;
    bool wants_all, has_repeats;
};

static struct sides find_sides(struct arena *arena, const struct table *left, const struct table *right, const char *on)
{
    struct name_list names = names_parse(arena, on, false);
    const struct column **columns = ARENA_ARRAY(arena, const struct column *, 2 * names.count);
    for (size_t i = 0; i < names.count; i++) {
        columns[i] = table_column(left, names.items[i].alias);
        columns[names.count + i] = table_column(right, names.items[i].name);
        if (columns[i]->type != columns[names.count + i]->type)
            fatal("%s and %s cannot be joined on %s: the types differ", left->name, right->name, columns[i]->name);
    }
    return (struct sides){
        {columns, names.count}, {columns + names.count, names.count}, left->row_count, right->row_count};
}

static uint32_t *no_rows(struct arena *arena, size_t count)
{
    return memset(ARENA_ARRAY(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

static struct int_range range_without_nulls(const int64_t *values, size_t count)
{
    struct int_range range = ints_range(values, count);
    if (range.least == NULL_INT) {
        range.least = INT64_MAX;
        for (size_t row = 0; row < count; row++)
            range.least = MIN_OF(range.least, values[row] == NULL_INT ? INT64_MAX : values[row]);
    }
    return range;
}

/* Strictly, and from a value that is not null. */
VECTORISED static bool is_ascending(const int64_t *values, size_t count)
{
    enum { STRETCH = 512 };
    for (size_t first = 1; first < count; first += STRETCH) {
        size_t falls = 0;
        for (size_t row = first, end = MIN_OF(first + STRETCH, count); row < end; row++)
            falls += values[row - 1] >= values[row];
        if (falls)
            return false;
    }
    return count && values[0] != NULL_INT;
}

/* The values from `least` on that an array of `count` entries covers. */
struct span {
    uint64_t least, count;
};

static struct span span_of(struct int_range range)
{
    uint64_t least = (uint64_t)MAX_OF(range.least, NULL_INT + 1);
    return (struct span){least, range.greatest < (int64_t)least ? 0 : (uint64_t)range.greatest - least + 1};
}

VECTORISED static void match_by_distance(const int64_t *keys, size_t count, struct span span, uint32_t *restrict first)
{
    for (size_t row = 0; row < count; row++) {
        uint64_t at = (uint64_t)keys[row] - span.least;
        first[row] = at < span.count ? (uint32_t)at : NO_ROW;
    }
}

/* Returns whether a key repeats. */
static bool chain_rows(const int64_t *keys, size_t count, struct span span, uint32_t *heads, uint32_t *next)
{
    bool has_repeats = false;
    for (size_t row = count; row--;) {
        uint64_t at = (uint64_t)keys[row] - span.least;
        if (at < span.count) {
            has_repeats |= heads[at] != NO_ROW;
            next[row] = heads[at];
            heads[at] = (uint32_t)row;
        }
    }
    return has_repeats;
}

/* Ids in a profile count up from some start, so most joins need an array and no hashing, and where the right side has
 * no gaps not even that. An array that would be long covers only the values that both sides span, which leaves out
 * placeholders such as 4294967295 on one side. False if it would still be sparse. */
static bool match_dense(struct arena *arena, const struct sides *sides, struct matches *matches)
{
    if (sides->left.count != 1 || sides->left.columns[0]->type != COLUMN_INT)
        return false;
    const int64_t *left = sides->left.columns[0]->ints, *right = sides->right.columns[0]->ints;
    size_t left_count = sides->left_count, right_count = sides->right_count;
    bool ascends = is_ascending(right, right_count);
    struct int_range range =
        ascends ? (struct int_range){right[0], right[right_count - 1]} : range_without_nulls(right, right_count);
    struct span span = span_of(range);
    if (ascends && span.count == right_count) {
        match_by_distance(left, left_count, span, matches->first);
        return true;
    }
    if (span.count > 2 * left_count) {
        struct int_range other = range_without_nulls(left, left_count);
        span = span_of((struct int_range){MAX_OF(range.least, other.least), MIN_OF(range.greatest, other.greatest)});
    }
    if (span.count > 8 * (left_count + right_count))
        return false;
    uint32_t *heads = no_rows(arena, span.count), *first = matches->first;
    bool chains = !ascends && matches->wants_all;
    if (chains)
        matches->has_repeats = chain_rows(right, right_count, span, heads, matches->next);
    for (size_t row = chains ? 0 : right_count; row--;)
        if ((uint64_t)right[row] - span.least < span.count)
            heads[(uint64_t)right[row] - span.least] = (uint32_t)row;
    for (size_t row = 0; row < left_count; row++) {
        uint64_t at = (uint64_t)left[row] - span.least;
        first[row] = at < span.count ? heads[at] : NO_ROW;
    }
    return true;
}

static bool has_null_key(struct keys keys, size_t row)
{
    for (size_t i = 0; i < keys.count; i++)
        if (cell_is_null(keys.columns[i]->type, keys.columns[i]->cells[row]))
            return true;
    return false;
}

/* The right rows that have to be indexed, ascending: where the left side is short, only those whose hash may be its. */
static uint32_t *list_candidates(struct arena *arena, const struct sides *sides, const uint32_t *left_hashes,
                                 const uint32_t *right_hashes, size_t *count)
{
    enum { FLAGS = 1 << 15 };
    bool sifts = sides->left_count < FLAGS / 8 && sides->right_count > MAX_OF(4 * sides->left_count, (size_t)FLAGS / 8);
    bool *is_wanted = ARENA_ZEROS(arena, bool, sifts ? FLAGS : 0);
    for (size_t row = 0; sifts && row < sides->left_count; row++)
        is_wanted[left_hashes[row] % FLAGS] = true;
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, sides->right_count);
    size_t found = 0;
    for (uint32_t row = 0; row < sides->right_count; row++)
        if ((!sifts || is_wanted[right_hashes[row] % FLAGS]) && !has_null_key(sides->right, row))
            rows[found++] = row;
    *count = found;
    return rows;
}

static void match_hashed(struct arena *arena, const struct sides *sides, struct matches *matches)
{
    uint32_t *right_hashes = ARENA_ARRAY(arena, uint32_t, sides->right_count);
    keys_hash_rows(sides->left, 0, sides->left_count, matches->first);
    keys_hash_rows(sides->right, 0, sides->right_count, right_hashes);
    size_t count;
    const uint32_t *rows = list_candidates(arena, sides, matches->first, right_hashes, &count);
    /* Probing an empty slot is the cheapest way to miss, so a small table is kept sparse. */
    size_t mask = sides->left_count > 4096 ? 4095 : 63;
    while (mask < 2 * count)
        mask = 2 * mask + 1;
    uint32_t *heads = no_rows(arena, mask + 1), *hashes = ARENA_ARRAY(arena, uint32_t, mask + 1);
    while (count--) {
        uint32_t row = rows[count], hash = right_hashes[row];
        size_t at = hash & mask;
        while (heads[at] != NO_ROW && !(hashes[at] == hash && keys_equal(sides->right, row, sides->right, heads[at])))
            at = (at + 1) & mask;
        matches->has_repeats |= heads[at] != NO_ROW;
        if (matches->wants_all)
            matches->next[row] = heads[at];
        heads[at] = row;
        hashes[at] = hash;
    }
    for (size_t row = 0; row < sides->left_count; row++) {
        uint32_t hash = matches->first[row];
        size_t at = hash & mask;
        while (heads[at] != NO_ROW && !(hashes[at] == hash && keys_equal(sides->left, row, sides->right, heads[at])))
            at = (at + 1) & mask;
        matches->first[row] = heads[at];
    }
}

static struct matches find_matches(struct arena *arena, const struct sides *sides, bool wants_all)
{
    struct matches matches = {ARENA_ARRAY(arena, uint32_t, sides->left_count),
                              ARENA_ARRAY(arena, uint32_t, wants_all ? sides->right_count : 0), wants_all};
    struct arena_mark mark = arena_mark(arena);
    if (!match_dense(arena, sides, &matches))
        match_hashed(arena, sides, &matches);
    arena_rewind(arena, mark);
    return matches;
}

uint32_t *table_lookup(struct arena *arena, const struct table *left, const struct table *right, const char *on)
{
    struct sides sides = find_sides(arena, left, right, on);
    return find_matches(arena, &sides, false).first;
}

/* Lists the joined rows where the lists are given, and returns their number. */
static size_t list_pairs(const struct matches *matches, size_t left_count, enum join_kind kind, uint32_t *left_rows,
                         uint32_t *right_rows)
{
    size_t count = 0;
    for (uint32_t row = 0; row < left_count; row++) {
        uint32_t match = matches->first[row];
        if (match == NO_ROW && kind == JOIN_INNER)
            continue;
        do {
            if (left_rows) {
                left_rows[count] = row;
                right_rows[count] = match;
            }
            count++;
        } while (matches->has_repeats && match != NO_ROW && (match = matches->next[match]) != NO_ROW);
    }
    return count;
}

static void add_right_columns(struct arena *arena, struct table *joined, const struct table *right, struct keys keys,
                              const uint32_t *rows)
{
    struct table *others = table_with_rows(arena, right->name, right->row_count);
    for (size_t i = 0; i < right->column_count; i++) {
        bool is_key = false;
        for (size_t k = 0; k < keys.count; k++)
            is_key |= keys.columns[k] == &right->columns[i];
        if (!is_key && table_find(joined, right->columns[i].name))
            fatal("%s and %s both have a column %s", joined->name, right->name, right->columns[i].name);
        if (!is_key)
            ARENA_PUSH(arena, others->columns, others->column_count, right->columns[i]);
    }
    others = table_take(arena, others, rows, joined->row_count);
    for (size_t i = 0; i < others->column_count; i++)
        ARENA_PUSH(arena, joined->columns, joined->column_count, others->columns[i]);
}

struct table *table_join(struct arena *arena, const struct table *left, const struct table *right, const char *on,
                         enum join_kind kind)
{
    struct sides sides = find_sides(arena, left, right, on);
    bool only_filters = kind == JOIN_SEMI || kind == JOIN_ANTI;
    struct matches matches = find_matches(arena, &sides, !only_filters);
    if (only_filters) {
        bool *keep = ARENA_ARRAY(arena, bool, left->row_count);
        for (size_t row = 0, count = left->row_count; row < count; row++)
            keep[row] = (matches.first[row] != NO_ROW) == (kind == JOIN_SEMI);
        return table_filter(arena, left, keep);
    }
    size_t count = list_pairs(&matches, left->row_count, kind, NULL, NULL);
    uint32_t *right_rows = matches.first;
    struct table *joined;
    if (count == left->row_count && !matches.has_repeats) {
        joined = table_select(arena, left, NULL);
    } else {
        uint32_t *left_rows = ARENA_ARRAY(arena, uint32_t, count);
        right_rows = ARENA_ARRAY(arena, uint32_t, count);
        list_pairs(&matches, left->row_count, kind, left_rows, right_rows);
        joined = table_take(arena, left, left_rows, count);
    }
    add_right_columns(arena, joined, right, sides.right, right_rows);
    return joined;
}
