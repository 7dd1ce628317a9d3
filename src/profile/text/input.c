#include "profile/text/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/file.h"
#include "base/interrupt.h"

enum { CHUNK_BYTES = 128 << 10, SAMPLE_BYTES = 4096, MOST_GROWTH = 3 };

void input_close(struct input *input)
{
    static char nothing[INPUT_PADDING];
    if (input->fd >= 0)
        close(input->fd);
    if (input->converter)
        iconv_close(input->converter);
    free(input->window);
    input->fd = -1;
    input->converter = NULL;
    input->window = NULL;
    input->at = input->end = nothing;
}

static void release(void *input)
{
    input_close(input);
}

bool input_fail(struct input *input, const char *format, ...)
{
    if (input->failure)
        return false;
    struct arena *arena = input->reading->arena;
    struct error *error = ARENA_NEW(arena, struct error);
    va_list arguments;
    va_start(arguments, format);
    error_set(error, "%s: %s", input->name, arena_vprintf(arena, format, arguments));
    va_end(arguments);
    input->failure = error;
    return false;
}

static iconv_t open_converter(const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    return (intptr_t)converter == -1 ? NULL : converter;
}

static bool convert_from(struct input *input, const char *encoding)
{
    input->is_encoding_known = true;
    input->converter = open_converter(encoding);
    return input->converter || input_fail(input, "it is in %s, which this system cannot convert", encoding);
}

static void read_mark(struct input *input)
{
    unsigned char head[4] = {1, 1, 1, 1};
    if (fd_read_at(input->fd, head, sizeof head, 0) < 0)
        return;
    if (!memcmp(head, "\xef\xbb\xbf", 3)) {
        input->file_offset = 3;
        input->is_encoding_known = true;
    } else if (!memcmp(head, "\xff\xfe", 2) || !memcmp(head, "\xfe\xff", 2)) {
        input->file_offset = 2;
        convert_from(input, head[0] == 0xff ? "UTF-16LE" : "UTF-16BE");
    } else if (!head[0] == !head[2] && !head[1] == !head[3] && !head[0] != !head[1]) {
        convert_from(input, head[0] ? "UTF-16LE" : "UTF-16BE");
    }
}

struct input *input_open(struct reading *reading, const char *path, struct error *error)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode)) {
        if (fd < 0)
            error_errno(error, errno, "cannot open %s", path_name(path));
        else
            error_set(error, "%s is not a regular file", path_name(path)), close(fd);
        return NULL;
    }
    struct input *input = ARENA_NEW(reading->arena, struct input);
    *input = (struct input){.name = arena_strdup(reading->arena, path_name(path)),
                            .chunk_bytes = MIN_OF((size_t)status.st_size + 8, (size_t)CHUNK_BYTES),
                            .reading = reading,
                            .fd = fd,
                            .opened = status};
    input->at = input->end = input->window = memset(heap_resize(NULL, INPUT_PADDING, 1), 0, INPUT_PADDING);
    arena_defer(reading->arena, release, input);
    read_mark(input);
    return input;
}

struct input *input_of_text(struct reading *reading, const char *name, const char *chars, size_t size)
{
    struct input *input = ARENA_NEW(reading->arena, struct input);
    char *copy = memcpy(arena_alloc(reading->arena, size + INPUT_PADDING, 1), chars, size);
    memset(copy + size, 0, INPUT_PADDING);
    *input = (struct input){copy, copy + size, name, .reading = reading, .fd = -1, .shown_bytes = size};
    return input;
}

VECTORISED static bool is_ascii(const char *bytes, size_t size)
{
    unsigned char all = 0;
    for (size_t i = 0; i < size; i++)
        all |= (unsigned char)bytes[i];
    return all < 0x80;
}

/* A character that the sample's end cuts in two does not count against it. */
static bool is_encoded_in(const char *encoding, char *sample, size_t size)
{
    char converted[MOST_GROWTH * SAMPLE_BYTES], *to = converted;
    size_t room = sizeof converted;
    iconv_t converter = open_converter(encoding);
    if (!converter)
        return false;
    bool fits = iconv(converter, &sample, &size, &to, &room) != (size_t)-1 || errno == EINVAL;
    iconv_close(converter);
    return fits;
}

static void guess_encoding(struct input *input, const char *chunk)
{
    size_t first = 0;
    while ((unsigned char)chunk[first] < 0x80)
        first++;
    char sample[SAMPLE_BYTES];
    int64_t size = fd_read_at(input->fd, sample, sizeof sample, input->file_offset + first);
    input->is_encoding_known = true;
    if (size <= 0 || is_encoded_in("UTF-8", sample, (size_t)size))
        return;
    bool is_chinese = is_encoded_in("GB18030", sample, (size_t)size);
    if (convert_from(input, is_chinese ? "GB18030" : "WINDOWS-1252"))
        reading_note(input->reading, "%s is not UTF-8, and was read as %s", input->name,
                     is_chinese ? "GBK" : "Windows-1252");
}

/* Converts the `size` bytes at the window's end in place. Returns how many were used: a split character waits. */
static size_t convert_chunk(struct input *input, size_t size)
{
    char *raw = memcpy(heap_resize(NULL, size, 1), input->end, size), *from = raw;
    size_t left = size, room = MOST_GROWTH * size;
    if (iconv(input->converter, &from, &left, &input->end, &room) == (size_t)-1 && errno == EILSEQ)
        input_fail(input, "byte %llu is not in the encoding of those before it; save the file as UTF-8",
                   (unsigned long long)(input->file_offset + size - left));
    free(raw);
    return size - left;
}

static void make_room(struct input *input, size_t held, size_t wanted)
{
    memmove(input->window, input->at, held);
    if (held + MOST_GROWTH * wanted > input->capacity) {
        input->capacity = held + MOST_GROWTH * wanted + wanted / 2;
        input->window = heap_resize(input->window, input->capacity + INPUT_PADDING, 1);
    }
    input->at = input->window;
    input->end = input->window + held;
}

/* A file that shrinks under us would otherwise just seem to end sooner. */
static void check_unchanged(struct input *input)
{
    struct stat now;
    if (!fstat(input->fd, &now) && !file_looks_same(&input->opened, &now))
        input_fail(input, "it changed while it was read (is it still being written?)");
}

bool input_more(struct input *input)
{
    struct error interruption;
    size_t held = (size_t)(input->end - input->at);
    if (input->failure || input->fd < 0)
        return false;
    if (!interrupt_check(&interruption)) {
        input->failure = arena_copy(input->reading->arena, &interruption, 1, sizeof interruption);
        return false;
    }
    if (held > INPUT_MOST_HELD_BYTES)
        return input_fail(input, "the value or row at byte %llu is over %d MiB long (is a quote not closed?)",
                          (unsigned long long)input_position(input), INPUT_MOST_HELD_BYTES >> 20);
    /* Growing with what is held keeps the rescanning of a long value linear. */
    size_t wanted = MAX_OF(input->chunk_bytes, held / 4 + 4);
    make_room(input, held, wanted);
    char *start = input->end;
    int64_t size = fd_read_at(input->fd, start, wanted, input->file_offset);
    if (size < 0)
        input_fail(input, "cannot read it: %s", strerror(errno));
    size_t used = size > 0 ? (size_t)size : 0;
    if (!input->is_encoding_known && !is_ascii(start, used))
        guess_encoding(input, start);
    if (input->converter && used)
        used = convert_chunk(input, used);
    else
        input->end += used;
    memset(input->end, 0, INPUT_PADDING);
    input->file_offset += used;
    input->shown_bytes += (uint64_t)(input->end - start);
    input->reading->counts.read_calls++;
    input->reading->counts.read_bytes += used;
    if (size < (int64_t)wanted) {
        check_unchanged(input);
        close(input->fd);
        input->fd = -1;
    }
    return input->end > start && !input->failure;
}

uint64_t input_position(const struct input *input)
{
    return input->shown_bytes - (uint64_t)(input->end - input->at);
}
