/* report.md, and the charts that it shows. */
#pragma once

#include "base/markdown.h"
#include "recipes/result.h"
#include "report/markdown/svg.h"
#include "report/source.h"

#define MARKDOWN_FILE "report.md"
#define CHARTS_FOLDER "report_charts"

struct document {
    struct arena *arena;
    struct stored *stored;
    enum language language;
    struct buffer page;
    struct result_file *files; /* the charts, and last the report itself */
    size_t file_count;
};

struct document document_write(const struct report_source *source);

/* For its sections. `name` is the chart's file, without .svg, and the caption also its alternative text. */
void document_chart(struct document *document, const char *name, const char *caption, const char *svg);
void document_add_cluster(struct document *document);
void document_add_shares(struct document *document);
void document_add_scores(struct document *document);
void document_add_cores(struct document *document);

/* A phrase in the document's language, and one with {0} and so on filled from strings. */
#define SAID(phrase) ((phrase).in[document->language])
#define SAID_WITH(phrase, ...) document_fill(document, phrase, MARKDOWN_CELLS(__VA_ARGS__))
const char *document_fill(const struct document *document, struct phrase pattern, const char *const *values,
                          size_t count);
/* A cell of a numeric column. NaN for null. */
double document_number(const struct table *table, const char *column, size_t row);
/* The same, as text in a unit. */
const char *document_quantity(const struct document *document, const struct table *table, const char *column,
                              size_t row, enum unit unit);
