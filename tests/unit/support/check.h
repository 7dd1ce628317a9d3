/* What the unit tests share: cmocka, an arena for each test, seeded randomness, and tables as text. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/table.h"

/* For a test whose `*state` is a fresh arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, arena_setup, arena_teardown)
int arena_setup(void **state);
int arena_teardown(void **state);

/* SplitMix64. The state is the seed. */
uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t limit);

/* An empty folder that is removed with the arena. */
const char *temporary_folder(struct arena *arena);

/* From "1,a;2,": rows end at a semicolon and cells at a comma, and an empty cell is null. */
struct table *table_from_text(struct arena *arena, const char *columns, const char *rows);
const char *table_as_text(struct arena *arena, const struct table *table);
#define assert_table(arena, table, rows) assert_string_equal(table_as_text(arena, table), rows)
/* The same names, types and cells. */
void assert_tables_equal(const struct table *a, const struct table *b);
