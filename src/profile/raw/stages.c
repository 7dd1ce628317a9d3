#include "profile/raw/stages.h"

#include "profile/raw/apis.h"
#include "profile/raw/counters.h"
#include "profile/raw/frequency.h"
#include "profile/raw/kfc.h"
#include "profile/raw/launches.h"
#include "profile/raw/marks.h"
#include "profile/raw/metrics.h"
#include "profile/raw/operators.h"
#include "profile/raw/overlap.h"
#include "profile/raw/samples.h"
#include "profile/raw/stored/stored.h"
#include "profile/raw/tasks.h"

/* What the stages give each other, besides the parts. */
enum {
    KFC_RECORDS = 1 << 23,
    OWNER = 1 << 24, /* the capture's arena, names and notes, which one stage has at a time */
    HOST_RECORDS = 1 << 25,
    LOGS = 1 << 26,
    PLACES = 1 << 27,
    DEVICE_TASKS = 1 << 28,
    DEVICE_COUNTERS = 1 << 29,
    NOTES = 1 << 30
};

/* A stage that runs beside the owner, and so has notes and memory of its own. */
struct aside {
    struct decoding *decoding;
    const struct step *step;
    struct reading reading;
    struct arena *scratch;
};

struct decoding {
    struct raw_capture *capture;
    unsigned parts;
    size_t unknown_count; /* of names, before */
    ROWS_OF(struct aside *, asides);
    struct details details;
    struct tracks tracks;
    struct captured captured;
    struct kfc_streams kfc_streams;
    struct kfc_records *kfc;
    struct task_log *logs;
    struct task_join *join;
};

/* One of the four functions is set. The first three run as the owner. */
struct step {
    unsigned parts; /* it runs if any of these is wanted */
    unsigned needs, gives;
    bool (*read)(struct raw_capture *capture, struct error *error);
    void (*derive)(struct raw_capture *capture);
    void (*join)(struct decoding *decoding);
    bool (*aside)(struct aside *aside, size_t device, struct error *error);
    bool is_for_each_device;
};

static void free_scratch(struct decoding *decoding, unsigned gives)
{
    for (size_t i = 0; i < decoding->asides.count; i++) {
        struct aside *aside = decoding->asides.items[i];
        if (aside->step->gives & gives) {
            arena_destroy(aside->scratch);
            aside->scratch = NULL;
        }
    }
}

static bool read_apis(struct raw_capture *capture, struct error *error)
{
    return apis_read(capture, capture->reading, error);
}

static bool read_details(struct aside *aside, size_t device, struct error *error)
{
    (void)device;
    struct decoding *decoding = aside->decoding;
    return details_read(aside->scratch, &decoding->capture->host, decoding->parts & RAW_SHAPES, &aside->reading,
                        &decoding->details, error);
}

/* A newer chip's task ids have 32 bits, and would be misread. */
static bool read_tracks(struct aside *aside, size_t device, struct error *error)
{
    (void)device;
    const struct raw_capture *capture = aside->decoding->capture;
    return capture->has_unknown_chip ||
           tracks_read(aside->scratch, &capture->host.slices, &aside->reading, &aside->decoding->tracks, error);
}

static bool read_streams(struct aside *aside, size_t device, struct error *error)
{
    (void)device;
    struct decoding *decoding = aside->decoding;
    const struct slices *host = &decoding->capture->host.slices;
    return captured_read(aside->scratch, host, &aside->reading, &decoding->captured, error) &&
           kfc_streams_read(aside->reading.arena, host, &aside->reading, &decoding->captured, &decoding->kfc_streams,
                            error);
}

static bool read_log(struct aside *aside, size_t device, struct error *error)
{
    const struct raw_capture *capture = aside->decoding->capture;
    return capture->devices.items[device].is_left_out ||
           task_log_read(aside->scratch, capture, device, &aside->reading, &aside->decoding->logs[device], error);
}

static void join_launches(struct decoding *decoding)
{
    enum { LOG_RECORD_BYTES = 64 };
    struct raw_capture *capture = decoding->capture;
    uint64_t logged_bytes = raw_size_bytes(capture) - slices_size_bytes(&capture->host.slices);
    capture->kfc_streams = &decoding->kfc_streams;
    launches_join(capture, &decoding->tracks, &decoding->details, &decoding->captured, logged_bytes / LOG_RECORD_BYTES);
    free_scratch(decoding, HOST_RECORDS);
}

static void place_tasks(struct decoding *decoding)
{
    decoding->join = tasks_place(decoding->capture, decoding->logs);
}

static bool join_device(struct aside *aside, size_t device, struct error *error)
{
    (void)error;
    tasks_join_device(aside->decoding->join, device, &aside->reading);
    return true;
}

static void gather_tasks(struct decoding *decoding)
{
    tasks_gather(decoding->join);
    free_scratch(decoding, LOGS);
}

static bool read_kfc(struct aside *aside, size_t device, struct error *error)
{
    const struct raw_capture *capture = aside->decoding->capture;
    return capture->devices.items[device].is_left_out ||
           kfc_records_read(aside->scratch, capture, device, &aside->reading, &aside->decoding->kfc[device], error);
}

static void join_operators(struct decoding *decoding)
{
    operators_join(decoding->capture);
    kfc_join(decoding->capture, decoding->kfc);
    free_scratch(decoding, KFC_RECORDS);
}

static bool read_counters(struct aside *aside, size_t device, struct error *error)
{
    return counters_read(aside->reading.arena, aside->decoding->capture, device, &aside->reading, error);
}

/* In the order of the stages, however they ran. */
static void gather_notes(struct decoding *decoding)
{
    struct reading *reading = decoding->capture->reading;
    for (size_t i = 0; i < decoding->asides.count; i++) {
        const struct reading *own = &decoding->asides.items[i]->reading;
        reading->counts.read_calls += own->counts.read_calls;
        reading->counts.read_bytes += own->counts.read_bytes;
        for (size_t note = 0; note < own->note_count; note++)
            reading_note(reading, "%s", own->notes[note]);
    }
    if (decoding->capture->names.unknown_count > decoding->unknown_count)
        reading_note(reading, "host: some names are not in the dictionaries, and are shown as numbers");
}

/* The owners run in this order, which settles the number of every name, whatever the threads do. */
static const struct step STEPS[] = {
    {RAW_APIS, 0, RAW_APIS, .read = read_apis},
    {RAW_RUNS, 0, HOST_RECORDS, .aside = read_details},
    {RAW_RUNS, 0, HOST_RECORDS, .aside = read_tracks},
    {RAW_RUNS, 0, HOST_RECORDS, .aside = read_streams},
    {RAW_RUNS, HOST_RECORDS, RAW_SHAPES, .join = join_launches},
    {RAW_RUNS, 0, LOGS, .aside = read_log, .is_for_each_device = true},
    {RAW_RUNS, LOGS, PLACES, .join = place_tasks},
    {RAW_RUNS, PLACES, DEVICE_TASKS, .aside = join_device, .is_for_each_device = true},
    {RAW_RUNS, DEVICE_TASKS, RAW_RUNS, .join = gather_tasks},
    {RAW_OPERATORS, 0, KFC_RECORDS, .aside = read_kfc, .is_for_each_device = true},
    {RAW_OPERATORS, KFC_RECORDS, RAW_OPERATORS, .join = join_operators},
    {RAW_COUNTERS, RAW_RUNS, DEVICE_COUNTERS, .aside = read_counters, .is_for_each_device = true},
    {RAW_MARKS, 0, RAW_MARKS, .read = marks_read},
    {RAW_FREQUENCIES, 0, RAW_FREQUENCIES, .read = frequencies_read},
    {RAW_SAMPLES, 0, RAW_SAMPLES, .read = samples_read},
    {RAW_OVERLAPS, 0, RAW_OVERLAPS, .derive = overlaps_find},
    {RAW_COUNTERS, DEVICE_COUNTERS, RAW_COUNTERS, .derive = metrics_choose},
    {RAW_EVERYTHING, NOTES, 0, .join = gather_notes},
};

unsigned raw_with_dependencies(unsigned parts)
{
    parts |= parts & RAW_OVERLAPS ? RAW_OPERATORS : 0;
    parts |= parts & (RAW_OPERATORS | RAW_SHAPES | RAW_COUNTERS) ? RAW_RUNS : 0;
    return parts | (parts & RAW_RUNS ? RAW_APIS : 0);
}

static bool run_owner(void *context, size_t index, struct error *error)
{
    struct decoding *decoding = context;
    const struct step *step = &STEPS[index];
    if (step->derive)
        step->derive(decoding->capture);
    if (step->join)
        step->join(decoding);
    return !step->read || step->read(decoding->capture, error);
}

static bool run_aside(void *context, size_t device, struct error *error)
{
    struct aside *aside = context;
    return aside->step->aside(aside, device, error);
}

static void add_asides(struct flow *flow, struct decoding *decoding, const struct step *step)
{
    struct arena *arena = decoding->capture->arena;
    for (size_t device = 0; device < (step->is_for_each_device ? decoding->capture->devices.count : 1); device++) {
        struct aside *aside = ARENA_NEW(arena, struct aside);
        *aside = (struct aside){
            decoding, step, {arena_child(arena), .is_cancelled = &flow->has_failed}, arena_temporary(arena)};
        ARENA_PUSH(arena, decoding->asides.items, decoding->asides.count, aside);
        flow_add(flow, (struct stage){run_aside, aside, device, step->needs, step->gives | NOTES});
    }
}

static void release_decoding(void *decoding)
{
    free_scratch(decoding, ~0U);
}

static bool run_stored(void *capture, size_t index, struct error *error)
{
    (void)index;
    return stored_decode(capture, error);
}

void raw_add_stages(struct flow *flow, struct raw_capture *capture, unsigned parts)
{
    if (capture->is_stored) {
        if (!capture->loaded)
            flow_add(flow, (struct stage){run_stored, capture, 0, 0, RAW_EVERYTHING});
        capture->loaded = RAW_EVERYTHING;
        return;
    }
    parts = raw_with_dependencies(parts) & ~capture->loaded;
    if (parts & RAW_SHAPES && !(parts & RAW_RUNS))
        fatal("the shapes of %s are wanted after its launches were joined without them", capture->path);
    capture->loaded |= parts;
    struct decoding *decoding = ARENA_NEW(capture->arena, struct decoding);
    *decoding = (struct decoding){capture, parts, capture->names.unknown_count,
                                  .kfc = ARENA_ZEROS(capture->arena, struct kfc_records, capture->devices.count),
                                  .logs = ARENA_ZEROS(capture->arena, struct task_log, capture->devices.count)};
    arena_defer(capture->arena, release_decoding, decoding);
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        if (parts & STEPS[i].parts && STEPS[i].aside)
            add_asides(flow, decoding, &STEPS[i]);
        else if (parts & STEPS[i].parts)
            flow_add(flow, (struct stage){run_owner, decoding, i, STEPS[i].needs | OWNER, STEPS[i].gives | OWNER});
    }
}

struct lone_flow {
    struct flow flow;
    struct raw_capture *capture;
    unsigned parts;
    struct error *error;
};

static bool begin_alone(struct flow *flow, struct error *error)
{
    (void)error;
    struct lone_flow *self = (struct lone_flow *)flow;
    raw_add_stages(flow, self->capture, self->parts);
    return true;
}

static void end_alone(struct flow *flow, const struct error *failure)
{
    if (failure)
        *((struct lone_flow *)flow)->error = *failure;
}

bool raw_decode(struct raw_capture *capture, unsigned parts, struct error *error)
{
    enum { BYTES_WORTH_THREADS = 1 << 20 };
    if (!(parts & ~capture->loaded))
        return true;
    struct lone_flow self = {{begin_alone, end_alone}, capture, parts, error};
    pipeline_run(&(struct flow *){&self.flow}, 1,
                 raw_size_bytes(capture) < BYTES_WORTH_THREADS ? 1 : capture->reading->threads, 0);
    return !self.flow.has_failed;
}
