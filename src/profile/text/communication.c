/* CommAnalyzerTime and CommAnalyzerBandwidth from communication.json.
 *
 * The cluster's JSON repeats each operator's entry, with figures that the tables have no place for. So the first table
 * has two more columns: _json is the entry, on one line, and _transports names its transports, used or not. */
#include "base/buffer.h"
#include "base/number.h"
#include "profile/text/growing.h"
#include "profile/text/operator_walk.h"

#define KEY(string)                               \
    {                                             \
        string, sizeof(string) - 1, SCALAR_STRING \
    }

static const struct scalar TIME_KEYS[] = {KEY("Start Timestamp(us)"),      KEY("Elapse Time(ms)"),
                                          KEY("Transit Time(ms)"),         KEY("Wait Time(ms)"),
                                          KEY("Synchronization Time(ms)"), KEY("Idle Time(ms)")};
static const struct scalar TRAFFIC_KEYS[] = {KEY("Transit Size(MB)"), KEY("Transit Time(ms)"), KEY("Bandwidth(GB/s)"),
                                             KEY("Large Packet Ratio")};
enum { FIRST_TRAFFIC_COLUMN = 3 };

struct builder {
    struct table *times, *bands;
    struct buffer entry, transports;
};

static void echo(struct buffer *entry, char c)
{
    *buffer_extend(entry, 1) = c;
}

/* The keys are figures' names, numbers and transports. What JSON would have to escape in one becomes "_". */
static void echo_key(struct buffer *entry, struct scalar key)
{
    size_t comma = entry->bytes[entry->size - 1] == '{' ? 0 : 2;
    char *to = buffer_extend(entry, comma + key.size + 4);
    to[0] = ',', to[1] = ' ';
    to += comma;
    *to++ = '"';
    for (size_t i = 0; i < key.size; i++)
        to[i] =
            (char)((signed char)key.chars[i] < ' ' || key.chars[i] == '"' || key.chars[i] == '\\' ? '_' : key.chars[i]);
    to[key.size] = '"', to[key.size + 1] = ':', to[key.size + 2] = ' ';
}

/* Digits with at most one point among them, as JSON has them. */
static bool is_plain_number(struct scalar word)
{
    size_t points = 0, others = 0;
    for (size_t i = 0; i < word.size; i++) {
        points += word.chars[i] == '.';
        others += word.chars[i] < '0' || word.chars[i] > '9';
    }
    return word.size && others == points && points <= 1 && word.chars[0] != '.' && word.chars[word.size - 1] != '.' &&
           (word.chars[0] != '0' || word.size == 1 || word.chars[1] == '.');
}

/* What is no finite number is null in the table and 0 in the entry. */
static double take_number(struct json_stream *json, struct buffer *entry)
{
    struct scalar word = json_scalar(json);
    double value = scalar_real(word);
    char chars[NUMBER_SIZE];
    if (!isfinite(value))
        echo(entry, '0');
    else if (is_plain_number(word))
        buffer_append(entry, word.chars, word.size);
    else
        buffer_append(entry, chars, number_format_real(chars, value));
    return isfinite(value) ? value : NULL_REAL;
}

static void take_figure(struct json_stream *json, struct buffer *entry, struct scalar key, const struct scalar *keys,
                        double *values, size_t count)
{
    size_t i = 0;
    while (i < count && (key.size != keys[i].size || memcmp(key.chars, keys[i].chars, key.size) != 0))
        i++;
    echo_key(entry, key);
    double value = take_number(json, entry);
    if (i < count)
        values[i] = value;
}

/* Echoes the key and an opening brace. If it returns true, the value is an object, and has been entered. */
static bool open_object(struct json_stream *json, struct buffer *entry, struct scalar key)
{
    echo_key(entry, key);
    echo(entry, '{');
    return json_enter(json, '{');
}

static void add_band(const struct operator_walk *walk, struct table *bands, const struct text *transport, double size,
                     double count, double duration)
{
    GROWING_ADD(bands, {.t = walk->name}, {.t = walk->group}, {.t = transport}, {.r = 0}, {.r = 0}, {.r = 0}, {.r = 0},
                {.r = size}, {.i = fabs(count) < 0x1p62 ? (int64_t)count : NULL_INT}, {.r = duration},
                {.t = walk->step}, {.t = walk->type});
}

/* "SIZE": [count, duration] */
static void read_packets(const struct operator_walk *walk, struct builder *builder, const struct text *transport)
{
    for (struct scalar key; json_key(walk->json, &key);) {
        double size = scalar_real(key), figures[2] = {0, 0};
        echo_key(&builder->entry, key);
        echo(&builder->entry, '[');
        bool is_list = json_enter(walk->json, '[');
        for (size_t i = 0; is_list && json_item(walk->json); i++) {
            buffer_append(&builder->entry, ", ", i ? 2 : 0);
            double figure = take_number(walk->json, &builder->entry);
            if (i < COUNT_OF(figures))
                figures[i] = figure;
        }
        echo(&builder->entry, ']');
        add_band(walk, builder->bands, transport, size, figures[0], figures[1]);
    }
}

static void read_transport(const struct operator_walk *walk, struct builder *builder, const struct text *transport)
{
    struct table *bands = builder->bands;
    size_t first = bands->row_count;
    double figures[COUNT_OF(TRAFFIC_KEYS)] = {0};
    for (struct scalar key; json_key(walk->json, &key);) {
        if (!scalar_is(key, "Size Distribution")) {
            take_figure(walk->json, &builder->entry, key, TRAFFIC_KEYS, figures, COUNT_OF(figures));
            continue;
        }
        if (open_object(walk->json, &builder->entry, key))
            read_packets(walk, builder, transport);
        echo(&builder->entry, '}');
    }
    /* As in analysis.db: no row for a transport that was not used, and one of zeros for one that lists no sizes. */
    if (bands->row_count == first && (figures[0] != 0 || figures[1] != 0))
        add_band(walk, bands, transport, 0, 0, 0);
    for (size_t row = first; row < bands->row_count; row++)
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            bands->columns[FIRST_TRAFFIC_COLUMN + i].reals[row] = figures[i];
}

static void read_transports(const struct operator_walk *walk, struct builder *builder)
{
    for (struct scalar key; json_key(walk->json, &key);) {
        const struct text *transport = scalar_text(walk->pool, key);
        buffer_append(&builder->transports, transport->chars, transport->size);
        echo(&builder->transports, ',');
        if (open_object(walk->json, &builder->entry, key))
            read_transport(walk, builder, transport);
        echo(&builder->entry, '}');
    }
}

static void read_operator(const struct operator_walk *walk, void *context)
{
    struct builder *builder = context;
    struct buffer *entry = &builder->entry;
    double times[COUNT_OF(TIME_KEYS)] = {0};
    entry->size = builder->transports.size = 0;
    echo(entry, '{');
    for (struct scalar key; json_key(walk->json, &key);) {
        bool is_time = scalar_is(key, "Communication Time Info");
        if (!is_time && !scalar_is(key, "Communication Bandwidth Info"))
            continue;
        bool is_object = open_object(walk->json, entry, key);
        if (is_object && !is_time)
            read_transports(walk, builder);
        while (is_object && is_time && json_key(walk->json, &key))
            take_figure(walk->json, entry, key, TIME_KEYS, times, COUNT_OF(times));
        echo(entry, '}');
    }
    echo(entry, '}');
    struct text *json = blob_new(entry->arena, entry->size);
    memcpy(json->chars, entry->bytes, entry->size);
    const struct text *transports =
        text_intern(walk->pool, buffer_string(&builder->transports), builder->transports.size);
    GROWING_ADD(builder->times, {.t = walk->name}, {.t = walk->group}, {.r = times[0]}, {.r = times[1]},
                {.r = times[2]}, {.r = times[3]}, {.r = times[4]}, {.r = times[5]}, {.t = walk->step},
                {.t = walk->type}, {.t = transports}, {.t = json});
}

static bool build(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    struct builder builder = {
        growing_start(table_new(arena, "CommAnalyzerTime",
                                "hccl_op_name:text, group_name:text, start_timestamp:real, elapse_time:real, "
                                "transit_time:real, wait_time:real, synchronization_time:real, idle_time:real, "
                                "step:text, type:text, _transports:text, _json:blob")),
        growing_start(table_new(arena, "CommAnalyzerBandwidth",
                                "hccl_op_name:text, group_name:text, transport_type:text, transit_size:real, "
                                "transit_time:real, bandwidth:real, large_packet_ratio:real, package_size:real, count, "
                                "total_duration:real, step:text, type:text")),
        {arena},
        {arena}};
    if (!operators_walk(profile, TEXT_COMMUNICATION, read_operator, &builder, error))
        return false;
    profile->reading->counts.rows += builder.times->row_count + builder.bands->row_count;
    text_put(profile, builder.times->name, builder.times);
    text_put(profile, builder.bands->name, builder.bands);
    return true;
}

const struct text_builder communication_builder = {{"CommAnalyzerTime", "CommAnalyzerBandwidth"}, build};
