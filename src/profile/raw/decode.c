#include "profile/raw/decode.h"

#include "base/file.h"
#include "base/number.h"
#include "profile/raw/bytes.h"
#include "profile/raw/stored/stored.h"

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
    if (found && !path_exists(path_join(arena, found, "host/data")) &&
        !path_exists(path_join(arena, found, "host/sqlite")))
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
    if (platform == PLATFORM_910B || platform == PLATFORM_310B || has_hwts(&device.setup)) {
        kinds_note_unknown(&device.setup, capture->reading);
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

uint64_t raw_size_bytes(const struct raw_capture *capture)
{
    uint64_t size_bytes = slices_size_bytes(&capture->host.slices);
    for (size_t i = 0; i < capture->devices.count; i++)
        size_bytes += slices_size_bytes(&capture->devices.items[i].setup.slices);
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
    kinds_note_unknown(&capture->host, reading);
    bool is_finished = capture->host.is_finished;
    for (size_t i = 0; i < count; i++)
        if (entries[i].is_folder && !add_device(capture, entries[i].name, error))
            return NULL;
    for (size_t i = 0; i < capture->devices.count; i++)
        is_finished &= capture->devices.items[i].setup.is_finished;
    capture->is_stored = !slices_size_bytes(host) && stored_bytes_in(arena, path_join(arena, path, "host"));
    if (capture->is_stored) {
        reading_note(reading, "the slices were deleted, so msprof's intermediate databases are read in their place");
    } else if (!raw_size_bytes(capture)) {
        error_set(error, "it holds no records");
        return NULL;
    }
    if (!is_finished)
        reading_note(reading,
                     "the capture was never finished (it has no end_info), so its last records may be missing");
    bool ok = names_read_dictionaries(&capture->names, host, error) &&
              slices_read(host, &RECORD_KINDS[KIND_STREAM_SPEC], reading, read_stream_spec, capture, error);
    return ok ? capture : NULL;
}
