/* Flags as data. Parsing, help, the man page and completion all come from these tables. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum flag_kind {
    FLAG_SWITCH,
    FLAG_INT,
    FLAG_REAL,
    FLAG_TEXT,
    FLAG_PATH,   /* made absolute, with ~ expanded */
    FLAG_CHOICE, /* one of the words in `value_name`, which are separated by | */
    FLAG_SIZE    /* bytes, with K, M, G or T */
};

/* A list of flags ends with one that has no name. */
struct flag {
    const char *name; /* with underscores, and no leading dashes */
    enum flag_kind kind;
    const char *value_name;
    const char *fallback; /* the default, as a user would write it; NULL for none */
    const char *help;
    int64_t least; /* for FLAG_INT */
    char letter;
};

struct setting {
    const struct flag *flag;
    const char *value; /* checked already; NULL if it was not given and has no default */
    bool is_given;
};

/* The values of a list of flags. Asking for a flag that is not in the list is fatal. */
struct settings {
    struct setting *items;
    size_t count;
};

/* Every flag at its default. `flags` may be NULL. */
struct settings settings_create(struct arena *arena, const struct flag *flags);
/* NULL if there is no such flag. */
struct setting *settings_find(const struct settings *settings, const char *name);
/* Fails with a usage error that names the flag. A switch takes any value. */
bool setting_assign(struct arena *arena, struct setting *setting, const char *value, struct error *error);

bool settings_given(const struct settings *settings, const char *name);
const char *settings_text(const struct settings *settings, const char *name);
/* For FLAG_INT and FLAG_SIZE; 0 if it has no value. */
int64_t settings_int(const struct settings *settings, const char *name);
double settings_real(const struct settings *settings, const char *name);
/* "--top_num 15 --exclude_op_name": every flag that has a value. */
const char *settings_format(struct arena *arena, const struct settings *settings);
