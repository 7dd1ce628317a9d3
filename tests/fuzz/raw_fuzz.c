/* Any files in an *_ascend_pt folder are decoded or refused, and what is decoded can be read and exported.
 * The input is a list of files: a byte that picks the name, two for the size, and the content. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/machine.h"
#include "output/export/export.h"
#include "profile/raw/bytes.h"
#include "profile/raw/kinds.h"
#include "profile/raw/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first are written to both the host's folder and the device's. */
static const char *const SETUP_FILES[] = {"info.json", "sample.json",    "start_info",
                                          "end_info",  "host_start.log", "dev_start.log"};
static const char *const FRAMEWORK_FILES[] = {"FRAMEWORK/torch.op_range", "FRAMEWORK/torch.op_mark",
                                              "profiler_info.json", "profiler_metadata.json"};
/* msprof's intermediate databases, which are read where the host has no slices. */
static const char *const HOST_STORES[] = {"api_event",     "ge_hash",  "ge_info", "hccl",
                                          "mc2_comm_info", "msproftx", "runtime"};
static const char *const DEVICE_STORES[] = {"ascend_task", "freq",           "hbm",       "hccs",    "kfc_info",
                                            "llc",         "metric_summary", "nic",       "npu_mem", "npu_module_mem",
                                            "pcie",        "roce",           "step_trace"};

static void append(struct arena *arena, const char *path, const uint8_t *bytes, size_t size)
{
    struct error error;
    FILE *file = folder_create(path_parent(arena, path), &error) ? fopen(path, "ab") : NULL;
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        abort();
}

static void add_file(struct arena *arena, const char *folder, size_t pick, const uint8_t *bytes, size_t size)
{
    pick %= KIND_COUNT + COUNT_OF(SETUP_FILES) + COUNT_OF(FRAMEWORK_FILES) + COUNT_OF(HOST_STORES) +
            COUNT_OF(DEVICE_STORES);
    if (pick < COUNT_OF(SETUP_FILES)) {
        append(arena, arena_printf(arena, "%s/PROF_1/host/%s", folder, SETUP_FILES[pick]), bytes, size);
        append(arena, arena_printf(arena, "%s/PROF_1/device_0/%s", folder, SETUP_FILES[pick]), bytes, size);
    } else if ((pick -= COUNT_OF(SETUP_FILES)) < COUNT_OF(FRAMEWORK_FILES)) {
        append(arena, path_join(arena, folder, FRAMEWORK_FILES[pick]), bytes, size);
    } else if ((pick -= COUNT_OF(FRAMEWORK_FILES)) < COUNT_OF(HOST_STORES)) {
        append(arena, arena_printf(arena, "%s/PROF_1/host/sqlite/%s.db", folder, HOST_STORES[pick]), bytes, size);
    } else if ((pick -= COUNT_OF(HOST_STORES)) < COUNT_OF(DEVICE_STORES)) {
        append(arena, arena_printf(arena, "%s/PROF_1/device_0/sqlite/%s.db", folder, DEVICE_STORES[pick]), bytes, size);
    } else {
        pick -= COUNT_OF(DEVICE_STORES);
        const char *part = pick < KIND_STARS_LOG ? "host/data/aging." : "device_0/data/";
        append(arena, arena_printf(arena, "%s/PROF_1/%s%s.slice_0", folder, part, RECORD_KINDS[pick].name), bytes,
               size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    char *folder = mkdtemp(
        arena_printf(arena, "%s/raw-fuzz-XXXXXX", path_exists("/dev/shm") ? "/dev/shm" : machine_scratch_folder()));
    if (!folder)
        abort();
    for (size_t at = 0, part; at + 3 <= size; at += 3 + part) {
        part = MIN_OF(u16_at(data, at + 1), size - at - 3);
        add_file(arena, folder, data[at], data + at + 3, part);
    }
    struct reading reading = {arena, 1};
    struct error error;
    struct source *source =
        raw_source_open(&reading, &(struct location){.layout = LAYOUT_PYTORCH, .path = folder}, &error);
    struct export_request request = {WRITE_DATABASE | WRITE_TIMELINE | WRITE_SUMMARY, "20260101000000", 1, 1 << 30};
    struct export_folder exported = {path_join(arena, folder, "PROF_1"), path_join(arena, folder, "out"), {arena}};
    if (source)
        export_folders(&request, &exported, 1);
    bool has_failed = source && (!source->describe(source, &error) || exported.failure || !exported.file_count);
    /* Damaged slices are used as far as they go. A damaged database fails the rank. */
    if (has_failed && !path_exists(path_join(arena, folder, "PROF_1/host/sqlite")))
        abort();
    path_remove(folder, &error);
    arena_destroy(arena);
    return 0;
}
