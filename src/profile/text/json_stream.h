/* Reading JSON of any size in constant memory, a value at a time.
 *
 *     if (json_enter(json, '{'))
 *         for (struct scalar key; json_key(json, &key);)
 *             if (scalar_is(key, "size"))
 *                 size = scalar_real(json_scalar(json));
 *     return json_stream_finish(json, error);
 *
 * A failure sticks: every loop then ends, and json_stream_finish reports it. A container that was entered must be
 * walked to its end. What is skipped is checked only for its strings and the depth of its brackets. */
#pragma once

#include "base/text.h"
#include "profile/text/input.h"

enum scalar_kind {
    SCALAR_NONE,   /* null, or a container, which was skipped */
    SCALAR_STRING, /* with its escapes resolved */
    SCALAR_WORD    /* a number, true, false, NaN or Infinity, as written */
};

/* The characters last until the next call on the stream, and do not end in a NUL. */
struct scalar {
    const char *chars;
    uint32_t size;
    enum scalar_kind kind;
};

struct json_stream {
    struct input *input;
    bool is_cut_short; /* the failure is only that the file ended too soon */
    bool is_first, is_after_key, is_unread;
};

struct json_stream *json_stream_open(struct reading *reading, const char *path, struct error *error);
/* The same for JSON in memory; `name` is for messages. */
struct json_stream *json_stream_of_text(struct reading *reading, const char *name, const char *chars, size_t size);
/* Closes the file. False, with a message that names it, if anything failed or more than white space is left. */
bool json_stream_finish(struct json_stream *json, struct error *error);

/* Steps into the next value if it starts with `bracket`, '{' or '['. If not, the value is still to be read. */
bool json_enter(struct json_stream *json, char bracket);
/* The next key of the object that was entered; false at its end. A member's value that is not read is skipped. */
bool json_key(struct json_stream *json, struct scalar *key);
/* Whether the array that was entered has another item, which must then be read. */
bool json_item(struct json_stream *json);
/* Reads the next value, or skips it if it is a container. */
struct scalar json_scalar(struct json_stream *json);
/* Reads the next value as it is written. Only where the whole input is in memory. */
struct scalar json_verbatim(struct json_stream *json);
/* The next character that is not white space, left unread; 0 at the end or after a failure. */
char json_peek(struct json_stream *json);
/* Fails, saying that `expected` should have come here. Returns false. */
bool json_unexpected(struct json_stream *json, const char *expected);

static inline bool scalar_is(struct scalar scalar, const char *string)
{
    return scalar.size == strlen(string) && !memcmp(scalar.chars, string, scalar.size);
}

/* Of a number or a string that holds one; otherwise null. */
int64_t scalar_int(struct scalar scalar);
double scalar_real(struct scalar scalar);
/* Microseconds as nanoseconds, exactly. */
int64_t scalar_ns(struct scalar scalar);
const struct text *scalar_text(struct text_pool *pool, struct scalar scalar);
