/* What a map may ask to have written to its rank, in a round that is marked `writes_files`.
 *
 * Nothing is written unless the map succeeds. The worker then makes all the changes to the database at once, and
 * each file appears whole or not at all. */
#pragma once

#include "recipes/mapper.h"
#include "recipes/result.h"

enum edit_kind {
    EDIT_TABLE,  /* the table takes the place of any of that name */
    EDIT_ROWS,   /* its rows are added to those there */
    EDIT_COLUMN, /* its one text column is added or replaced; it has a cell for each row, as map_read orders them */
    EDIT_CSV     /* it becomes a file beside the database, unless one of that name is there */
};

struct edit {
    enum edit_kind kind;
    const char *name; /* of the table or the file */
    const struct table *table;
    struct result csv; /* for EDIT_CSV, in place of the table */
};

struct edits {
    struct edit *items;
    size_t count;
    bool on_copy; /* the database is copied to the mode's folder, by its path below the job's root, and changed there */
};

/* Call it first. False, with the error set, for a text export, which has no database to change. A raw rank
 * is never written to: it gets a database in the place of the copy, and its files go beside that. */
bool map_begin_edits(struct mapper *mapper, bool on_copy);
void map_edit(struct mapper *mapper, struct edit edit);
