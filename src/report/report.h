/* The documents for people, made from a finished cluster_analysis.db: report.html, report.md and report.pdf. */
#pragma once

#include "profile/capture.h"
#include "recipes/diagnosis/phrase.h"
#include "recipes/job.h"

enum { REPORT_HTML = 1, REPORT_MARKDOWN = 2, REPORT_PDF = 4 };

struct report_request {
    const char *database;
    const char *folder;   /* where the documents go, all at once */
    unsigned formats;     /* REPORT_HTML and the like, as bits */
    const char *language; /* "en" or "zh". With NULL the page follows its reader's browser, and the rest our locale */
    const struct rank_set *timeline_ranks; /* NULL for the suspects and one healthy rank */
    const struct capture *capture;         /* the profiles that were just read; NULL if only the results are at hand */
    const char *scratch_folder;
    /* These may all be 0. */
    const struct job *job;  /* that read the capture */
    size_t timeline_events; /* for all of the page's timelines; more are thinned */
    size_t threads;
    uint64_t memory_bytes;
};

struct report_written {
    const char **files; /* the documents' names in the folder */
    const char **notes; /* for the user: what could not be made or embedded, and why */
    size_t file_count, note_count;
    bool lacks_format; /* one that was asked for cannot be made on this machine */
};

/* "html,md,pdf" as bits; 0, with a usage error, for an unknown word. */
unsigned report_formats_parse(struct arena *arena, const char *names, struct error *error);
bool report_write(struct arena *arena, const struct report_request *request, struct report_written *written,
                  struct error *error);
