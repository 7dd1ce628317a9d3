/* Reading the intermediate databases row by row, and the readers of each group of tables. */
#pragma once

#include "profile/raw/kfc_records.h"
#include "profile/raw/task_log.h"

struct store {
    struct raw_capture *capture;
    struct arena *scratch;
    struct error *error;
    bool has_failed; /* from then on, every table is empty */

    struct keymap connections; /* from msprof's ids of the calls to ours */
    struct memo launch_keys;   /* each with its device */
    uint32_t *launch_of_key;
};

/* `columns` is as for database_read; with NULL, it is every column, as reals. A table that is absent is empty. */
const struct table *store_table(struct store *store, const struct raw_setup *part, const char *file, const char *table,
                                const char *columns);

/* `row` is a struct with a member of 8 bytes for each column, in their order. False past the last row. */
bool store_row(const struct table *table, size_t number, void *row, size_t size);
#define FOR_EACH_STORED(row, table) for (size_t number_ = 0; store_row(table, number_, &(row), sizeof(row)); number_++)

typedef const struct text *stored_text;

/* NAME_NONE for null. */
name_id store_name(struct store *store, stored_text text);
/* The value with this name, or that these digits stand for; otherwise `fallback`. */
uint32_t store_enum(const struct enum_item *items, stored_text name, uint32_t fallback);
/* Hashes are stored as digits, as they may not fit a signed integer. `fallback` for anything else. */
uint64_t store_unsigned(stored_text digits, uint64_t fallback);
/* Of a context that may be UINT32_MAX. */
task_key store_key(int64_t stream, int64_t task, int64_t context, int64_t batch);
/* NULL if the host has no such launch. */
struct raw_launch *store_launch(struct store *store, int64_t device, task_key key);
/* A task outside any call gets an id after those of the calls. */
uint32_t store_connection(const struct store *store, int64_t stored);
/* From a time on the host's monotonic clock. */
int64_t store_time_ns(const struct raw_setup *setup, int64_t monotonic_ns);

void stored_read_apis(struct store *store);
void stored_read_marks(struct store *store);
void stored_read_launches(struct store *store);
/* The groups of KFC come before the launches, and the operators after them. */
void stored_read_groups(struct store *store);
void stored_read_operators(struct store *store);
struct kfc_records stored_read_kfc(struct store *store, const struct raw_setup *setup);
/* Its times are on the host's monotonic clock. */
struct task_log stored_read_log(struct store *store, size_t device);
void stored_read_frequencies(struct store *store, size_t device);
void stored_read_counters(struct store *store);
void stored_read_samples(struct store *store, size_t device);
