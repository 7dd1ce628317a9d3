/* What `diff` compares: sets of rows, each with fields that must be equal and numbers that must be close. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

struct diff_options {
    double tolerance_ns;
    double relative;     /* for numbers with a fraction */
    const char *ignored; /* ",NAME,NAME,": files, tables, columns and events that are not compared */
    size_t most_shown;   /* for each set */
};

struct diff_number {
    long double value; /* holds any timestamp exactly */
    double tolerance;
    bool is_whole; /* two such get no relative tolerance */
};

struct diff_row {
    uint64_t hash; /* of the exact fields, in any order */
    const char *shown;
    struct diff_number *numbers;
    size_t number_count;
    bool may_repeat; /* and counts once */
};

/* A table, a CSV file or a timeline. */
struct diff_set {
    const char *name;
    struct diff_row *rows;
    size_t count;
};

/* One side of a comparison. */
struct diff_side {
    struct arena *arena;
    const struct diff_options *options;
    struct diff_set *sets;
    size_t count;

    struct diff_set *set; /* that rows are added to */
    struct diff_row row;
    struct buffer shown, numbers;
};

bool diff_is_ignored(const struct diff_options *options, const char *name);
/* Starts a set, or goes on with the one of that name. */
void diff_begin_set(struct diff_side *side, const char *name);
void diff_add_exact(struct diff_side *side, const char *name, const char *value, size_t size);
/* Numbers must come in the same order on both sides, the one that best tells rows apart first. */
void diff_add_number(struct diff_side *side, const char *name, const char *shown, struct diff_number number);
void diff_end_row(struct diff_side *side, bool may_repeat);

/* As strtold, which is slow. */
long double diff_parse_number(const char *text);
/* Puts each set in order, as diff_compare needs. The two sides can do that at once. */
void diff_sort_side(struct diff_side *side);
/* Appends the first differences to `report`, and returns how many rows are on one side only. */
size_t diff_compare(struct diff_set *a, struct diff_set *b, const struct diff_options *options, struct buffer *report);

/* The readers. `name` is what to call the file's sets. */
bool diff_read_database(struct diff_side *side, const char *path, const char *name, struct error *error);
bool diff_read_csv(struct diff_side *side, const char *text, size_t size, struct error *error);
bool diff_read_json(struct diff_side *side, const char *text, size_t size, struct error *error);
