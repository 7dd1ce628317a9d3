/* Later releases must still open what this one stored: see docs/formats.md. */
#include "support/check.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/select.h"
#include "base/sort.h"
#include "coordinator/nightly/manifest.h"
#include "coordinator/nightly/names.h"
#include "coordinator/part_file.h"

/* Both packs have hccl_sum's map of a simulated rank 3, whose two collectives took 700 and 50 ns. */
static void assert_holds_partial(struct arena *arena, int fd, const struct pack_record *record)
{
    struct partial partial;
    struct error error;
    const char *bytes = pack_read(arena, fd, record);
    assert_non_null(bytes);
    assert_true(partial_parse(arena, arena, bytes, record->size, &partial, &error));
    assert_string_equal(partial.header.mode, "hccl_sum");
    assert_int_equal(partial.header.rank, 3);
    const struct table *operators = packed_unpack(arena, partial_table(&partial, "operators"), bytes);
    assert_table(arena, table_sort(arena, table_select(arena, operators, "OpName, durationNs"), "OpName"),
                 "hcom_allReduce__576_0_1,700;hcom_allReduce__576_1_1,50");
}

static void a_cache_pack_of_format_1_opens(void **state)
{
    size_t count;
    int fd = open("tests/samples/cache-1.pack", O_RDONLY);
    const struct pack_record *records = pack_list(*state, fd, &count);
    assert_int_equal(count, 1);
    assert_holds_partial(*state, fd, records);
    close(fd);
}

static void a_part_file_of_format_1_opens(void **state)
{
    const struct shard shard = {.location = &(struct location){.rank = 3}};
    size_t count;
    int fd = open("tests/samples/part-1.pack", O_RDONLY);
    const struct pack_record *records = pack_list(*state, fd, &count);
    assert_int_equal(count, 3);
    assert_int_equal(records[0].size, 0);
    assert_true(fingerprint_equal(records[1].key, part_key(&shard, SHARD_END)));
    assert_true(fingerprint_equal(records[2].key, part_key(&shard, 0)));
    assert_holds_partial(*state, fd, &records[2]);
    close(fd);
}

static void a_list_of_made_files_of_format_1_opens(void **state)
{
    struct error error;
    const char *run = temporary_folder(*state), *results = path_join(*state, run, "cluster_analysis_output");
    const char *own = path_join(*state, run, "notes.txt");
    assert_true(folder_create(results, &error) &&
                file_write(path_join(*state, results, "report.html"), "", 0, &error) &&
                file_write(own, "", 0, &error) &&
                file_copy("tests/samples/made-1.list", path_join(*state, run, MANIFEST_FILE), &error));
    assert_true(manifest_delete(*state, run, &error));
    assert_true(!path_exists(results) && path_exists(own));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_cache_pack_of_format_1_opens),
        ARENA_TEST(a_part_file_of_format_1_opens),
        ARENA_TEST(a_list_of_made_files_of_format_1_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
