#include "support/check.h"

#include "base/file.h"
#include "base/group.h"
#include "base/select.h"
#include "base/sort.h"
#include "proto/store.h"

static const struct partial_header HEADER = {"hccl_sum",     1, 2, 7, RANK_OK, NULL, (const char *[]){"a note"}, 1,
                                             {5, 0, 3, 4096}};

static struct table *random_table(struct arena *arena, uint64_t *seed)
{
    struct table *table = table_new(arena, "rows", "row, i, r:real, t:text, b:blob");
    size_t rows = random_below(seed, 300), shift = random_below(seed, 64);
    for (size_t row = 0; row < rows; row++) {
        const struct text *text = text_printf(arena, "%*d", (int)random_below(seed, 4), (int)random_below(seed, 30));
        bool null = shift % 2 && !random_below(seed, 9);
        TABLE_APPEND(table, INT(row), INT(null ? NULL_INT : (int64_t)random_next(seed) >> shift),
                     REAL(null ? NULL_REAL : (double)row / 3), TEXT(null ? NULL : text),
                     (struct value){COLUMN_BLOB, {.t = null ? NULL : text}});
    }
    return table;
}

static void tables_come_back_as_they_were(void **state)
{
    for (uint64_t round = 0; round < 200; round++, arena_reset(*state)) {
        uint64_t seed = round;
        const struct table *table = random_table(*state, &seed);
        size_t size;
        const char *bytes = partial_encode(*state, &HEADER, &(struct emitted){table, round % 2 ? "t" : NULL}, 1, &size);
        struct partial partial;
        struct error error;
        assert_true(partial_parse(*state, *state, bytes, size, &partial, &error));
        assert_int_equal(partial.header.rank, 7);
        assert_string_equal(partial.header.notes[0], "a note");
        const struct packed_table *packed = partial_table(&partial, "rows");
        const struct table *back = packed_unpack(*state, packed, bytes);
        assert_tables_equal(round % 2 ? table_sort(*state, back, "row") : back, table);

        /* No key lies on both sides of a bucket's edge. */
        size_t edge = packed_bucket_start(packed, bytes, random_below(&seed, BUCKETS));
        assert_int_equal(groups_find(*state, table_slice(*state, back, 0, edge), "t").count +
                             groups_find(*state, table_slice(*state, back, edge, SIZE_MAX), "t").count,
                         groups_find(*state, table, "t").count);
    }
}

static void damage_is_noticed_and_is_harmless_even_with_a_right_checksum(void **state)
{
    size_t refused = 0;
    for (uint64_t round = 0; round < 3000; round++, arena_reset(*state)) {
        uint64_t seed = round;
        size_t size;
        char *bytes =
            (char *)partial_encode(*state, &HEADER, &(struct emitted){random_table(*state, &seed), "t"}, 1, &size);
        struct partial partial;
        struct error error;
        assert_false(partial_parse(*state, *state, bytes, random_below(&seed, size), &partial, &error));
        bytes[random_below(&seed, round % 2 ? size : 100)] ^= (char)(1 + random_below(&seed, 255));
        assert_false(partial_parse(*state, *state, bytes, size, &partial, &error));
        partial_seal(bytes, size);
        if (!partial_parse(*state, *state, bytes, size, &partial, &error))
            refused++;
        else if (partial.table_count)
            assert_non_null(table_as_text(*state, packed_unpack(*state, partial.tables, bytes)));
    }
    assert_true(refused > 500);
}

/* Later versions must still read this: tests/samples/partial-1.msgpack. */
static void format_1_opens(void **state)
{
    struct partial partial;
    struct error error;
    size_t size;
    const char *bytes = file_read(*state, "tests/samples/partial-1.msgpack", 1 << 20, &size, &error);
    assert_non_null(bytes);
    assert_true(partial_parse(*state, *state, bytes, size, &partial, &error));
    assert_string_equal(partial.header.mode, "hccl_sum");
    const struct table *table = table_sort(*state, packed_unpack(*state, partial.tables, bytes), "i");
    assert_table(*state, table, "-5,0.5,通信;70000,,通信;,2.0,");
    assert_int_equal(table_texts(table, "t")[0]->hash, text_of(*state, "通信")->hash);
}

static void the_store_spills_past_its_budget_and_leaves_no_file(void **state)
{
    const char *scratch = temporary_folder(*state);
    struct store *store = store_create(*state, 20000, scratch);
    const struct table *tables[20];
    const struct partial *partials[20];
    struct error error;
    for (uint64_t seed = 0, i = 0; i < COUNT_OF(tables); i++) {
        size_t size;
        const char *bytes =
            partial_encode(*state, &HEADER, &(struct emitted){tables[i] = random_table(*state, &seed), NULL}, 1, &size);
        assert_non_null(partials[i] = store_add(store, bytes, size, &error));
        assert_true(i % 10 != 9 || store_settle(store, &error));
    }
    assert_true(store_spilled_bytes(store) > 20000);
    store_release_pages(store);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        assert_tables_equal(packed_unpack(*state, partials[i]->tables, partials[i]->bytes), tables[i]);
    struct folder_entry *entries;
    size_t count;
    assert_true(folder_list(*state, scratch, &entries, &count, &error));
    assert_int_equal(count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(tables_come_back_as_they_were),
        ARENA_TEST(damage_is_noticed_and_is_harmless_even_with_a_right_checksum),
        ARENA_TEST(format_1_opens),
        ARENA_TEST(the_store_spills_past_its_budget_and_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
