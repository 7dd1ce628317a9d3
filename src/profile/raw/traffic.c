#include "profile/raw/traffic.h"

#include <strings.h>

#include "base/number.h"
#include "profile/raw/link_samples.h"
#include "profile/raw/operators.h"

enum transport { BY_RDMA, BY_HCCS, BY_PCIE, BY_SDMA, BY_SIO, BY_LOCAL, BY_UNKNOWN, TRANSPORTS };

static const struct {
    const char *name;
    double large_packet_mb;
} TRANSPORT_FACTS[TRANSPORTS] = {
    {"RDMA", 0.5}, {"HCCS", 32}, {"PCIE", 32}, {"SDMA", 0}, {"SIO", 32}, {"LOCAL"}, {"Unknown transport type"}};

/* One copy between memories, or one run of RDMA payloads. */
struct packet {
    enum transport transport;
    uint32_t source, target;
    double size_mb, time_ms;
};

struct analysis {
    const struct raw_capture *capture;
    struct arena *scratch;
    struct traffic traffic;
    const struct text *transports[TRANSPORTS];

    /* Of the operator at hand. */
    const struct text *name, *group, *step, *type;
    ROWS_OF(struct packet, packets);
    double transit_ms, wait_ms, synchronization_ms;
};

static enum transport transport_of_link(uint16_t link)
{
    return link == LINK_ON_CHIP                            ? BY_LOCAL
           : link == LINK_HCCS || link == LINK_HCCS_SWITCH ? BY_HCCS
           : link == LINK_PCIE                             ? BY_PCIE
           : link == LINK_SIO                              ? BY_SIO
                                                           : BY_UNKNOWN;
}

/* The operator's times are those of its main plane. Waiting before the first transit is synchronization. */
static void walk_plane(struct analysis *analysis, const struct raw_step *step, const struct raw_step *end, bool is_main)
{
    const struct raw_capture *capture = analysis->capture;
    bool has_begun = false;
    for (size_t taken; step < end; step += taken) {
        const struct raw_transfer *transfer = transfer_of(capture, step);
        const struct text *name = raw_text(capture, transfer->name);
        struct packet packet = {transport_of_link(transfer->link), transfer->source,
                                transfer->target == UINT32_MAX ? transfer->source : transfer->target,
                                (double)transfer->size_bytes / 1e6, capture->tasks.items[step->task].duration_ns / 1e6};
        bool is_packet =
            transfer->transport == TRANSPORT_SDMA && (text_is(name, "Memcpy") || text_is(name, "Reduce_Inline"));
        taken = 1;
        if (transfer->rdma_type == RDMA_PAYLOAD) {
            struct rdma_run run = rdma_run_at(capture, step, end);
            packet =
                (struct packet){BY_RDMA, packet.source, packet.target, run.size_bytes / 1e6, run.duration_ns / 1e6};
            is_packet = run.step_count > 0;
            taken = is_packet ? run.step_count : run.payload_count;
        }
        if (is_packet)
            ARENA_PUSH(analysis->scratch, analysis->packets.items, analysis->packets.count, packet);
        if (is_main && is_packet && packet.transport != BY_LOCAL) {
            analysis->transit_ms += packet.time_ms;
            has_begun = true;
        } else if (is_main && text_is(name, "Notify_Wait")) {
            analysis->wait_ms += packet.time_ms;
            analysis->synchronization_ms += has_begun ? 0 : packet.time_ms;
        }
    }
}

static void add_time(struct analysis *analysis, const struct raw_operator *op)
{
    const struct raw_capture *capture = analysis->capture;
    const struct raw_step *first = capture->steps.items + op->first_step, *end = first + op->step_count, *main = first;
    while (!transfer_of(capture, main)->is_master || capture->tasks.items[main->task].start_ns != op->start_ns)
        main++;
    analysis->packets.count = 0;
    analysis->transit_ms = analysis->wait_ms = analysis->synchronization_ms = 0;
    double elapsed_ns = 0;
    for (const struct raw_step *plane = first, *next; plane < end; plane = next) {
        next = plane_end(capture, plane, end);
        bool is_main = plane <= main && main < next;
        walk_plane(analysis, plane, next, is_main);
        for (const struct raw_step *step = plane; is_main && step < next; step++) {
            const struct raw_task *task = &capture->tasks.items[step->task];
            elapsed_ns = MAX_OF(elapsed_ns, (double)(task->start_ns - capture->tasks.items[plane->task].start_ns) +
                                                task->duration_ns);
        }
    }
    int64_t whole_us = op->start_ns / 1000;
    TABLE_APPEND(analysis->traffic.times, TEXT(analysis->name), TEXT(analysis->group),
                 REAL((double)whole_us + (double)(op->start_ns % 1000) / 1000), REAL(elapsed_ns / 1e6),
                 REAL(analysis->transit_ms), REAL(analysis->wait_ms), REAL(analysis->synchronization_ms),
                 REAL(elapsed_ns / 1e6 - analysis->transit_ms - analysis->wait_ms), TEXT(analysis->step),
                 TEXT(analysis->type));
}

struct tally {
    struct packet sum;
    size_t count;
    double each_mb;
};

static void tally_add(struct tally *tally, const struct packet *packet)
{
    tally->sum = (struct packet){packet->transport, packet->source, packet->target,
                                 tally->sum.size_mb + packet->size_mb, tally->sum.time_ms + packet->time_ms};
    tally->each_mb = packet->size_mb;
    tally->count++;
}

static struct tally *tally_of(struct keymap *index, struct tally *tallies, uint64_t key)
{
    uint32_t *number = keymap_at(index, key);
    if (*number == NO_ROW)
        tallies[ *number = (uint32_t)index->count - 1] = (struct tally){0};
    return &tallies[*number];
}

/* A row for each size of packet. SDMA is the total of the links inside a server, and has sizes only of unknown ones. */
static void add_bandwidth(struct analysis *analysis, enum transport transport)
{
    struct keymap sizes = {analysis->scratch};
    struct tally total = {0}, *tallies = ARENA_ZEROS(analysis->scratch, struct tally, analysis->packets.count + 1);
    size_t large_count = 0;
    for (size_t i = 0; i < analysis->packets.count; i++) {
        const struct packet *packet = &analysis->packets.items[i];
        bool is_own = packet->transport == (transport == BY_SDMA ? BY_UNKNOWN : transport);
        if (is_own || (transport == BY_SDMA && packet->transport != BY_RDMA && packet->transport != BY_LOCAL))
            tally_add(&total, packet);
        if (is_own)
            tally_add(tally_of(&sizes, tallies, (uint64_t)(union cell){.r = packet->size_mb}.i), packet);
        large_count += is_own && transport != BY_SDMA && packet->size_mb > TRANSPORT_FACTS[transport].large_packet_mb;
    }
    for (size_t i = 0; (total.sum.size_mb > 0 || total.sum.time_ms > 0) && i < MAX_OF(sizes.count, 1); i++)
        TABLE_APPEND(analysis->traffic.bandwidths, TEXT(analysis->name), TEXT(analysis->group),
                     TEXT(analysis->transports[transport]), REAL(total.sum.size_mb), REAL(total.sum.time_ms),
                     REAL(rounded_ratio(total.sum.size_mb, total.sum.time_ms)),
                     REAL(rounded_ratio((double)large_count, (double)total.count)), REAL(tallies[i].each_mb),
                     INT(tallies[i].count), REAL(tallies[i].sum.time_ms), TEXT(analysis->step), TEXT(analysis->type));
}

static void add_links(struct analysis *analysis)
{
    struct keymap links = {analysis->scratch};
    struct tally *tallies = ARENA_ARRAY(analysis->scratch, struct tally, analysis->packets.count);
    for (size_t i = 0; i < analysis->packets.count; i++) {
        const struct packet *packet = &analysis->packets.items[i];
        if (packet->source != UINT32_MAX)
            tally_add(tally_of(&links, tallies, (uint64_t)packet->source << 32 | packet->target), packet);
    }
    for (size_t i = 0; i < links.count; i++) {
        const struct packet *sum = &tallies[i].sum;
        TABLE_APPEND(analysis->traffic.links, TEXT(analysis->name), TEXT(analysis->group), INT(sum->source),
                     INT(sum->target), TEXT(analysis->transports[sum->transport]), REAL(sum->size_mb),
                     REAL(sum->time_ms), REAL(rounded_ratio(sum->size_mb, sum->time_ms)), TEXT(analysis->step),
                     TEXT(analysis->type));
    }
}

static bool is_point_to_point(const char *name)
{
    static const char *const PREFIXES[] = {"hcom_send", "hcom_receive", "hcom_batchsendrecv"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (!strncasecmp(name, PREFIXES[i], strlen(PREFIXES[i])))
            return true;
    return false;
}

/* NULL for an operator outside every step. */
static const struct text *step_name(struct arena *arena, const struct device_steps *steps, int64_t start_ns)
{
    for (const struct device_step *step = steps->items; step < steps->items + steps->count; step++)
        if (step->start_ns <= start_ns && start_ns <= step->end_ns)
            return text_printf(arena, "step%s", text_chars(step->id));
    return NULL;
}

struct traffic traffic_analyze(const struct raw_capture *capture, const struct device_steps *steps)
{
#define OF_OPERATOR(columns) "hccl_op_name:text, group_name:text, " columns ", step:text, type:text"
    struct arena *arena = capture->arena;
    struct analysis analysis = {
        capture,
        arena_temporary(arena),
        {table_new(arena, "CommAnalyzerTime",
                   OF_OPERATOR("start_timestamp:real, elapse_time:real, transit_time:real, "
                               "wait_time:real, synchronization_time:real, idle_time:real")),
         table_new(
             arena, "CommAnalyzerBandwidth",
             OF_OPERATOR("transport_type:text, transit_size:real, transit_time:real, "
                         "bandwidth:real, large_packet_ratio:real, package_size:real, count, total_duration:real")),
         table_new(arena, "CommAnalyzerMatrix",
                   OF_OPERATOR("src_rank, dst_rank, transport_type:text, transit_size:real, "
                               "transit_time:real, bandwidth:real"))}};
    for (enum transport transport = 0; transport < TRANSPORTS; transport++)
        analysis.transports[transport] = text_of(arena, TRANSPORT_FACTS[transport].name);
    const struct text *types[] = {text_of(arena, "collective"), text_of(arena, "p2p")};
    for (size_t i = 0; i < capture->operators.count; i++) {
        const struct raw_operator *op = &capture->operators.items[i];
        uint64_t group;
        if (!op->is_shown || (steps && !(analysis.step = step_name(arena, steps, op->start_ns))))
            continue;
        analysis.name = raw_text(capture, op->name);
        analysis.group = operator_group(capture, op, &group) ? text_printf(arena, "%llu", (unsigned long long)group)
                                                             : raw_text(capture, NAME_NONE);
        analysis.type = types[is_point_to_point(analysis.name->chars)];
        add_time(&analysis, op);
        for (enum transport transport = 0; transport <= BY_SIO; transport++)
            add_bandwidth(&analysis, transport);
        add_links(&analysis);
        arena_reset(analysis.scratch);
    }
    arena_destroy(analysis.scratch);
    struct traffic traffic = analysis.traffic;
    if (steps) {
        traffic.links = sample_links(arena, traffic.links);
    } else { /* msprof knows neither step nor type */
        traffic.times->column_count -= 2;
        traffic.bandwidths->column_count -= 2;
        traffic.links->column_count -= 2;
    }
    return traffic;
}
