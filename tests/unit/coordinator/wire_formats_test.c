/* What crosses a link or lies in a file comes back as it was written, and never crashes its reader when damaged. */
#include <fcntl.h>
#include <unistd.h>

#include "coordinator/part_file.h"
#include "coordinator/slurm.h"
#include "proto/message.h"
#include "proto/ticket.h"
#include "recipes/catalog.h"
#include "support/check.h"
#include "worker/listing.h"
#include "worker/orders.h"

enum { TRIES = 3000 };

static char *damaged(struct arena *arena, uint64_t *random, const char *bytes, size_t size)
{
    char *copy = arena_strndup(arena, bytes, size);
    for (uint64_t count = 1 + random_below(random, 3); count; count--)
        copy[random_below(random, size)] = (char)random_next(random);
    return copy;
}

static const char *message_encode(struct arena *arena, const struct message *message, size_t *size)
{
    struct buffer whole = {.arena = arena};
    const char *head = message_encode_head(arena, message, size);
    buffer_append(&whole, head, *size);
    buffer_append(&whole, message->bytes, message->size);
    *size = whole.size;
    return whole.bytes;
}

static void messages_come_back(void **state)
{
    uint64_t random = 1;
    size_t size, again_size;
    struct message read,
        sent = {SAY_PART, 7, .lease = 2, .task = 3, .total_bytes = 300, .offset = 5, .bytes = "ab", .size = 2};
    const char *bytes = message_encode(*state, &sent, &size);
    assert_int_equal(size, 15);
    assert_memory_equal(bytes, "\x99\x09\x07\x02\x03\x00\xcd\x01\x2c\x05\xc0\xc4\x02\x61\x62", 15);
    for (int i = 0; i < TRIES; i++) {
        sent = (struct message){(enum message_type)random_below(&random, MESSAGE_TYPES), .text = i % 2 ? "text" : NULL,
                                .bytes = "0123456789", .size = (size_t)i % 11};
        for (int64_t *number = &sent.session; number <= &sent.offset; number++)
            *number = (int64_t)(random_next(&random) >> (3 + random_below(&random, 61)));
        bytes = message_encode(*state, &sent, &size);
        assert_true(message_decode(*state, bytes, size, &read));
        assert_memory_equal(message_encode(*state, &read, &again_size), bytes, size);
        assert_int_equal(again_size, size);
        assert_false(message_decode(*state, bytes, random_below(&random, size), &read));
        if (message_decode(*state, damaged(*state, &random, bytes, size), size, &read))
            assert_true(read.type < MESSAGE_TYPES && read.size < size && read.lease >= 0);
    }
}

static void waves_shards_and_listings_come_back(void **state)
{
    struct arena *arena = *state;
    struct error error;
    struct catalog catalog = catalog_built_in(arena);
    const struct recipe *recipe = catalog_find(arena, &catalog, "hccl_sum", &error);
    struct settings flags = settings_create(arena, recipe->flags);
    assert_true(setting_assign(arena, settings_find(&flags, "top_num"), "4", &error));
    struct wave read, wave = {&(struct job){"/in", "/out", 6, EXPORT_CSV}, {{recipe, 0, &flags}}, 1};
    table_list_put(arena, &wave.tasks[0].inputs, "sent", table_from_text(arena, "a, b:text", "1,x;,y"));
    size_t size;
    const char *bytes = wave_encode(arena, &wave, &size);
    assert_true(wave_decode(arena, NULL, bytes, size, &read, &error));
    assert_true(read.tasks[0].recipe == recipe && read.job->step_id == 6 && !read.job->results_folder);
    assert_int_equal(settings_int(read.tasks[0].flags, "top_num"), 4);
    assert_table(arena, table_list_find(&read.tasks[0].inputs, "sent"), "1,x;,y");

    struct location location = {9, true, .path = "/in/9", .database = "/in/9/a.db", .devices = {(int64_t[]){2, 5}, 2}};
    struct wire shard, page;
    wire_init(&shard, arena);
    wire_array(&shard, 1);
    shard_write(&shard, &(struct shard){&location, 1, 2});
    wire_init(&page, arena);
    wire_array(&page, 2);
    wire_array(&page, 1);
    location_write(&page, &location);
    wire_array(&page, 0);
    struct search search = {"/in"};
    assert_true(listing_parse(arena, page.buffer.bytes, page.buffer.size, &search));
    assert_true(search.count == 1 && search.locations->rank == 9 && search.locations->devices.items[1] == 5);
    assert_false(listing_parse(arena, page.buffer.bytes, page.buffer.size, &(struct search){"/other"}));

    uint64_t random = 2;
    struct arena *scratch = arena_child(arena);
    for (int i = 0; i < TRIES; i++, arena_reset(scratch)) {
        if (wave_decode(scratch, NULL, damaged(scratch, &random, bytes, size), size, &read, &error))
            assert_true(!read.task_count || task_round(read.tasks)->map);
        bool ok;
        size_t shard_size = shard.buffer.size;
        struct wire_reader reader =
            wire_open(scratch, damaged(scratch, &random, shard.buffer.bytes, shard_size), shard_size, &ok);
        struct shard parsed = shard_parse(scratch, &reader, &wave);
        assert_true(!ok || (parsed.tasks <= 1 && parsed.piece <= parsed.location->devices.count));
        search = (struct search){"/in"};
        if (listing_parse(scratch, damaged(scratch, &random, page.buffer.bytes, page.buffer.size), page.buffer.size,
                          &search))
            assert_true(!search.count || path_below(search.locations->path, "/in"));
    }
}

static void a_pack_never_gives_damaged_content(void **state)
{
    static const char *const CONTENTS[] = {"", "first", "the second record"};
    struct error error;
    uint64_t random = 3;
    const char *path = path_join(*state, temporary_folder(*state), "pack");
    int fd = open(path, O_RDWR | O_CREAT, 0600);
    for (size_t i = 0; i < COUNT_OF(CONTENTS); i++)
        assert_true(pack_append(fd, (struct fingerprint){i}, CONTENTS[i], strlen(CONTENTS[i])));
    size_t size, count;
    const char *whole = file_read(*state, path, SIZE_MAX, &size, &error);
    for (int i = 0; i < TRIES; i++) {
        const char *bytes = i ? damaged(*state, &random, whole, size) : whole;
        assert_true(fd_write_at(fd, bytes, size, 0));
        const struct pack_record *records = pack_list(*state, fd, &count);
        size_t sound = 0;
        for (size_t at = 0; at < count; at++) {
            const char *content = pack_read(*state, fd, &records[at]);
            assert_true(records[at].key.low == at && records[at].size == strlen(CONTENTS[at]));
            assert_true(!content || !memcmp(content, CONTENTS[at], records[at].size));
            sound += content != NULL;
        }
        assert_int_equal(sound == COUNT_OF(CONTENTS), !memcmp(bytes, whole, size));
    }
    close(fd);
}

static void tickets_and_names_come_back(void **state)
{
    struct error error;
    uint64_t random = 4;
    for (int i = 0; i < TRIES; i++) {
        struct ticket read, ticket = {"node1:7070"};
        char *keys[] = {ticket.server_public, ticket.worker_public, ticket.worker_secret};
        for (size_t at = 0; at < COUNT_OF(keys) * KEY_CHARS; at++)
            keys[at / KEY_CHARS][at % KEY_CHARS] = (char)('!' + random_below(&random, 90));
        char *line = (char *)ticket_format(*state, &ticket);
        assert_true(ticket_parse(*state, line, &read, &error));
        assert_string_equal(ticket_format(*state, &read), line);
        line[random_below(&random, strlen(line) - 1)] = '\0';
        assert_false(ticket_parse(*state, line, &read, &error));

        struct part_id parsed, id = {i + 1, (int64_t)random_below(&random, 20), (int64_t)random_below(&random, 20)};
        assert_int_equal(part_name_parse(part_name(*state, id), &parsed), id.index < id.count);
        assert_memory_equal(&parsed, &id, sizeof id);
    }
}

static void cpu_lists_are_read_as_sbatch_defines_them(void **state)
{
    static const char *const WRONG[] = {"",       "72",   "72(x4)", "72(x2", "72(x0),1,1,1",
                                        "1,2,3,", "1,,2", "1,2,3x", "0,1,1"};
    struct slurm_node nodes[32];
    assert_true(slurm_parse_cpus("72(x2),36", nodes, 3));
    assert_true(nodes[0].cpus == 72 && nodes[1].cpus == 72 && nodes[2].cpus == 36);
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        assert_false(slurm_parse_cpus(WRONG[i], nodes, 3));
    uint64_t random = 5;
    for (int i = 0; i < TRIES; i++) {
        struct buffer list = {.arena = *state};
        size_t wanted[COUNT_OF(nodes)], count = 0;
        for (uint64_t runs = 1 + random_below(&random, 4); runs; runs--) {
            size_t cpus = 1 + random_below(&random, 200), repeats = 1 + random_below(&random, 8);
            buffer_printf(&list, repeats > 1 ? "%s%zu(x%zu)" : "%s%zu", count ? "," : "", cpus, repeats);
            while (repeats--)
                wanted[count++] = cpus;
        }
        assert_false(slurm_parse_cpus(buffer_string(&list), nodes, count - 1));
        assert_true(slurm_parse_cpus(buffer_string(&list), nodes, count));
        for (size_t node = 0; node < count; node++)
            assert_int_equal(nodes[node].cpus, wanted[node]);
    }
}

static void roots_cannot_be_climbed_out_of(void **state)
{
    struct error error;
    const char *root = path_join(*state, temporary_folder(*state), "root");
    assert_true(folder_create(root, &error));
    for (int follows = 0; follows < 2; follows++) {
        struct roots roots = {&root, 1, follows};
        static const struct {
            const char *suffix;
            bool is_admitted;
        } CASES[] = {{"", true},     {"/new/file", true},     {"/a..b", true}, {"2", false},
                     {"/..", false}, {"/new/../../x", false}, {"/../x", false}};
        for (size_t i = 0; i < COUNT_OF(CASES); i++)
            assert_int_equal(roots_admit(*state, &roots, arena_printf(*state, "%s%s", root, CASES[i].suffix), &error),
                             CASES[i].is_admitted);
        assert_false(roots_admit(*state, &roots, "root", &error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(messages_come_back),
        ARENA_TEST(waves_shards_and_listings_come_back),
        ARENA_TEST(a_pack_never_gives_damaged_content),
        ARENA_TEST(tickets_and_names_come_back),
        ARENA_TEST(cpu_lists_are_read_as_sbatch_defines_them),
        ARENA_TEST(roots_cannot_be_climbed_out_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
