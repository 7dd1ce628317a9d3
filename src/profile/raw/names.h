/* A capture's strings, each with a number as in STRING_IDS, and the dictionaries that records refer to them by. */
#pragma once

#include <stdatomic.h>

#include "profile/raw/enums.h"
#include "profile/raw/lookup.h"
#include "profile/raw/slices.h"

typedef uint32_t name_id;
enum { NAME_NONE = 0 /* "N/A" */, NAME_EMPTY = 1 };

/* One thread adds names, while others may look up the text of those that they know of. */
struct raw_names {
    struct memo strings;
    struct keymap hashes, types, enums;
    size_t unknown_count;              /* of hashes and types that the dictionaries lack */
    const struct text **_Atomic texts; /* the strings, which move as they grow and stay where they were as well */
};

void names_init(struct arena *arena, struct raw_names *names);
bool names_read_dictionaries(struct raw_names *names, const struct slices *host, struct error *error);

/* Bytes that are not UTF-8 are replaced, and a NUL ends the string. */
name_id name_of_bytes(struct raw_names *names, const char *chars, size_t size);
name_id name_of(struct raw_names *names, const char *string);
name_id name_of_number(struct raw_names *names, uint64_t number);
/* These give the number's digits where there is no name for it. */
name_id name_of_hash(struct raw_names *names, uint64_t hash);
name_id name_of_type(struct raw_names *names, uint16_t level, uint32_t type);
name_id name_of_enum(struct raw_names *names, const struct enum_item *items, uint32_t value);

static inline const struct text *name_text(const struct raw_names *names, name_id name)
{
    return atomic_load(&names->texts)[name]; /* GCC 12 reads an atomic that is subscripted as a plain pointer */
}
