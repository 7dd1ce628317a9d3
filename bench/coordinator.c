/* bench_coordinator WORKERS SHARDS: how fast the coordinator hands out shards and takes in partials. The workers are
 * real CURVE connections on loopback from a second process, which answers every shard at once with an empty partial. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/machine.h"
#include "coordinator/remote.h"
#include "coordinator/wave.h"
#include "recipes/catalog.h"
#include "worker/listing.h"
#include "worker/orders.h"

enum { SLOTS = 4, WAIT_MS = 500 };

struct stand_in {
    pthread_t thread;
    const struct ticket *ticket;
    const struct wave *wave;
    const char *node;
};

static void answer(struct arena *arena, struct link *link, const struct wave *wave, const struct message *order)
{
    bool ok;
    struct wire_reader reader = wire_open(arena, order->bytes, order->size, &ok);
    const struct recipe *recipe = wave->tasks[0].recipe;
    struct partial_header header = {recipe->name, recipe->version, 0, shard_parse(arena, &reader, wave).location->rank};
    struct message part = {SAY_PART, 1, .lease = order->lease};
    part.bytes = partial_encode(arena, &header, NULL, 0, &part.size);
    part.total_bytes = (int64_t)part.size;
    link_send(link, 0, &part);
    link_send(link, 0, &(struct message){SAY_DONE, 1, .lease = order->lease});
}

static void *serve(void *argument)
{
    const struct stand_in *self = argument;
    struct arena *arena = arena_create(), *scratch = arena_child(arena);
    struct error error;
    struct link *link = link_connect(arena, self->ticket, &error);
    if (!link)
        fatal("%s", error.message);
    link_send(link, 0,
              &(struct message){SAY_HELLO, 1, PROTOCOL_VERSION, SLOTS, .text = self->node, .bytes = MC_VERSION,
                                .size = strlen(MC_VERSION)});
    struct message message = {SAY_HEARTBEAT};
    for (route from; message.type != SAY_BYE; arena_reset(scratch)) {
        if (!link_receive(link, &from, &message))
            link_wait(link, WAIT_MS);
        else if (message.type == SAY_SHARD)
            answer(scratch, link, self->wave, &message);
        else if (message.type == SAY_LIST)
            link_send(link, 0, &(struct message){SAY_LISTING, 1, .is_last = true, .text = "a stand-in"});
        else if (message.type == SAY_HEARTBEAT)
            link_send(link, 0, &(struct message){SAY_HEARTBEAT, 1});
    }
    return NULL;
}

static _Noreturn void stand_in_for_workers(struct arena *arena, const char *key_file, const struct wave *wave,
                                           size_t count)
{
    struct ticket ticket;
    struct error error;
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    for (int tries = 0; !ticket_load(arena, key_file, &ticket, &error); tries++)
        if (usleep(10000) || tries > 1000)
            fatal("%s", error.message);
    struct stand_in *workers = ARENA_ARRAY(arena, struct stand_in, count);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (struct stand_in){.ticket = &ticket, .wave = wave, .node = arena_printf(arena, "node%zu", i)};
        if (pthread_create(&workers[i].thread, NULL, serve, &workers[i]))
            fatal("cannot start a thread");
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    _exit(0);
}

static void warn(const char *message)
{
    fatal("%s", message);
}

int main(int argc, char **argv)
{
    size_t worker_count = argc == 3 ? strtoul(argv[1], NULL, 10) : 0,
           count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (!worker_count || !count)
        fatal("usage: bench_coordinator WORKERS SHARDS");
    struct arena *arena = arena_create();
    struct error error;
    struct catalog catalog = catalog_built_in(arena);
    struct wave wave = {
        &(struct job){"/in"}, {{catalog_find(arena, &catalog, "hccl_sum", &error), 0, &(struct settings){0}}}, 1};
    struct resources resources = {1, machine_memory_bytes() / 2, machine_scratch_folder()};
    const char *key_file = arena_printf(arena, "%s/bench-coordinator-%d.key", resources.scratch_folder, (int)getpid());
    pid_t child = fork();
    if (!child)
        stand_in_for_workers(arena, key_file, &wave, worker_count);

    struct capture capture = {.ranks = ARENA_ARRAY(arena, struct location, count), .rank_count = count};
    uint64_t *tasks = ARENA_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        const char *path = arena_printf(arena, "/in/host_%zu_20260101000000000_ascend_pt", i);
        capture.ranks[i] =
            (struct location){(int64_t)i, true, .path = path, .database = path_join(arena, path, "a.db")};
        tasks[i] = 1;
    }
    struct hub_options options = {"127.0.0.1:0", key_file, (int64_t)120e9, .warn = warn};
    struct executor *executor = remote_executor_create(arena, &options, &resources, &error);
    struct blind_spots answered = {0};
    if (executor) /* finds nothing, but returns only when all are connected */
        remote_search(executor, arena, "/in", worker_count, &(struct search){0}, &answered, &error);
    struct wave_run run = {&wave, &capture, tasks, executor, store_create(arena, UINT32_MAX, resources.scratch_folder)};
    int64_t start_ns = clock_monotonic_ns(), start_cpu_ns = clock_cpu_ns();
    if (answered.count != worker_count || !wave_map(arena, &run, &error))
        fatal("%s", error.message);
    size_t received = 0;
    for (size_t i = 0; i < count; i++)
        received += run.answers[i].partial != NULL;
    printf("{\"partials\": %zu, \"wall_ns\": %lld, \"cpu_ns\": %lld, \"peak_bytes\": %llu}\n", received,
           (long long)(clock_monotonic_ns() - start_ns), (long long)(clock_cpu_ns() - start_cpu_ns),
           (unsigned long long)machine_peak_memory_bytes());
    arena_destroy(arena);
    return waitpid(child, NULL, 0) != child;
}
