/* The input is each of a rank's communication files in turn, as a framework and as msprof would have written it. Each
 * operator's entry, which the cluster's JSON repeats, must be sound JSON whatever the input was. */
#include <jansson.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profile/text/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_tables(const struct location *location, const char *path)
{
    static const char *const OTHERS[] = {"CommAnalyzerMatrix", "StepTraceTime", "META_DATA"};
    struct reading reading = {arena_create(), 1};
    struct text_files files = {0};
    for (size_t kind = 0; kind < TEXT_KIND_COUNT; kind++)
        ARENA_PUSH(reading.arena, files.of[kind].paths, files.of[kind].count, path);
    struct error error;
    struct source *source = text_source_of_files(&reading, location, &files);
    const struct field entry = {"_json", COLUMN_BLOB, "json"};
    const struct table *times = source->read(source, "CommAnalyzerTime", &entry, 1, &error);
    for (size_t row = 0; times && row < times->row_count; row++) {
        const struct text *text = times->columns[0].texts[row];
        json_t *json = json_loadb(text->chars, text->size, JSON_DECODE_INT_AS_REAL, NULL);
        if (!json)
            abort();
        json_decref(json);
    }
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        source->read(source, OTHERS[i], &(struct field){"step", COLUMN_TEXT, "step"}, 1, &error);
    arena_destroy(reading.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    int fd = memfd_create("text", 0);
    if (fd < 0 || !fd_write(fd, data, size))
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    read_tables(&(struct location){.layout = LAYOUT_PYTORCH}, path);
    read_tables(&(struct location){.layout = LAYOUT_MSPROF}, path);
    close(fd);
    return 0;
}
