#include "profile/raw/setup.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"

enum { MOST_FILE_BYTES = 16 << 20 };
static const int64_t UNFINISHED_NS = (int64_t)30 * 60 * 1000000000;

struct part {
    struct arena *arena;
    const char *path, *name;
    const char *suffix; /* of most file names: "" on the host, ".N" on device N */
};

const char *platform_name(int64_t platform)
{
    static const char *const NAMES[] = {[0] = "Ascend310",  [1] = "Ascend910A", [4] = "Ascend310P",
                                        [5] = "Ascend910B", [7] = "Ascend310B", [15] = "Ascend950"};
    return platform >= 0 && platform < (int64_t)COUNT_OF(NAMES) ? NAMES[platform] : NULL;
}

static const char *path_of(const struct part *part, const char *file)
{
    const char *path = arena_printf(part->arena, "%s/%s%s", part->path, file, part->suffix);
    return path_exists(path) ? path : path_join(part->arena, part->path, file);
}

static const char *read_text(const struct part *part, const char *file, struct error *error)
{
    size_t size;
    return file_read(part->arena, path_of(part, file), MOST_FILE_BYTES, &size, error);
}

static void release_json(void *json)
{
    json_decref(json);
}

static const json_t *read_json(const struct part *part, const char *file, struct error *error)
{
    char *text = (char *)read_text(part, file, error);
    if (!text)
        return NULL;
    for (char *c = text; *c; c++) /* paths and arguments in sample.json need not be UTF-8 */
        *c = *c & 0x80 && !strcmp(file, "sample.json") ? '?' : *c;
    json_error_t problem;
    json_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL, &problem);
    if (json)
        arena_defer(part->arena, release_json, json);
    else
        error_set(error, "%s/%s is not JSON: %s", part->name, file, problem.text);
    return json;
}

static const char *string_of(const json_t *object, const char *key, const char *fallback)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : fallback;
}

/* -1 unless it is a whole number from 0 to `most`, bare or in a string. */
static int64_t number_of(const json_t *object, const char *key, int64_t most)
{
    const json_t *value = json_object_get(object, key);
    const char *digits = json_string_value(value);
    int64_t number = -1;
    if (json_is_real(value) && json_real_value(value) >= 0 && json_real_value(value) <= (double)most)
        number = (int64_t)json_real_value(value);
    else if (digits && !number_parse_int(digits, strlen(digits), &number))
        number = -1;
    return number >= 0 && number <= most ? number : -1;
}

/* From a line "key: 123" of a start log. */
static bool log_value(const char *log, const char *key, uint64_t *value)
{
    size_t size = strlen(key);
    for (const char *line = log; line; line = strchr(line, '\n'), line = line ? line + 1 : NULL) {
        if (strncmp(line, key, size) != 0 || line[size] != ':')
            continue;
        char *end;
        *value = strtoull(line + size + 1, &end, 10);
        return end > line + size + 1;
    }
    return false;
}

static bool read_session(const struct part *part, struct raw_setup *setup, struct error *error)
{
    const json_t *start = read_json(part, "start_info", error);
    if (!start)
        return false;
    int64_t start_us = number_of(start, "collectionTimeBegin", LATEST_NS / 1000 - UNFINISHED_NS);
    int64_t monotonic_ns = number_of(start, "clockMonotonicRaw", LATEST_NS);
    if (start_us < 0 || monotonic_ns < 0)
        return error_set(error, "%s/start_info does not say when the capture began", part->name);
    struct error ignored;
    int64_t end_us = number_of(read_json(part, "end_info", &ignored), "collectionTimeEnd", LATEST_NS / 1000);
    setup->start_ns = start_us * 1000;
    setup->is_finished = end_us >= 0;
    setup->end_ns = setup->is_finished ? end_us * 1000 : setup->start_ns + UNFINISHED_NS;
    setup->monotonic_offset_ns = setup->start_ns - monotonic_ns;
    return true;
}

/* A device's counter is tied to the host's monotonic clock by the two start logs in its own folder. */
static bool read_clock(const struct part *part, const json_t *info, struct raw_setup *setup, struct error *error)
{
    const json_t *cpus = json_object_get(info, "CPU");
    const char *host_mhz = string_of(json_array_get(cpus, json_array_size(cpus) - 1), "Frequency", "");
    const char *log = read_session(part, setup, error) ? read_text(part, "host_start.log", error) : NULL;
    if (!log)
        return false;
    struct raw_clock *clock = &setup->clock;
    uint64_t monotonic_ns, skew = 0;
    if (!raw_clock_set_mhz(clock, *host_mhz ? host_mhz : "1000"))
        return error_set(error, "%s/info.json gives the host's clock as '%s' MHz", part->name, host_mhz);
    if (!log_value(log, "clock_monotonic_raw", &monotonic_ns) || monotonic_ns > LATEST_NS ||
        !log_value(log, "cntvct", &clock->reference_count))
        return error_set(error, "%s/host_start.log lacks clock_monotonic_raw or cntvct", part->name);
    log_value(log, "cntvct_diff", &skew);
    struct raw_clock from_log = {0, (int64_t)monotonic_ns + setup->monotonic_offset_ns, clock->ns, clock->counts};
    clock->reference_ns = raw_clock_ns(&from_log, skew);
    /* At 1,000 MHz, the records hold the monotonic clock itself. */
    setup->host_clock = clock->ns == clock->counts ? (struct raw_clock){0, setup->monotonic_offset_ns, 1, 1} : *clock;
    setup->skew_ns = clock->ns == clock->counts ? 0 : clock->reference_ns - raw_clock_ns(&from_log, 0);
    if (!*part->suffix) {
        *clock = setup->host_clock;
        return true;
    }
    const char *mhz = string_of(json_array_get(json_object_get(info, "DeviceInfo"), 0), "hwts_frequency", "");
    if (!raw_clock_set_mhz(clock, mhz))
        return error_set(error, "%s/info.json gives the device's clock as '%s' MHz", part->name, mhz);
    if (!(log = read_text(part, "dev_start.log", error)))
        return false;
    log_value(log, "clock_monotonic_raw", &setup->monotonic_ns);
    return log_value(log, "cntvct", &clock->reference_count) ||
           error_set(error, "%s/dev_start.log lacks cntvct", part->name);
}

static void read_cores(const json_t *device, const json_t *sample, struct raw_setup *setup)
{
    static const char *const KEYS[CORE_KINDS][3] = {{"ai_core_metrics", "ai_core_profiling_events", "ai_core_num"},
                                                    {"aiv_metrics", "aiv_profiling_events", "aiv_num"}};
    setup->core_mhz = (uint32_t)MAX_OF(number_of(device, "aic_frequency", INT32_MAX), 0);
    for (enum core kind = 0; kind < CORE_KINDS; kind++) {
        struct core_setup *core = &setup->cores[kind];
        core->metrics = string_of(sample, KEYS[kind][0], "");
        core->count = (uint32_t)MAX_OF(number_of(device, KEYS[kind][2], INT32_MAX), 0);
        char *events = (char *)string_of(sample, KEYS[kind][1], "");
        for (size_t i = 0; i < PMU_COUNTERS && *events; i++, events += *events == ',')
            core->events[i] = (uint32_t)strtoul(events, &events, 16);
    }
}

static bool is_from_cann_9_1(const char *version)
{
    char *end;
    long major = strtol(version, &end, 10);
    return *end == '.' && (major > 9 || (major == 9 && strtol(end + 1, NULL, 10) >= 1));
}

bool setup_read(struct arena *arena, const char *folder, const char *name, struct raw_setup *setup, struct error *error)
{
    const char *number = strchr(name, '_');
    struct part part = {arena, path_join(arena, folder, name), name,
                        number ? arena_printf(arena, ".%s", number + 1) : ""};
    const json_t *info = read_json(&part, "info.json", error);
    const json_t *sample = info ? read_json(&part, "sample.json", error) : NULL;
    if (!sample)
        return false;
    const char *level = string_of(sample, "profLevel", string_of(sample, "prof_level", ""));
    *setup = (struct raw_setup){
        .name = name,
        .platform = number_of(info, "platform_version", INT32_MAX),
        .pid = MAX_OF(number_of(info, "pid", INT32_MAX), 0),
        .host_uid = string_of(info, "hostUid", "0"),
        .host_name = string_of(info, "hostname", ""),
        .process_name = string_of(info, "pid_name", ""),
        .is_level_0 = !strcmp(level, "l0") || !strcmp(level, "level0"),
        .has_range_tag = is_from_cann_9_1(string_of(info, "cannVersion", string_of(sample, "cannVersion", ""))),
        .is_version_2 = !strcmp(string_of(info, "version", ""), "2.0"),
        .has_sampled_counters = !strcmp(string_of(sample, "ai_core_profiling_mode", ""), "sample-based"),
        .cache_direction = string_of(sample, "llc_profiling", ""),
    };
    read_cores(json_array_get(json_object_get(info, "DeviceInfo"), 0), sample, setup);
    return read_clock(&part, info, setup, error) && slices_list(arena, path_join(arena, part.path, "data"),
                                                                path_join(arena, name, "data"), &setup->slices, error);
}
