/* What a mode hands to the writers and to the terminal. */
#pragma once

#include "base/spool.h"
#include "base/table.h"

enum chart_kind { CHART_NONE, CHART_BAR, CHART_LINE };

/* A bar chart has the greatest `y`s by `x`. A line chart has a line of `y` over `x` for each `series`. */
struct chart {
    enum chart_kind kind;
    const char *x, *y, *series;
};

/* In CSV, a column whose name ends in Ns is converted, and SumNs becomes Sum(Us) or Sum(Ms). */
enum csv_unit { CSV_MICROSECONDS, CSV_MILLISECONDS, CSV_AS_IS };

/* An xlsx file for each rank, in the mode's folder. As with the peer, only --export_type text writes them. */
struct workbook_spec {
    const char *name;    /* "module_statistic" gives module_statistic_3.xlsx; NULL for none */
    const char *rank;    /* the column that says whose a row is; a rank's rows must be together, in one batch */
    const char *columns; /* as for table_select; NULL for all but the rank */
    const char *merged;  /* "Module, Parent": columns whose runs of equal text become one cell */
    const char *null;    /* the text of a null cell; NULL leaves it empty */
};

struct result_spec {
    const char *table; /* in cluster_analysis.db; NULL for none */
    const char *csv;   /* in the mode's folder; NULL for none */
    const char *about; /* one sentence, for the notebook */
    struct chart chart;
    enum csv_unit unit;
    const char *csv_columns; /* "New Name=old, ...", as for table_select; NULL for all, as they are */
    const char *then_sql;    /* run once the table is written */
    const char *view;        /* the name of a view that it makes */
    bool has_own_database;   /* where CSV alone is asked for, the table goes to a database in the mode's folder */
    const char *csv_null;    /* such as "N/A"; NULL leaves a null cell empty */
    struct workbook_spec workbook;
};

/* A table that is read in batches, all with the same columns, so that it need never be whole in memory. */
struct result {
    const struct result_spec *spec;
    size_t batch_count; /* at least 1 */
    const struct table *(*batch)(const struct result *result, size_t index, struct arena *arena);
    const void *context;
};

/* Any other file. Its path is relative to cluster_analysis_output. */
struct result_file {
    const char *path;
    const char *bytes;
    size_t size;
    spool_filler *fill; /* in place of the bytes, with `context` */
    const void *context;
    const struct result *csv; /* or this, as CSV */
};

/* A part of the short answer: a sentence, and perhaps a small table under it. */
struct remark {
    const char *text;
    const struct table *table;
};

struct results {
    struct result *tables;
    size_t table_count;
    struct result_file *files;
    size_t file_count;
    struct remark *remarks;
    size_t remark_count;
    const char **notes; /* warnings */
    size_t note_count;
    const struct verdict *verdict; /* of a mode that makes findings: see recipes/diagnosis/finding.h */
};

/* A result of one batch. */
struct result result_of_table(const struct result_spec *spec, const struct table *table);
/* All its batches as one table. */
struct table *result_whole(struct arena *arena, const struct result *result);
/* The result with this table name, or NULL. */
const struct result *results_find(const struct results *results, const char *table);

/* For remarks: "1.25 ms". */
const char *duration_format(struct arena *arena, double ns);
