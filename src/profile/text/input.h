/* A window that slides over a text file of any size, and shows it as UTF-8 whatever it was saved as: with a BOM, as
 * UTF-16, or as GBK or Windows-1252, which are told from the first bytes that are not ASCII. */
#pragma once

#include <iconv.h>
#include <sys/stat.h>

#include "profile/reading.h"

enum { INPUT_PADDING = 32, INPUT_MOST_HELD_BYTES = 16 << 20 };

struct input {
    char *at, *end; /* the bytes not yet used, which may be written to; INPUT_PADDING zeros follow them */
    const char *name;
    const struct error *failure; /* once set, there is no more input */
    size_t chunk_bytes;          /* how much one read asks for; tests make it small */
    struct reading *reading;

    int fd;
    struct stat opened;
    uint64_t file_offset, shown_bytes;
    char *window;
    size_t capacity;
    bool is_encoding_known;
    iconv_t converter; /* NULL for UTF-8 */
};

/* The file stays open until its end, input_close, or the end of the reading's arena. */
struct input *input_open(struct reading *reading, const char *path, struct error *error);
/* The same for UTF-8 that is in memory, which is copied. */
struct input *input_of_text(struct reading *reading, const char *name, const char *chars, size_t size);
void input_close(struct input *input);
/* Adds at least a byte. The bytes from `at` on are kept, but move. False at the end of the file, or on failure. */
bool input_more(struct input *input);
/* How many bytes precede `at`. */
uint64_t input_position(const struct input *input);
/* Records the first failure, with the file's name before it. Returns false. */
bool input_fail(struct input *input, const char *format, ...) PRINTF_LIKE(2);
