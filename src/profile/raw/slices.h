/* A `data` folder: for each kind of record, series of numbered slices, which a record may straddle. */
#pragma once

#include "profile/reading.h"

struct record_kind {
    const char *name; /* "compact.task_track" for [un]aging.compact.task_track.slice_N; "hwts.data" for hwts.data.0.… */
    uint16_t size;    /* of a record */
    uint16_t magic;   /* 0 if the records carry none */
    uint8_t magic_at;
};

struct slice {
    const char *kind, *file;
    bool is_aging; /* of single operators, whose oldest slices may be deleted; the rest are of loaded graphs */
    bool is_done;  /* it has a .done mark, which gives its size */
    int64_t number;
    uint64_t size_bytes;
};

struct slices {
    const char *path, *shown; /* the second is for messages: "host/data" */
    struct slice *items;      /* by kind, unaging first, and by number */
    size_t count;
};

/* An absent folder has no slices. */
bool slices_list(struct arena *arena, const char *path, const char *shown, struct slices *slices, struct error *error);
uint64_t slices_size_bytes(const struct slices *slices);
/* No read gives more records than this. */
size_t slices_most_records(const struct slices *slices, const struct record_kind *kind);

typedef void record_visitor(void *context, const uint8_t *record, bool is_aging);
/* Visits each whole record with a good magic number. What is missing, cut off or bad goes into the notes. */
bool slices_read(const struct slices *slices, const struct record_kind *kind, struct reading *reading,
                 record_visitor *visit, void *context, struct error *error);
/* For kinds whose records have no fixed size. */
bool slice_is_shorter_than_marked(struct arena *arena, const struct slices *slices, const struct slice *slice);
/* The note is left out if `count` is 0. */
void slices_note(const struct slices *slices, const char *kind, struct reading *reading, uint64_t count,
                 const char *what);
/* The slices of a kind that is text, end to end. NULL on failure. */
char *slices_text(struct arena *arena, const struct slices *slices, const char *kind, size_t *size,
                  struct error *error);
