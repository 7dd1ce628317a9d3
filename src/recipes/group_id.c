#include "recipes/group_id.h"

const struct text *group_id(struct arena *arena, const struct text *name)
{
    /* A text profile may know a group only by its hash. */
    enum { FEWEST_HASH_DIGITS = 16 };
    if (name && name->size >= FEWEST_HASH_DIGITS && strspn(name->chars, "0123456789") == name->size)
        return text_new(arena, name->chars + name->size - 3, 3);
    uint64_t hash = group_hash(name);
    return text_printf(arena, hash < 1000 ? "%u" : "%03u", (unsigned)(hash % 1000));
}
