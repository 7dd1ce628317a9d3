#include "base/keys.h"

#include "base/cpu.h"
#include "base/names.h"

struct keys keys_find(struct arena *arena, const struct table *table, const char *names)
{
    struct name_list list = names_parse(arena, names, false);
    const struct column **columns = ARENA_ARRAY(arena, const struct column *, list.count);
    for (size_t i = 0; i < list.count; i++)
        columns[i] = table_column(table, list.items[i].name);
    return (struct keys){columns, list.count};
}

static ALWAYS_INLINE void mix_column(uint64_t *restrict mixed, const union cell *cells, size_t count,
                                     enum column_type type)
{
    for (size_t i = 0; i < count; i++)
        mixed[i] = keys_mix(mixed[i], type, cells[i]);
}

/* A column at a time, so that no loop tests a type. */
void keys_hash_rows(struct keys keys, size_t first, size_t count, uint32_t *hashes)
{
    enum { CHUNK = 256 };
    for (size_t done = 0; done < count; done += CHUNK) {
        size_t size = MIN_OF(count - done, (size_t)CHUNK);
        uint64_t mixed[CHUNK];
        memset(mixed, 0, size * sizeof *mixed);
        for (size_t k = 0; k < keys.count; k++) {
            const union cell *cells = keys.columns[k]->cells + first + done;
            if (keys.columns[k]->type == COLUMN_INT)
                mix_column(mixed, cells, size, COLUMN_INT);
            else if (keys.columns[k]->type == COLUMN_REAL)
                mix_column(mixed, cells, size, COLUMN_REAL);
            else
                mix_column(mixed, cells, size, COLUMN_TEXT);
        }
        for (size_t i = 0; i < size; i++)
            hashes[done + i] = keys_finish(mixed[i]);
    }
}
