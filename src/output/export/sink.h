/* A large text file, written in sections through a buffer. Hundreds of megabytes pass through these few functions. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "base/pipeline.h"
#include "profile/raw/decode.h"

/* The files of one capture. */
struct export_job {
    struct flow flow;
    const struct raw_capture *capture;
    size_t queue_depth;
};

enum { SINK_SLACK = 4096, QUOTED_NAMES = 2048, LONG_NUMBERS = 64 };

typedef void text_quoter(struct buffer *buffer, const char *chars, size_t size);

/* Of a file, or of one batch of its rows, which stays in memory until its turn. */
struct sink {
    struct export_job *job;
    struct arena *arena;      /* lasts until the file is complete */
    struct text_file *file;   /* NULL for a batch */
    bool continues;           /* something comes before the buffer */
    bool has_stopped;         /* a write failed, or a signal came */
    char *start, *at, *limit; /* there is room for SINK_SLACK bytes past `limit` */
    struct keymap named;      /* a timeline's lanes that have their names */

    text_quoter *quote;
    struct buffer quoted; /* the names that were written lately */
    struct quoted_name {
        name_id name;
        uint32_t at, size;
    } recent[QUOTED_NAMES];
    struct long_number { /* process ids, and the seconds of times, recur from row to row */
        int64_t value;
        size_t size; /* 0 until it is used */
        char digits[NUMBER_SIZE];
    } numbers[LONG_NUMBERS];
};

struct section {
    unsigned parts; /* of the capture, which it reads */
    void (*write)(struct sink *sink);
};

/* Adds a stage for each of the sections, which end with one that has no function. `turn` is the bit that keeps them in
 * order. Returns the stage that syncs and closes the file, for the caller to add. If nothing is written, there is no
 * file. */
struct stage sink_add_stages(struct export_job *job, const char *path, text_quoter *quote,
                             const struct section *sections, uint64_t turn);

/* Writes rows `first` to `end`, and changes nothing but `batch`. */
typedef void row_formatter(struct sink *batch, const void *context, size_t first, size_t end);
/* Appends `count` rows, which idle threads help to format. Something must have been written before them. */
void sink_rows(struct sink *sink, size_t count, row_formatter *format, const void *context);

/* Empties or enlarges the buffer, so that `size` bytes fit before its limit. */
void sink_make_room(struct sink *sink, size_t size);

/* To be called between rows, which may each have SINK_SLACK bytes besides their names. False once it is pointless to
 * go on. */
static inline bool sink_ready(struct sink *sink)
{
    if (sink->at > sink->limit)
        sink_make_room(sink, 0);
    return !sink->has_stopped;
}

static inline bool sink_is_empty(const struct sink *sink)
{
    return !sink->continues && sink->at == sink->start;
}

#define PUT(sink, literal) \
    ((sink)->at = (char *)memcpy((sink)->at, "" literal, sizeof(literal) - 1) + sizeof(literal) - 1)

static inline void put_bytes(struct sink *sink, const char *bytes, size_t size)
{
    if (sink->limit - sink->at < (ptrdiff_t)size)
        sink_make_room(sink, size);
    sink->at = (char *)memcpy(sink->at, bytes, size) + size;
}

static inline void put_plain(struct sink *sink, const char *string)
{
    put_bytes(sink, string, strlen(string));
}

/* Quoted, as the format needs. */
void put_name(struct sink *sink, name_id name);
void put_quoted(struct sink *sink, const char *string);
void put_int(struct sink *sink, int64_t value);
/* 1500 is "1.500". */
void put_thousandths(struct sink *sink, int64_t value);
/* Rounded to three places, with at least `least_places` of them: 1.5 is "1.5" for 0 or 1, and 2 is "2" or "2.0". */
void put_rounded(struct sink *sink, double value, int least_places);
