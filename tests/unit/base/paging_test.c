#include "base/paging.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/machine.h"
#include "support/check.h"

enum { MIB = 1 << 20, BLOCK_BYTES = 8 * MIB, BLOCKS = 24 };

/* How many bytes of scratch files the process has mapped. */
static size_t bytes_in_files(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    size_t total = 0;
    for (char line[4400], *end; fgets(line, sizeof line, maps);) {
        size_t start = strtoull(line, &end, 16);
        if (strstr(line, "/msprof-cluster-") && strstr(line, "(deleted)"))
            total += strtoull(end + 1, NULL, 16) - start;
    }
    fclose(maps);
    return total;
}

static void fill_and_check(struct arena *arena)
{
    char *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = memset(arena_alloc(arena, BLOCK_BYTES, 1), i + 1, BLOCK_BYTES);
    for (int i = 0; i < BLOCKS; i++)
        for (size_t at = 0; at < BLOCK_BYTES; at += 4093)
            assert_int_equal(blocks[i][at], i + 1);
}

static void what_passes_half_of_the_budget_goes_to_files(void **state)
{
    struct arena *owner = arena_child(*state);
    fill_and_check(overflowing_arena(owner, machine_scratch_folder(), (uint64_t)128 * MIB));
    assert_true(bytes_in_files() >= (size_t)BLOCKS * BLOCK_BYTES - (size_t)64 * MIB);
    arena_reset(owner);
    assert_int_equal(bytes_in_files(), 0);
}

static void within_the_budget_no_file_is_made(void **state)
{
    fill_and_check(overflowing_arena(*state, "/no/such/folder", (uint64_t)64 << 30));
    assert_int_equal(bytes_in_files(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(what_passes_half_of_the_budget_goes_to_files),
                                       ARENA_TEST(within_the_budget_no_file_is_made)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
