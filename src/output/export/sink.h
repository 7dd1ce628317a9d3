/* A large text file, written through a buffer. Hundreds of megabytes pass through these few functions. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "profile/raw/model.h"

/* The files of one export, of which the first to fail stops the others. */
struct export_job {
    const struct raw_capture *capture;
    _Atomic bool has_failed;
};

enum { SINK_SLACK = 4096 };

struct sink {
    struct export_job *job;
    struct arena *arena;
    const char *path;
    int fd;      /* the file is created at the first write */
    int failure; /* an errno */
    uint64_t written_bytes;
    char *start, *at, *limit;   /* there is room for SINK_SLACK bytes past `limit` */
    const struct text **quoted; /* for each name */
    void (*quote)(struct buffer *buffer, const char *chars, size_t size);
};

struct sink sink_create(struct arena *arena, struct export_job *job, const char *path,
                        void (*quote)(struct buffer *, const char *, size_t));
void sink_flush(struct sink *sink);
/* Syncs and closes the file. If nothing was written, there is none. */
bool sink_finish(struct sink *sink, struct error *error);

/* To be called between rows, which may each have SINK_SLACK bytes besides their names. False once it is pointless to
 * go on. */
static inline bool sink_ready(struct sink *sink)
{
    if (sink->at > sink->limit)
        sink_flush(sink);
    return !sink->job->has_failed;
}

#define PUT(sink, literal) \
    ((sink)->at = (char *)memcpy((sink)->at, "" literal, sizeof(literal) - 1) + sizeof(literal) - 1)

void put_bytes(struct sink *sink, const char *bytes, size_t size);
void put_plain(struct sink *sink, const char *string);
/* Quoted, as the format needs. */
void put_name(struct sink *sink, name_id name);
void put_quoted(struct sink *sink, const char *string);

static inline void put_int(struct sink *sink, int64_t value)
{
    sink->at += number_format_int(sink->at, value);
}

/* 1500 is "1.500". */
void put_thousandths(struct sink *sink, int64_t value);
/* Rounded to three places, with at least `least_places` of them: 1.5 is "1.5" for 0 or 1, and 2 is "2" or "2.0". */
void put_rounded(struct sink *sink, double value, int least_places);
