#include "profile/raw/slices.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/number.h"
#include "profile/raw/bytes.h"

enum { CHUNK_BYTES = 256 << 10, RECORDS_TO_ALIGN = 4 };
/* Records are numbered with 32 bits, and no kind has fewer than 24 bytes a record. */
static const uint64_t MOST_FOLDER_BYTES = (uint64_t)32 << 30;

static bool parse_name(struct arena *arena, const char *name, struct slice *slice)
{
    const char *suffix = strstr(name, ".slice_"), *digits = suffix ? suffix + strlen(".slice_") : NULL;
    if (!suffix || !number_parse_int(digits, strlen(digits), &slice->number) || slice->number < 0)
        return false;
    slice->file = name;
    slice->is_aging = !strncmp(name, "aging.", strlen("aging."));
    char *kind = arena_strndup(arena, name, (size_t)(suffix - name)), *last = strrchr(kind, '.');
    if (last && (slice->is_aging || !strncmp(name, "unaging.", strlen("unaging."))))
        kind = strchr(kind, '.') + 1;
    else if (last && !last[1 + strspn(last + 1, "0123456789")])
        *last = 0; /* the device's number */
    slice->kind = kind;
    return true;
}

static int compare_slices(const void *first, const void *second)
{
    const struct slice *a = first, *b = second;
    int order = strcmp(a->kind, b->kind);
    order = order ? order : a->is_aging - b->is_aging;
    order = order ? order : (a->number > b->number) - (a->number < b->number);
    return order ? order : strcmp(a->file, b->file);
}

bool slices_list(struct arena *arena, const char *path, const char *shown, struct slices *slices, struct error *error)
{
    struct folder_entry *entries = NULL;
    size_t count = 0;
    if (path_exists(path) && !folder_list(arena, path, &entries, &count, error))
        return false;
    *slices = (struct slices){path, shown, ARENA_ZEROS(arena, struct slice, count), 0};
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        struct slice *slice = &slices->items[slices->count];
        struct stat status;
        if (!parse_name(arena, entries[i].name, slice))
            continue;
        if (stat(path_join(arena, path, slice->file), &status))
            return error_errno(error, errno, "cannot read %s/%s", shown, slice->file);
        if (!S_ISREG(status.st_mode))
            return error_set(error, "%s/%s is not a regular file", shown, slice->file);
        const char *mark = arena_printf(arena, "%s.done", slice->file);
        for (size_t next = i + 1; next < MIN_OF(i + 3, count); next++) /* .complete may come between */
            slice->is_done |= !strcmp(entries[next].name, mark);
        total_bytes += slice->size_bytes = (uint64_t)status.st_size;
        if (total_bytes > MOST_FOLDER_BYTES)
            return error_set(error, "%s holds over 32 GiB of records, which is more than can be read", shown);
        slices->count++;
    }
    qsort(slices->items, slices->count, sizeof *slices->items, compare_slices);
    return true;
}

uint64_t slices_size_bytes(const struct slices *slices)
{
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < slices->count; i++)
        size_bytes += slices->items[i].size_bytes;
    return size_bytes;
}

size_t slices_most_records(const struct slices *slices, const struct record_kind *kind)
{
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < slices->count; i++)
        size_bytes += strcmp(slices->items[i].kind, kind->name) ? 0 : slices->items[i].size_bytes;
    return size_bytes / kind->size;
}

struct reader {
    const struct slices *slices;
    const struct record_kind *kind;
    struct reading *reading;
    record_visitor *visit;
    void *context;
    uint8_t *chunk;
    size_t kept;  /* bytes at the start of `chunk`, of a record that is not whole yet */
    bool is_lost; /* what comes next may be the middle of a record */
    uint64_t missing, cut, bad, dropped_bytes;
};

bool slice_is_shorter_than_marked(struct arena *arena, const struct slices *slices, const struct slice *slice)
{
    struct arena_mark mark = arena_mark(arena);
    struct error ignored;
    size_t size;
    const char *path = arena_printf(arena, "%s/%s.done", slices->path, slice->file);
    const char *text = slice->is_done ? file_read(arena, path, 4096, &size, &ignored) : NULL;
    const char *field = text ? strstr(text, "filesize:") : NULL;
    bool is_shorter = field && strtoull(field + strlen("filesize:"), NULL, 10) > slice->size_bytes;
    arena_rewind(arena, mark);
    return is_shorter;
}

static bool has_magic(const struct record_kind *kind, const uint8_t *record)
{
    return !kind->magic || u16_at(record, kind->magic_at) == kind->magic;
}

static bool starts_records(const struct record_kind *kind, const uint8_t *bytes, size_t size, size_t at)
{
    size_t count = 0;
    for (; count < RECORDS_TO_ALIGN && at + kind->size <= size; count++, at += kind->size)
        if (!has_magic(kind, bytes + at))
            return false;
    return count > 0;
}

/* Where the first record of a slice starts, given its first `size` bytes and `expected`, which is right unless data
 * was lost. Without a magic number, the slice is taken to end with a record. */
static size_t first_record_at(const struct reader *reader, const struct slice *slice, const uint8_t *bytes, size_t size,
                              size_t expected)
{
    const struct record_kind *kind = reader->kind;
    if (!kind->magic)
        return reader->is_lost ? slice->size_bytes % kind->size : expected;
    bool is_too_short_to_tell = !reader->is_lost && expected + kind->size > size;
    if (is_too_short_to_tell || starts_records(kind, bytes, size, expected))
        return expected;
    for (size_t at = 0; at < kind->size; at++)
        if (starts_records(kind, bytes, size, at))
            return at;
    return expected;
}

static void drop_kept(struct reader *reader)
{
    reader->dropped_bytes += reader->kept;
    reader->kept = 0;
}

static void take_chunk(struct reader *reader, const struct slice *slice, size_t size, bool is_first)
{
    const struct record_kind *kind = reader->kind;
    size_t at = 0, end = reader->kept + size;
    if (is_first) {
        size_t expected = reader->kept ? kind->size - reader->kept : 0;
        size_t found = first_record_at(reader, slice, reader->chunk + reader->kept, size, expected);
        at = found == expected ? 0 : MIN_OF(reader->kept + found, end);
        reader->dropped_bytes += at;
    }
    for (; at + kind->size <= end; at += kind->size) {
        if (has_magic(kind, reader->chunk + at))
            reader->visit(reader->context, reader->chunk + at, slice->is_aging);
        else
            reader->bad++;
    }
    reader->kept = end - at;
    memmove(reader->chunk, reader->chunk + at, reader->kept);
}

static bool read_slice(struct reader *reader, const struct slice *slice, struct error *error)
{
    struct reading *reading = reader->reading;
    const char *path = path_join(reading->arena, reader->slices->path, slice->file);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int64_t size = fd < 0 ? -1 : 1;
    uint64_t offset = 0;
    for (; size > 0 && offset < slice->size_bytes && reading_goes_on(reading, error); offset += (uint64_t)size) {
        size = fd_read_at(fd, reader->chunk + reader->kept, MIN_OF(slice->size_bytes - offset, CHUNK_BYTES), offset);
        reading->counts.read_calls++;
        if (size > 0)
            take_chunk(reader, slice, (size_t)size, offset == 0);
    }
    int number = errno;
    if (fd >= 0)
        close(fd);
    if (size < 0)
        return error_errno(error, number, "cannot read %s/%s", reader->slices->shown, slice->file);
    if (!size)
        return error_set(error, "%s/%s shrank while it was read", reader->slices->shown, slice->file);
    reading->counts.read_bytes += offset;
    reader->is_lost = offset < slice->size_bytes || slice_is_shorter_than_marked(reading->arena, reader->slices, slice);
    reader->cut += reader->is_lost;
    return reading_goes_on(reading, error);
}

void slices_note(const struct slices *slices, const char *kind, struct reading *reading, uint64_t count,
                 const char *what)
{
    if (count)
        reading_note(reading, "%s: %s: %s: %llu", slices->shown, kind, what, (unsigned long long)count);
}

bool slices_read(const struct slices *slices, const struct record_kind *kind, struct reading *reading,
                 record_visitor *visit, void *context, struct error *error)
{
    struct reader reader = {slices, kind, reading, visit, context, heap_resize(NULL, CHUNK_BYTES + kind->size, 1)};
    const struct slice *last = NULL;
    bool ok = true;
    for (const struct slice *slice = slices->items; ok && slice < slices->items + slices->count; slice++) {
        if (strcmp(slice->kind, kind->name) != 0)
            continue;
        bool continues = last && last->is_aging == slice->is_aging;
        int64_t gap = continues ? slice->number - last->number - 1 : slice->number;
        reader.missing += (uint64_t)MAX_OF(gap, 0);
        reader.is_lost = gap || (continues && reader.is_lost);
        if (reader.is_lost || !continues)
            drop_kept(&reader);
        ok = read_slice(&reader, slice, error);
        last = slice;
    }
    drop_kept(&reader);
    free(reader.chunk);
    slices_note(slices, kind->name, reading, reader.missing, "slices that are missing");
    slices_note(slices, kind->name, reading, reader.cut, "slices that were cut short");
    slices_note(slices, kind->name, reading, reader.dropped_bytes, "bytes of incomplete records left out");
    slices_note(slices, kind->name, reading, reader.bad, "records left out for a bad magic number");
    return ok;
}

char *slices_text(struct arena *arena, const struct slices *slices, const char *kind, size_t *size, struct error *error)
{
    struct buffer text = {.arena = arena};
    for (const struct slice *slice = slices->items; slice < slices->items + slices->count; slice++) {
        if (strcmp(slice->kind, kind) != 0)
            continue;
        const char *part = file_read(arena, path_join(arena, slices->path, slice->file), 1 << 30, size, error);
        if (!part)
            return NULL;
        buffer_append(&text, part, *size);
    }
    *size = text.size;
    return buffer_string(&text);
}
