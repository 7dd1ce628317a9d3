#include "support/check.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "base/tails.h"

static void select_renames_and_converts(void **state)
{
    const struct table *table = table_from_text(*state, "a, b:text", "1,2.5;,N/A");
    const struct table *selected = table_select(*state, table, "x=b:real, a:text, b:int");
    assert_table(*state, selected, "2.5,1,2;,,");
    assert_string_equal(selected->columns[0].name, "x");
}

static void appending_to_a_view_leaves_its_source_alone(void **state)
{
    const struct table *table = table_from_text(*state, "a", "1;2;3");
    struct table *view = table_slice(*state, table, 0, 1);
    TABLE_APPEND(view, INT(9));
    assert_table(*state, view, "1;9");
    assert_table(*state, table, "1;2;3");
}

static void filters_treat_null_as_no_value(void **state)
{
    const struct table *table = table_from_text(*state, "a, b:text, c:real", "1,ab,1;,b,2;3,,3;4,ba,");
    assert_table(*state, table_between(*state, table, "a", INT64_MIN, 3), "1,ab,1.0;3,,3.0");
    assert_table(*state, table_where(*state, table, "b", text_starts_with, "b"), ",b,2.0;4,ba,");
    assert_table(*state, table_drop_nulls(*state, table, "a, b, c"), "1,ab,1.0");
}

static void a_copy_outlives_its_source(void **state)
{
    struct arena *other = arena_create();
    const struct table *copy = table_copy(*state, table_from_text(other, "a:text, b:blob", "x,y;,"));
    arena_destroy(other);
    assert_table(*state, copy, "x,y;,");
}

static void aggregates_skip_nulls(void **state)
{
    const struct table *table = table_from_text(*state, "k:text, v", "a,5;b,;a,;a,2;,7;a,5");
    assert_table(*state,
                 table_aggregate(*state, table, "k",
                                 "n=size(v), c=count(v), s=sum(v), m=mean(v), d=median(v), lo=min(v), l=last(v), "
                                 "at=argmax(v)"),
                 "a,4,3,12,4.0,5.0,2,5,0;b,1,0,0,,,,,;,1,1,7,7.0,7.0,7,7,4");
    struct groups groups = groups_find(*state, table, "k");
    assert_string_equal(groups_join_cells(*state, &groups, table_column(table, "v"), "+")[0]->chars, "5+2+5");
}

static void sums_neither_wrap_nor_lose_small_terms(void **state)
{
    const struct table *ints = table_from_text(*state, "v", "9223372036854775807;9223372036854775807");
    assert_table(*state, table_aggregate(*state, ints, NULL, "s=sum(v)"), "9223372036854775807");
    const struct table *reals = table_from_text(*state, "v:real", "1e16;1;1");
    assert_table(*state, table_aggregate(*state, reals, NULL, "s=sum(v)"), "1.0000000000000002e+16");
}

/* Keys from a range of `spread` values, some null; `row` numbers the rows. */
static struct table *random_table(struct arena *arena, uint64_t *seed, size_t rows, uint64_t spread, int64_t stride)
{
    struct table *table = table_new(arena, "random", "i, r:real, t:text, row");
    for (size_t row = 0; row < rows; row++) {
        int64_t i = ((int64_t)random_below(seed, spread) - 3) * stride;
        double r = ((double)random_below(seed, spread) - 3) * (random_below(seed, 2) ? 0.5 : -0.5);
        const struct text *t = text_printf(arena, "n%d", (int)random_below(seed, spread));
        uint64_t null = random_below(seed, 20);
        TABLE_APPEND(table, INT(null ? i : NULL_INT), REAL(null != 1 ? r : NULL_REAL), TEXT(null != 2 ? t : NULL),
                     INT(row));
    }
    return table;
}

static int compare_at(const struct table *table, const char *name, size_t a, size_t b, bool descending)
{
    const struct column *column = table_column(table, name);
    int order = cell_compare(column->type, column->cells[a], column->cells[b]);
    bool any_null = cell_is_null(column->type, column->cells[a]) || cell_is_null(column->type, column->cells[b]);
    return descending && !any_null ? -order : order;
}

static void sorts_are_stable_with_nulls_last(void **state)
{
    for (uint64_t round = 0; round < 60; round++) {
        uint64_t seed = round;
        const struct table *table =
            random_table(*state, &seed, random_below(&seed, 700), 2 + round, round % 2 ? 1 : (int64_t)1 << 50);
        const struct table *sorted = table_sort(*state, table, "-r, t, -i");
        assert_int_equal(sorted->row_count, table->row_count);
        for (size_t row = 1; row < sorted->row_count; row++) {
            int order = compare_at(sorted, "r", row - 1, row, true);
            order = order ? order : compare_at(sorted, "t", row - 1, row, false);
            order = order ? order : compare_at(sorted, "i", row - 1, row, true);
            assert_true((order ? order : compare_at(sorted, "row", row - 1, row, false)) < 0);
        }
        assert_tables_equal(table_top(*state, table, "-r, t, -i", round), table_slice(*state, sorted, 0, round));
    }
}

static void groups_hold_exactly_the_equal_rows(void **state)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t stream = seed;
        const struct table *table = random_table(*state, &stream, seed % 3 ? 3000 : 200, seed % 2 ? 4 : 40, 1);
        table = seed % 4 < 2 ? table : table_copy(*state, table); /* equal strings as one pointer */
        struct groups groups = groups_find(*state, table, "i, r, t");
        size_t total = 0;
        for (size_t row = 0; row < table->row_count; row++) {
            uint32_t first = groups.first_row[groups.of_row[row]];
            assert_true(first <= row);
            assert_false(compare_at(table, "i", first, row, false) || compare_at(table, "r", first, row, false) ||
                         compare_at(table, "t", first, row, false));
        }
        for (size_t group = 0; group < groups.count; group++)
            total += groups.sizes[group];
        assert_int_equal(total, table->row_count);
        const struct table *keys = table_sort(*state, groups_keys(*state, &groups, table, "i, r, t"), "i, r, t");
        for (size_t row = 1; row < keys->row_count; row++)
            assert_true(compare_at(keys, "i", row - 1, row, false) || compare_at(keys, "r", row - 1, row, false) ||
                        compare_at(keys, "t", row - 1, row, false));
    }
}

static struct table *join_plainly(struct arena *arena, const struct table *left, const struct table *right,
                                  enum join_kind kind)
{
    struct table *pairs = table_new(arena, "pairs", "row, other");
    const struct column *a = left->columns, *b = right->columns;
    for (size_t i = 0; i < left->row_count; i++) {
        size_t matches = 0;
        for (size_t j = 0; j < right->row_count; j++) {
            if (cell_is_null(a->type, a->cells[i]) || cell_compare(a->type, a->cells[i], b->cells[j]))
                continue;
            if (kind <= JOIN_LEFT || (kind == JOIN_SEMI && !matches))
                TABLE_APPEND(pairs, INT(i), INT(j));
            matches++;
        }
        if (!matches && (kind == JOIN_LEFT || kind == JOIN_ANTI))
            TABLE_APPEND(pairs, INT(i), INT(NULL_INT));
    }
    return pairs;
}

static void joins_match_nested_loops(void **state)
{
    static const char *const KEYS[] = {"i", "r", "t"};
    for (uint64_t round = 0; round < 120; round++) {
        uint64_t seed = round, spread = 2 + random_below(&seed, 150);
        const char *key = KEYS[round % 3];
        int64_t stride = round % 2 ? 1 : 1000000007;
        const struct table *left = random_table(*state, &seed, random_below(&seed, 80), spread, stride);
        const struct table *right = random_table(*state, &seed, round % 20 ? random_below(&seed, 80) : 5000,
                                                 round % 20 ? spread : 3000, stride);
        left = table_select(*state, left, arena_printf(*state, "a=%s, row", key));
        right = table_select(*state, right, arena_printf(*state, "b=%s, other=row", key));
        for (enum join_kind kind = JOIN_INNER; kind <= JOIN_ANTI; kind++) {
            const char *columns = kind <= JOIN_LEFT ? "row, other" : "row";
            assert_tables_equal(table_select(*state, table_join(*state, left, right, "a=b", kind), columns),
                                table_select(*state, join_plainly(*state, left, right, kind), columns));
        }
    }
}

static void joins_on_ids_that_count_up_match_nested_loops(void **state)
{
    static const int64_t STARTS[] = {-20, NULL_INT, NULL_INT + 1, INT64_MAX - 2000};
    for (uint64_t round = 0; round < 120; round++) {
        uint64_t seed = round, widest_step = 1 + round % 3;
        struct table *left = table_new(*state, "left", "a, row"), *right = table_new(*state, "right", "b, other");
        int64_t start = STARTS[round % COUNT_OF(STARTS)], id = start, count = (int64_t)random_below(&seed, 600);
        for (int64_t row = 0; row < count; row++, id += 1 + (int64_t)random_below(&seed, widest_step))
            TABLE_APPEND(right, INT(id - (round % 5 == 0 && row == 512)), INT(row)); /* perhaps one repeat */
        for (int64_t row = 0; row < 60; row++)
            TABLE_APPEND(left, INT(row % 9 ? start + (int64_t)random_below(&seed, 700) : NULL_INT), INT(row));
        assert_tables_equal(table_select(*state, table_join(*state, left, right, "a=b", JOIN_LEFT), "row, other"),
                            join_plainly(*state, left, right, JOIN_LEFT));
    }
}

static void names_come_back_from_their_stems_and_tails(void **state)
{
    struct table *table = table_new(*state, "names", "name:text");
    for (uint64_t seed = 1, row = 0; row < 2000; row++) {
        char chars[24];
        size_t size = random_below(&seed, sizeof chars);
        for (size_t i = 0; i < size; i++)
            chars[i] = "\0\x80"[random_below(&seed, 12) == 0];
        TABLE_APPEND(table, TEXT(text_new(*state, chars, size)));
    }
    tails_split(table, "name");
    tails_join(table, "again");
    assert_tables_equal(table_select(*state, table, "name=again"), table_select(*state, table, "name"));
    assert_int_equal(groups_find(*state, table, "stem, tail").count, groups_find(*state, table, "name").count);
    assert_int_equal(table_drop_nulls(*state, table, "stem, tail")->row_count, table->row_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(select_renames_and_converts),
        ARENA_TEST(appending_to_a_view_leaves_its_source_alone),
        ARENA_TEST(filters_treat_null_as_no_value),
        ARENA_TEST(names_come_back_from_their_stems_and_tails),
        ARENA_TEST(a_copy_outlives_its_source),
        ARENA_TEST(aggregates_skip_nulls),
        ARENA_TEST(sums_neither_wrap_nor_lose_small_terms),
        ARENA_TEST(sorts_are_stable_with_nulls_last),
        ARENA_TEST(groups_hold_exactly_the_equal_rows),
        ARENA_TEST(joins_match_nested_loops),
        ARENA_TEST(joins_on_ids_that_count_up_match_nested_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
