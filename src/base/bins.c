#include "base/bins.h"

#include "base/cpu.h"
#include "base/keys.h"
#include "base/select.h"
#include "base/sort.h"

enum { MOST_RECENT_KEYS = 4, FEWEST_IN_CHUNK = 4, MOST_IN_CHUNK = 1024 };

struct chunk {
    struct chunk *before;
    size_t capacity;
    uint32_t values[];
};

/* Nearly all durations are under 4 seconds, and go into the chunks. */
struct bin {
    uint32_t *next, *end; /* in the latest chunk */
    struct chunk *latest;
    size_t room; /* in all chunks */
    int64_t *others;
    size_t other_count;
    uint32_t row, hash; /* of its keys */
};

struct bins {
    struct arena *arena;
    const char *key_names, *value;
    struct table *key_table;
    struct keys keys;
    struct bin **items, **slots;
    size_t count, mask;
    union recent {
        uint64_t cell;
        struct bin *bin;
    } * recent; /* for each entry, the cells of a row seen lately and then its bin */
    int recent_bits;
};

struct bins *bins_create(struct arena *arena, const char *keys, const char *value)
{
    enum { FIRST_SLOTS = 64 };
    struct bins *bins = ARENA_NEW(arena, struct bins);
    *bins = (struct bins){arena, keys, value, .slots = ARENA_ZEROS(arena, struct bin *, FIRST_SLOTS),
                          .mask = FIRST_SLOTS - 1};
    return bins;
}

static void add_slots(struct bins *bins)
{
    bins->mask = 4 * bins->mask + 3;
    bins->slots = ARENA_ZEROS(bins->arena, struct bin *, bins->mask + 1);
    for (size_t i = 0; i < bins->count; i++) {
        size_t at = bins->items[i]->hash & bins->mask;
        while (bins->slots[at])
            at = (at + 1) & bins->mask;
        bins->slots[at] = bins->items[i];
    }
}

static struct bin *find_bin(struct bins *bins, struct keys keys, size_t row)
{
    uint32_t hash = keys_hash(keys, row);
    size_t at = hash & bins->mask;
    for (struct bin *bin; (bin = bins->slots[at]); at = (at + 1) & bins->mask)
        if (bin->hash == hash && keys_equal(keys, row, bins->keys, bin->row))
            return bin;
    struct bin *bin = bins->slots[at] = ARENA_NEW(bins->arena, struct bin);
    *bin = (struct bin){.row = (uint32_t)bins->count, .hash = hash};
    table_reserve(bins->key_table, bins->count + 1);
    for (size_t k = 0; k < keys.count; k++)
        bins->keys.columns[k]->cells[bin->row] = keys.columns[k]->cells[row];
    bins->key_table->row_count++;
    ARENA_PUSH(bins->arena, bins->items, bins->count, bin);
    if (2 * bins->count > bins->mask)
        add_slots(bins);
    return bin;
}

__attribute__((noinline)) static void add_chunk(struct arena *arena, struct bin *bin)
{
    size_t capacity = MIN_OF(MAX_OF(bin->room, (size_t)FEWEST_IN_CHUNK), (size_t)MOST_IN_CHUNK);
    struct chunk *chunk = arena_alloc(arena, 1, sizeof *chunk + capacity * sizeof *chunk->values);
    *chunk = (struct chunk){bin->latest, capacity};
    bin->latest = chunk;
    bin->room += capacity;
    bin->next = chunk->values;
    bin->end = chunk->values + capacity;
}

static ALWAYS_INLINE uint32_t *claim_place(struct bins *bins, struct bin *bin)
{
    if (UNLIKELY(bin->next == bin->end))
        add_chunk(bins->arena, bin);
    return bin->next++;
}

/* The reference, and the way of all that is unusual. */
static void add_plainly(struct bins *bins, struct keys keys, const int64_t *values, size_t row, size_t end)
{
    for (; row < end; row++) {
        struct bin *bin = find_bin(bins, keys, row);
        if ((uint64_t)values[row] <= UINT32_MAX)
            *claim_place(bins, bin) = (uint32_t)values[row];
        else
            ARENA_PUSH(bins->arena, bin->others, bin->other_count, values[row]);
    }
}

__attribute__((noinline)) static void remember(struct bins *bins, struct keys keys, size_t row, union recent *entry)
{
    for (size_t k = 0; k < keys.count; k++)
        entry[k].cell = (uint64_t)keys.columns[k]->ints[row];
    entry[keys.count].bin = find_bin(bins, keys, row);
}

/* The hot loop, for the reason given in group.c. Returns the first row that it leaves. */
static ALWAYS_INLINE size_t add_recent(struct bins *bins, struct keys keys, const int64_t *values, size_t count,
                                       size_t key_count)
{
    const uint64_t *cells[MOST_RECENT_KEYS];
    for (size_t k = 0; k < key_count; k++)
        cells[k] = (const uint64_t *)keys.columns[k]->cells;
    union recent *recent = bins->recent;
    const int shift = 64 - bins->recent_bits;
    size_t row = 0;
    for (; row + LOAD_BATCH <= count; row += LOAD_BATCH) {
        uint64_t bits = 0;
        FOR_BATCH (i)
            bits |= (uint64_t)values[row + i];
        if (UNLIKELY(bits > UINT32_MAX)) {
            add_plainly(bins, keys, values, row, row + LOAD_BATCH);
            continue;
        }
        struct bin *found[LOAD_BATCH];
        uint32_t *places[LOAD_BATCH];
        FOR_BATCH (i) {
            uint64_t hash = 0, differs = 0;
            for (size_t k = 0; k < key_count; k++)
                hash = (hash + cells[k][row + i]) * 0x9e3779b97f4a7c15;
            union recent *entry = recent + (hash >> shift) * (key_count + 1);
            for (size_t k = 0; k < key_count; k++)
                differs |= entry[k].cell ^ cells[k][row + i];
            if (UNLIKELY(differs))
                remember(bins, keys, row + i, entry);
            found[i] = entry[key_count].bin;
        }
        LOADS_FIRST();
        FOR_BATCH (i)
            places[i] = claim_place(bins, found[i]);
        LOADS_FIRST();
        FOR_BATCH (i)
            *places[i] = (uint32_t)values[row + i];
    }
    return row;
}

/* Every entry starts as row 0, so none is ever empty. */
static void start_recent(struct bins *bins, struct keys keys, size_t row_count)
{
    size_t width = keys.count + 1;
    bins->recent_bits = row_count < 1024 ? 6 : 11;
    bins->recent = ARENA_ARRAY(bins->arena, union recent, width << bins->recent_bits);
    remember(bins, keys, 0, bins->recent);
    for (size_t size = width; size < width << bins->recent_bits; size *= 2)
        memcpy(bins->recent + size, bins->recent, size * sizeof *bins->recent);
}

static void start_keys(struct bins *bins, struct arena *scratch, const struct table *batch)
{
    const struct table *model = table_select(scratch, batch, bins->key_names ? bins->key_names : "");
    bins->key_table = table_copy(bins->arena, table_slice(scratch, model, 0, 0));
    const struct column **columns = ARENA_ARRAY(bins->arena, const struct column *, model->column_count);
    for (size_t k = 0; k < model->column_count; k++)
        columns[k] = &bins->key_table->columns[k];
    bins->keys = (struct keys){columns, model->column_count};
}

VECTORISED void bins_add(struct bins *bins, struct arena *scratch, const struct table *batch)
{
    struct keys keys = keys_find(scratch, batch, bins->key_names);
    if (!bins->key_table)
        start_keys(bins, scratch, batch);
    const int64_t *values = table_ints(batch, bins->value);
    size_t count = batch->row_count, row = 0;
    if (count && keys.count && keys.count <= MOST_RECENT_KEYS) {
        if (!bins->recent)
            start_recent(bins, keys, count);
        row = keys.count == 1   ? add_recent(bins, keys, values, count, 1)
              : keys.count == 2 ? add_recent(bins, keys, values, count, 2)
              : keys.count == 3 ? add_recent(bins, keys, values, count, 3)
                                : add_recent(bins, keys, values, count, MOST_RECENT_KEYS);
    }
    add_plainly(bins, keys, values, row, count);
}

const struct table *bins_keys(const struct bins *bins)
{
    return bins->key_table;
}

static size_t count_in_chunks(const struct bin *bin)
{
    return bin->latest ? bin->room - (size_t)(bin->end - bin->next) : 0;
}

size_t bins_size(const struct bins *bins, size_t bin)
{
    return count_in_chunks(bins->items[bin]) + bins->items[bin]->other_count;
}

void bins_sort(struct arena *scratch, const struct bins *bins, size_t bin, int64_t *sorted)
{
    const struct bin *own = bins->items[bin];
    struct arena_mark mark = arena_mark(scratch);
    size_t count = count_in_chunks(own), negatives = 0;
    uint32_t *narrow = ARENA_ARRAY(scratch, uint32_t, count), *to = narrow;
    for (const struct chunk *chunk = own->latest; chunk; chunk = chunk->before) {
        size_t used = chunk == own->latest ? (size_t)(own->next - chunk->values) : chunk->capacity;
        to = mempcpy(to, chunk->values, used * sizeof *to);
    }
    /* The others lie below and above all that the chunks hold. */
    sort_ints(scratch, own->others, own->other_count);
    while (negatives < own->other_count && own->others[negatives] < 0)
        negatives++;
    for (size_t i = 0; i < own->other_count; i++)
        sorted[i < negatives ? i : i + count] = own->others[i];
    sort_offsets(scratch, narrow, count, 0, sorted + negatives);
    arena_rewind(scratch, mark);
}
