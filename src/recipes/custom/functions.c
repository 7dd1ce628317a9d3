#include "recipes/custom/functions.h"

#include <stdlib.h>

#include "base/intervals.h"
#include "base/run.h"
#include "base/sort.h"

/* What an aggregate has seen. SQLite zeroes it, and always calls the final function, which frees it. */
struct cells {
    union cell *items;
    size_t count, capacity;
};

struct sample {
    struct cells values;
    bool is_real; /* integers are kept as they are until a real comes */
    double fraction;
};

struct spans {
    struct cells starts[2], ends[2];
};

static void push(sqlite3_context *context, struct cells *cells, union cell cell)
{
    if (cells->count == cells->capacity) {
        size_t more = MAX_OF(cells->capacity, (size_t)16);
        cells->items = heap_resize(cells->items, cells->capacity += more, sizeof cell);
        if (!sandbox_hold(sqlite3_user_data(context), (int64_t)(more * sizeof cell)))
            sqlite3_result_error_toobig(context);
    }
    cells->items[cells->count++] = cell;
}

static void release(sqlite3_context *context, struct cells *cells)
{
    struct sandbox *sandbox = sqlite3_user_data(context);
    sandbox->held_bytes -= (int64_t)(cells->capacity * sizeof(union cell));
    free(cells->items);
}

static void *state_of(sqlite3_context *context, size_t size)
{
    void *state = sqlite3_aggregate_context(context, (int)size);
    if (!state)
        fatal("out of memory");
    return state;
}

static struct arena *arena_of(sqlite3_context *context)
{
    return ((struct sandbox *)sqlite3_user_data(context))->arena;
}

static void add_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct sample *sample = state_of(context, sizeof *sample);
    int type = sqlite3_value_numeric_type(arguments[0]);
    double fraction = count == 1                                                 ? 0.5
                      : sqlite3_value_numeric_type(arguments[1]) <= SQLITE_FLOAT ? sqlite3_value_double(arguments[1])
                                                                                 : -1;
    if (fraction < 0 || fraction > 1 || (sample->values.count && fraction != sample->fraction)) {
        sqlite3_result_error(context, "quantile's second argument is from 0 to 1, and the same in every row", -1);
    } else if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
        sqlite3_result_error(context, "median, quantile and stddev take numbers, not text", -1);
    } else if (type != SQLITE_NULL) {
        for (size_t i = 0; type == SQLITE_FLOAT && !sample->is_real && i < sample->values.count; i++)
            sample->values.items[i].r = (double)sample->values.items[i].i;
        sample->is_real |= type == SQLITE_FLOAT;
        sample->fraction = fraction;
        push(context, &sample->values,
             sample->is_real ? (union cell){.r = sqlite3_value_double(arguments[0])}
                             : (union cell){.i = sqlite3_value_int64(arguments[0])});
    }
}

/* With the other bits of the negative ones inverted, reals are in the order of their bits as integers. */
static void invert_negative_reals(struct sample *sample)
{
    for (size_t i = 0; sample->is_real && i < sample->values.count; i++)
        sample->values.items[i].i ^= sample->values.items[i].i < 0 ? INT64_MAX : 0;
}

static double value_at(const struct sample *sample, size_t index)
{
    return sample->is_real ? sample->values.items[index].r : (double)sample->values.items[index].i;
}

/* Interpolated from the nearer neighbour, as NumPy does. */
static double quantile_of(struct arena *arena, const struct sample *sample)
{
    (void)arena;
    double place = sample->fraction * (double)(sample->values.count - 1), part = place - floor(place);
    double low = value_at(sample, (size_t)place), high = value_at(sample, (size_t)ceil(place));
    return low == high ? low : part < 0.5 ? low + (high - low) * part : high - (high - low) * (1 - part);
}

static double deviation_of(struct arena *arena, const struct sample *sample)
{
    size_t count = sample->values.count;
    if (count < 2)
        return NULL_REAL;
    double squares = 0, mean = 0, middle = value_at(sample, count / 2);
    if (!sample->is_real)
        squares = run_from_sorted(arena, &sample->values.items->i, count, NULL).squared_deviations;
    for (size_t i = 0; sample->is_real && i < count; i++)
        mean += (value_at(sample, i) - middle) / (double)count;
    for (size_t i = 0; sample->is_real && i < count; i++)
        squares += (value_at(sample, i) - middle - mean) * (value_at(sample, i) - middle - mean);
    return sqrt(squares / (double)(count - 1));
}

/* SQLite turns NaN into NULL. */
static void finish_sample(sqlite3_context *context, double (*statistic)(struct arena *, const struct sample *))
{
    struct sample *sample = state_of(context, sizeof *sample);
    struct arena *arena = arena_of(context);
    struct arena_mark mark = arena_mark(arena);
    if (sample->values.count) {
        invert_negative_reals(sample);
        sort_ints(arena, &sample->values.items->i, sample->values.count);
        invert_negative_reals(sample);
        sqlite3_result_double(context, statistic(arena, sample));
    }
    arena_rewind(arena, mark);
    release(context, &sample->values);
}

static void finish_quantile(sqlite3_context *context)
{
    finish_sample(context, quantile_of);
}

static void finish_deviation(sqlite3_context *context)
{
    finish_sample(context, deviation_of);
}

static void add_span(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct spans *spans = state_of(context, sizeof *spans);
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_numeric_type(arguments[i]);
        if (type == SQLITE_NULL)
            return;
        if (type != SQLITE_INTEGER) {
            sqlite3_result_error(context, "interval_union and interval_overlap take integers, such as nanoseconds", -1);
            return;
        }
    }
    bool side = count == 3 && sqlite3_value_int64(arguments[2]);
    push(context, &spans->starts[side], (union cell){.i = sqlite3_value_int64(arguments[0])});
    push(context, &spans->ends[side], (union cell){.i = sqlite3_value_int64(arguments[1])});
}

static void finish_spans(sqlite3_context *context, bool is_overlap)
{
    struct spans *spans = state_of(context, sizeof *spans);
    struct arena *arena = arena_of(context);
    struct arena_mark mark = arena_mark(arena);
    struct intervals sides[2];
    for (size_t side = 0; side < 2; side++) {
        sides[side] = intervals_from(arena, (const int64_t *)spans->starts[side].items,
                                     (const int64_t *)spans->ends[side].items, spans->starts[side].count);
        release(context, &spans->starts[side]);
        release(context, &spans->ends[side]);
    }
    sqlite3_result_int64(context,
                         intervals_length(is_overlap ? intervals_intersect(arena, sides[0], sides[1]) : sides[0]));
    arena_rewind(arena, mark);
}

static void finish_union(sqlite3_context *context)
{
    finish_spans(context, false);
}

static void finish_overlap(sqlite3_context *context)
{
    finish_spans(context, true);
}

void functions_register(struct sandbox *sandbox)
{
    static const struct aggregate {
        const char *name;
        int argument_count;
        void (*add)(sqlite3_context *, int, sqlite3_value **);
        void (*finish)(sqlite3_context *);
    } AGGREGATES[] = {
        {"median", 1, add_value, finish_quantile},         {"quantile", 2, add_value, finish_quantile},
        {"stddev", 1, add_value, finish_deviation},        {"interval_union", 2, add_span, finish_union},
        {"interval_overlap", 3, add_span, finish_overlap},
    };
    for (const struct aggregate *one = AGGREGATES; one < AGGREGATES + COUNT_OF(AGGREGATES); one++)
        if (sqlite3_create_function(sandbox->db, one->name, one->argument_count,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, sandbox, NULL, one->add,
                                    one->finish))
            fatal("cannot add the SQL function %s: %s", one->name, sqlite3_errmsg(sandbox->db));
}
