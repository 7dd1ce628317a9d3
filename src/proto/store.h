/* Where partials wait for the reduce: in memory up to a budget, and then in a scratch file that has no name, so that
 * nothing is left behind however the process ends. */
#pragma once

#include "proto/partial.h"

struct store;

/* Freed with the arena. */
struct store *store_create(struct arena *arena, uint64_t budget_bytes, const char *scratch_folder);
/* Checks and keeps a copy; safe from several threads. The partial's `bytes` are valid only after store_settle.
 * NULL on failure, which for bytes that are not a sound partial is of kind ERROR_LACKING. */
struct partial *store_add(struct store *store, const char *bytes, size_t size, struct error *error);
/* Makes all that was added readable. */
bool store_settle(struct store *store, struct error *error);
/* Lets go of the spilled pages that were read, once they take as much as the budget. They stay readable. Safe from
 * several threads. */
void store_release_pages(const struct store *store);
uint64_t store_spilled_bytes(const struct store *store);

/* A file with no name in the folder; or -1, with errno set. */
int scratch_open(const char *folder);
/* The error for a scratch file whose last call set errno. Returns false. */
bool scratch_error(const char *folder, struct error *error);
