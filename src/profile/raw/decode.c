#include "profile/raw/decode.h"

#include "base/file.h"
#include "base/number.h"
#include "base/parallel.h"
#include "profile/raw/apis.h"
#include "profile/raw/counters.h"
#include "profile/raw/frequency.h"
#include "profile/raw/launches.h"
#include "profile/raw/marks.h"
#include "profile/raw/metrics.h"
#include "profile/raw/operators.h"
#include "profile/raw/overlap.h"
#include "profile/raw/tasks.h"

enum { MOST_DEVICE_ID = 4095 };
#define REMEDY "copy the whole capture, or run torch_npu.profiler.profiler.analyse or msprof --export=on where it is"

const char *raw_folder_in(struct arena *arena, const char *folder, struct error *error)
{
    struct folder_entry *entries;
    size_t count;
    const char *found = NULL;
    if (!folder_list(arena, folder, &entries, &count, error))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].is_folder && !strcmp(entries[i].name, "host"))
            return folder;
        if (!entries[i].is_folder || strncmp(entries[i].name, "PROF_", strlen("PROF_")) != 0)
            continue;
        if (found) {
            error_set(error, "it holds several PROF_ folders; move away all but one");
            return NULL;
        }
        found = path_join(arena, folder, entries[i].name);
    }
    if (found && !path_exists(path_join(arena, found, "host/data")))
        found = NULL;
    if (!found)

        error_set(error, "it has not been parsed, and holds no PROF_ folder with raw records; " REMEDY);
    return found;
}

static bool add_device(struct raw_capture *capture, const char *name, struct error *error)
{
    const char *digits = name + strlen("device_");
    int64_t id;
    if (strncmp(name, "device_", strlen("device_")) != 0 || !number_parse_int(digits, strlen(digits), &id) || id < 0 ||
        id > MOST_DEVICE_ID || (*digits < '1' && digits[1]))
        return true;
    struct raw_device device = {.id = (uint16_t)id};
    if (!setup_read(capture->arena, capture->path, name, &device.setup, error))
        return false;
    int64_t platform = device.setup.platform;
    if (platform == PLATFORM_910B || platform == PLATFORM_310B) {
        kinds_note_unknown(&device.setup.slices, capture->reading);
    } else {
        reading_note(capture->reading, "%s: the records of platform %lld (%s) are not decoded, and are left out", name,
                     (long long)platform, platform_name(platform) ? platform_name(platform) : "unknown chip");
        device.setup.slices.count = 0;
        capture->has_unknown_chip = true;
    }
    ARENA_PUSH(capture->arena, capture->devices.items, capture->devices.count, device);
    return true;
}

static void read_stream_spec(void *capture, const uint8_t *record, bool is_aging)
{
    (void)is_aging;
    ((struct raw_capture *)capture)->has_wide_streams = record[HOST_BODY] == 1;
}

static uint64_t raw_size_bytes(const struct raw_capture *capture)
{
    uint64_t size_bytes = 0;
    for (size_t part = 0; part <= capture->devices.count; part++) {
        const struct slices *slices = part ? &capture->devices.items[part - 1].setup.slices : &capture->host.slices;
        for (size_t i = 0; i < slices->count; i++)
            size_bytes += slices->items[i].size_bytes;
    }
    return size_bytes;
}

struct raw_capture *raw_open(struct arena *arena, struct reading *reading, const char *path, struct error *error)
{
    struct raw_capture *capture = ARENA_NEW(arena, struct raw_capture);
    *capture = (struct raw_capture){arena, reading, path, .rank = -1};
    names_init(arena, &capture->names);
    struct folder_entry *entries;
    size_t count;
    if (!folder_list(arena, path, &entries, &count, error))
        return NULL;
    if (!setup_read(arena, path, "host", &capture->host, error))
        return NULL;
    const struct slices *host = &capture->host.slices;
    kinds_note_unknown(host, reading);
    bool is_finished = capture->host.is_finished;
    for (size_t i = 0; i < count; i++)
        if (entries[i].is_folder && !add_device(capture, entries[i].name, error))
            return NULL;
    for (size_t i = 0; i < capture->devices.count; i++)
        is_finished &= capture->devices.items[i].setup.is_finished;
    if (!raw_size_bytes(capture)) {
        error_set(
            error, "%s",
            path_exists(path_join(arena, path, "host/sqlite"))
                ? "its slices were deleted, and msprof's intermediate databases are not read; run msprof --export=on"
                : "it holds no records");
        return NULL;
    }
    if (!is_finished)
        reading_note(reading,
                     "the capture was never finished (it has no end_info), so its last records may be missing");
    bool ok = names_read_dictionaries(&capture->names, host, error) &&
              slices_read(host, &RECORD_KINDS[KIND_STREAM_SPEC], reading, read_stream_spec, capture, error);
    return ok ? capture : NULL;
}

/* One kind of record on the host, or one device: what a thread reads at a time. */
struct piece {
    struct reading reading;
    struct error error;
    bool ok;
};

struct stage {
    struct raw_capture *capture;
    bool (*read)(struct stage *stage, size_t index, struct reading *reading, struct error *error);
    struct piece *pieces;
    struct details details;
    struct tracks tracks;
    struct task_log *logs;
};

static void run_piece(void *context, size_t index, size_t thread)
{
    (void)thread;
    struct stage *stage = context;
    struct piece *piece = &stage->pieces[index];
    piece->ok = stage->read(stage, index, &piece->reading, &piece->error);
}

/* Each piece has a child of `arena` to itself. Notes and errors come out in the order of the pieces. */
static bool run_stage(struct stage *stage, struct arena *arena, size_t count, struct error *error)
{
    enum { BYTES_WORTH_THREADS = 1 << 20 };
    struct reading *reading = stage->capture->reading;
    stage->pieces = ARENA_ZEROS(arena, struct piece, count);
    for (size_t i = 0; i < count; i++)
        stage->pieces[i].reading.arena = arena_child(arena);
    parallel_for(raw_size_bytes(stage->capture) < BYTES_WORTH_THREADS ? 1 : reading->threads, count, run_piece, stage);
    for (const struct piece *piece = stage->pieces; piece < stage->pieces + count; piece++) {
        reading->counts.read_calls += piece->reading.counts.read_calls;
        reading->counts.read_bytes += piece->reading.counts.read_bytes;
        for (size_t i = 0; i < piece->reading.note_count; i++)
            reading_note(reading, "%s", piece->reading.notes[i]);
        if (!piece->ok) {
            *error = piece->error;
            return false;
        }
    }
    return true;
}

enum { PIECE_APIS, PIECE_DETAILS, PIECE_TRACKS, PIECE_LOGS };

/* Only the first piece touches the capture's arena and names. */
static bool read_records(struct stage *stage, size_t index, struct reading *reading, struct error *error)
{
    struct raw_capture *capture = stage->capture;
    if (index == PIECE_APIS)
        return capture->loaded & RAW_APIS || apis_read(capture, reading, error);
    if (index == PIECE_DETAILS)
        return details_read(reading->arena, &capture->host.slices, reading, &stage->details, error);
    if (index == PIECE_TRACKS)
        return tracks_read(reading->arena, &capture->host.slices, reading, &stage->tracks, error);
    return task_log_read(reading->arena, capture, index - PIECE_LOGS, reading, &stage->logs[index - PIECE_LOGS], error);
}

static bool decode_tasks(struct raw_capture *capture, struct error *error)
{
    struct arena *scratch = arena_temporary(capture->arena);
    struct stage stage = {capture, read_records, .logs = ARENA_ZEROS(scratch, struct task_log, capture->devices.count)};
    bool ok = run_stage(&stage, scratch, PIECE_LOGS + capture->devices.count, error);
    if (ok) {
        size_t logged_count = 0;
        for (size_t i = 0; i < capture->devices.count; i++)
            logged_count += stage.logs[i].tasks.count;
        /* A newer chip's task ids have 32 bits, and would be misread. */
        stage.tracks.count = capture->has_unknown_chip ? 0 : stage.tracks.count;
        launches_join(capture, &stage.tracks, &stage.details, 2 * logged_count);
        tasks_join(capture, stage.logs);
    }
    arena_destroy(scratch);
    if (ok)
        operators_join(capture);
    return ok;
}

static bool read_counters(struct stage *stage, size_t device, struct reading *reading, struct error *error)
{
    return counters_read(reading->arena, stage->capture, device, reading, error);
}

bool raw_decode(struct raw_capture *capture, unsigned parts, struct error *error)
{
    parts |= parts & (RAW_COUNTERS | RAW_OVERLAPS) ? RAW_TASKS : 0;
    parts &= ~capture->loaded;
    size_t unknown_count = capture->names.unknown_count;
    bool ok = parts & RAW_TASKS ? decode_tasks(capture, error)
                                : !(parts & RAW_APIS) || apis_read(capture, capture->reading, error);
    if (ok && parts & RAW_COUNTERS) {
        ok = run_stage(&(struct stage){capture, read_counters}, capture->arena, capture->devices.count, error);
        metrics_choose(capture);
    }
    ok = ok && (!(parts & RAW_MARKS) || marks_read(capture, error));
    ok = ok && (!(parts & RAW_FREQUENCIES) || frequencies_read(capture, error));
    if (ok && parts & RAW_OVERLAPS)
        overlaps_find(capture);
    if (capture->names.unknown_count > unknown_count)
        reading_note(capture->reading, "host: some names are not in the dictionaries, and are shown as numbers");
    capture->loaded |= parts | (parts & RAW_TASKS ? RAW_APIS : 0);
    return ok;
}
