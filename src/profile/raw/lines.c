#include "profile/raw/lines.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/number.h"
#include "profile/raw/clock.h"

enum { MOST_SLICE_BYTES = 1 << 30 };

static const char *next_word(const char **at, const char *end)
{
    while (*at < end && isspace((unsigned char)**at))
        ++*at;
    const char *word = *at;
    while (*at < end && !isspace((unsigned char)**at))
        ++*at;
    return word < *at ? word : NULL;
}

/* The nanoseconds are written with nine digits, so the colon carries nothing. */
static bool parse_time(const char *word, const char *end, int64_t *time_ns)
{
    size_t digit_count = 0;
    for (*time_ns = 0; word < end; word++) {
        if (*word == ':')
            continue;
        if (!isdigit((unsigned char)*word) || *time_ns >= LATEST_NS / 10)
            return false;
        *time_ns = *time_ns * 10 + (*word - '0');
        digit_count++;
    }
    return digit_count > 0;
}

bool line_parse(const char *chars, size_t size, struct sample_line *line)
{
    const char *at = chars, *end = chars + size, *word = next_word(&at, end);
    if (!word || !parse_time(word, at, &line->time_ns))
        return false;
    for (line->count = 0; (word = next_word(&at, end)); line->count++) {
        double *number = &line->numbers[line->count];
        if (line->count == MOST_LINE_NUMBERS || !number_parse_real(word, (size_t)(at - word), number) ||
            !(*number >= 0 && *number <= 0x1p64))
            return false;
    }
    return line->count > 0;
}

struct line_reader {
    line_visitor *visit;
    void *context;
    struct buffer kept; /* the start of a line that goes on in the next slice */
    size_t bad_count;
};

static void take_line(struct line_reader *reader, bool may_be_header)
{
    const char *at = buffer_string(&reader->kept), *end = at + reader->kept.size, *word = next_word(&at, end);
    struct sample_line line;
    if (word && !(line_parse(word, (size_t)(end - word), &line) && reader->visit(reader->context, &line)))
        reader->bad_count += !may_be_header || isdigit((unsigned char)*word);
    reader->kept.size = 0;
}

/* After a loss, the first line may have lost its start, and would still read as numbers. */
static void take_slice(struct line_reader *reader, const char *text, size_t size, bool follows_loss)
{
    const char *at = text, *end = text + size;
    reader->bad_count += follows_loss && reader->kept.size;
    reader->kept.size = follows_loss ? 0 : reader->kept.size;
    for (const char *line_end; (line_end = memchr(at, '\n', (size_t)(end - at))); at = line_end + 1) {
        if (follows_loss && at == text)
            continue;
        buffer_append(&reader->kept, at, (size_t)(line_end - at));
        take_line(reader, at == text);
    }
    if (!follows_loss || at > text)
        buffer_append(&reader->kept, at, (size_t)(end - at));
}

bool lines_read(const struct slices *slices, const char *kind, struct reading *reading, line_visitor *visit,
                void *context, struct error *error)
{
    struct arena *scratch = arena_create(), *texts = arena_child(scratch);
    struct line_reader reader = {visit, context, {.arena = scratch}};
    uint64_t missing_count = 0, cut_count = 0;
    int64_t last = -1;
    bool ok = true, is_lost = false, is_whole = false;
    for (const struct slice *slice = slices->items; ok && slice < slices->items + slices->count; slice++) {
        if (strcmp(slice->kind, kind) != 0)
            continue;
        size_t size;
        const char *text =
            file_read(texts, path_join(texts, slices->path, slice->file), MOST_SLICE_BYTES, &size, error);
        if (!(ok = text != NULL))
            break;
        reading->counts.read_bytes += size;
        missing_count += slice->number > last ? (uint64_t)(slice->number - 1 - last) : 0;
        is_lost |= slice->number - 1 != last;
        take_slice(&reader, text, size, is_lost);
        bool is_cut = slice_is_shorter_than_marked(texts, slices, slice);
        cut_count += is_cut;
        is_lost = is_cut || (is_lost && !memchr(text, '\n', size));
        is_whole = slice->is_done && !is_lost;
        last = slice->number;
        arena_reset(texts);
    }
    if (is_whole)
        take_line(&reader, false);
    reader.bad_count += reader.kept.size > 0;
    slices_note(slices, kind, reading, missing_count, "slices that are missing");
    slices_note(slices, kind, reading, cut_count, "slices that were cut short");
    slices_note(slices, kind, reading, reader.bad_count, "lines left out for being cut off or malformed");
    arena_destroy(scratch);
    return ok;
}
