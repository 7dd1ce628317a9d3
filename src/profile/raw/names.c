#include "profile/raw/names.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/quote.h"
#include "profile/raw/kinds.h"

void names_init(struct arena *arena, struct raw_names *names)
{
    *names = (struct raw_names){{.index.arena = arena}, {arena}, {arena}, {arena}};
    name_of(names, "N/A");
    name_of(names, "");
}

static name_id add_string(struct raw_names *names, const char *chars, size_t size)
{
    name_id name = memo_add(&names->strings, chars, size);
    if (names->texts != names->strings.items)
        names->texts = names->strings.items;
    return name;
}

name_id name_of_bytes(struct raw_names *names, const char *chars, size_t size)
{
    unsigned char all_bits = 0;
    size = strnlen(chars, size);
    for (size_t i = 0; i < size; i++)
        all_bits |= (unsigned char)chars[i];
    if (all_bits < 0x80)
        return add_string(names, chars, size);
    struct arena *scratch = arena_create();
    const char *clean = utf8_clean(scratch, arena_strndup(scratch, chars, size), false);
    name_id name = add_string(names, clean, strlen(clean));
    arena_destroy(scratch);
    return name;
}

name_id name_of(struct raw_names *names, const char *string)
{
    return name_of_bytes(names, string, strlen(string));
}

name_id name_of_number(struct raw_names *names, uint64_t number)
{
    char digits[NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%llu", (unsigned long long)number);
    return name_of(names, digits);
}

static name_id look_up(struct raw_names *names, struct keymap *map, uint64_t key, uint64_t number)
{
    uint32_t *name = keymap_at(map, key);
    if (*name == NO_ROW) {
        *name = name_of_number(names, number);
        names->unknown_count += number != 0;
    }
    return *name;
}

name_id name_of_hash(struct raw_names *names, uint64_t hash)
{
    return look_up(names, &names->hashes, hash, hash);
}

static uint64_t type_key(uint64_t level, uint64_t type)
{
    return level << 32 | type;
}

name_id name_of_type(struct raw_names *names, uint16_t level, uint32_t type)
{
    return look_up(names, &names->types, type_key(level, type), type);
}

name_id name_of_enum(struct raw_names *names, const struct enum_item *items, uint32_t value)
{
    uint32_t *name = keymap_at(&names->enums, (uint64_t)(uintptr_t)items << 32 | value);
    if (*name == NO_ROW)
        *name = enum_name(items, value) ? name_of(names, enum_name(items, value)) : name_of_number(names, value);
    return *name;
}

/* Lines are "HASH:text" in the one, and "LEVEL_TYPE:text" in the other. */
static void add_lines(struct raw_names *names, char *text, size_t size, bool has_levels)
{
    for (char *line = text, *end; line < text + size; line = end + 1) {
        end = memchr(line, '\n', (size_t)(text + size - line));
        end = end ? end : text + size;
        *end = 0;
        char *rest;
        uint64_t key = strtoull(line, &rest, 10);
        if (rest == line || (has_levels && *rest != '_'))
            continue;
        if (has_levels)
            key = type_key(key, strtoull(rest + 1, &rest, 10) & UINT32_MAX);
        if (*rest == ':')
            *keymap_at(has_levels ? &names->types : &names->hashes, key) = name_of(names, rest + 1);
    }
}

bool names_read_dictionaries(struct raw_names *names, const struct slices *host, struct error *error)
{
    /* The runtime leaves these two task types out of its dictionary. */
    *keymap_at(&names->types, type_key(LEVEL_RUNTIME, 27)) = name_of(names, "DYNAMIC_ENABLE");
    *keymap_at(&names->types, type_key(LEVEL_RUNTIME, 28)) = name_of(names, "DYNAMIC_DISABLE");
    struct arena *scratch = arena_create();
    bool ok = true;
    for (enum kind kind = KIND_HASHES; ok && kind <= KIND_TYPES; kind++) {
        size_t size;
        char *text = slices_text(scratch, host, RECORD_KINDS[kind].name, &size, error);
        if ((ok = text != NULL))
            add_lines(names, text, size, kind == KIND_TYPES);
    }
    arena_destroy(scratch);
    return ok;
}
