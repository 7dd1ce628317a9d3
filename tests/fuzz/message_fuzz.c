/* The input is a message, whose bytes are read as a wave, a shard and a listing; and also a pack file, a key file, a
 * part file's name and Slurm's list of CPUs. */
#include <sys/mman.h>
#include <unistd.h>

#include "coordinator/part_file.h"
#include "coordinator/slurm.h"
#include "proto/message.h"
#include "proto/ticket.h"
#include "worker/listing.h"
#include "worker/orders.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_payload(struct arena *arena, const char *bytes, size_t size)
{
    struct wave wave;
    struct error error;
    bool ok;
    wave_decode(arena, NULL, bytes, size, &wave, &error);
    struct wire_reader reader = wire_open(arena, bytes, size, &ok);
    shard_parse(arena, &reader, &(struct wave){.task_count = 3});
    listing_parse(arena, bytes, size, &(struct search){"/in"});
}

static void read_as_pack(struct arena *arena, const uint8_t *data, size_t size)
{
    size_t count;
    int fd = memfd_create("pack", 0);
    fd_write(fd, data, size);
    const struct pack_record *records = pack_list(arena, fd, &count);
    for (size_t i = 0; i < count; i++)
        pack_read(arena, fd, &records[i]);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct message message;
    struct error error;
    struct slurm_node nodes[3];
    if (message_decode(arena, (const char *)data, size, &message))
        read_payload(arena, message.bytes, message.size);
    read_payload(arena, (const char *)data, size);
    read_as_pack(arena, data, size);
    const char *text = arena_strndup(arena, (const char *)data, size);
    ticket_parse(arena, text, &(struct ticket){0}, &error);
    part_name_parse(text, &(struct part_id){0});
    slurm_parse_cpus(text, nodes, COUNT_OF(nodes));
    arena_destroy(arena);
    return 0;
}
