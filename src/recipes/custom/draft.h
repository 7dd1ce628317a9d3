/* A recipe that is being made at run time, from a SQL file or by a shared object. What it declares is checked here. */
#pragma once

#include "recipes/recipe.h"

struct draft {
    struct recipe recipe; /* first, so that a shared object can hold a draft as a `struct recipe *` */
    struct arena *arena;
    struct flag *flags;
    size_t flag_count;
    struct result_spec *last_result;
    size_t result_count;
};

/* A letter, then at most 63 letters, digits, underscores and the characters of `also`. */
bool is_plain_name(const char *name, const char *also);
/* 32 hex digits. It tells versions of a recipe apart, and is no defence against forgery. */
const char *digest_of(struct arena *arena, const char *bytes, size_t size);

/* All of these fail with usage errors, and copy their strings. */
bool draft_start(struct draft *draft, struct arena *arena, const char *name, struct error *error);
bool draft_question(struct draft *draft, const char *question, struct error *error);
/* `type` is int, real, text, switch, or choices such as "a|b". `fallback` may be NULL. */
bool draft_flag(struct draft *draft, const char *name, const char *type, const char *fallback, const char *help,
                struct error *error);
/* A flag of our own, which is not checked. */
void draft_add_flag(struct draft *draft, struct flag flag);
bool draft_result(struct draft *draft, const char *table, const char *about, struct error *error);
/* For the last result. `kind` is bar or line, and `series` may be NULL. */
bool draft_chart(struct draft *draft, const char *kind, const char *x, const char *y, const char *series,
                 struct error *error);
