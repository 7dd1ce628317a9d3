/* Names and numbers, into a sink's buffer. */
#include "output/export/sink.h"

/* Most names and numbers are short, and copying this many bytes takes no call. */
enum { SHORT_BYTES = 32 };

static inline void put_short(struct sink *sink, const char *padded, size_t size)
{
    sink->at = (char *)memcpy(sink->at, padded, SHORT_BYTES) + size;
}

static struct quoted_name quote(struct sink *sink, name_id name, const char *chars, size_t size)
{
    enum { MOST_QUOTED_BYTES = 120 << 10 };
    if (!sink->quoted.size || sink->quoted.size > MOST_QUOTED_BYTES) {
        memset(sink->recent, 0xff, sizeof sink->recent);
        sink->quoted.size = 0;
        buffer_puts(&sink->quoted, " ");
    }
    size_t at = sink->quoted.size;
    sink->quote(&sink->quoted, chars, size);
    buffer_extend(&sink->quoted, SHORT_BYTES);
    sink->quoted.size -= SHORT_BYTES;
    return (struct quoted_name){name, (uint32_t)at, (uint32_t)(sink->quoted.size - at)};
}

void put_quoted(struct sink *sink, const char *string)
{
    struct quoted_name quoted = quote(sink, NO_ROW, string, strlen(string));
    put_bytes(sink, sink->quoted.bytes + quoted.at, quoted.size);
}

void put_name(struct sink *sink, name_id name)
{
    struct quoted_name *recent = &sink->recent[name % QUOTED_NAMES];
    if (recent->name != name || !sink->quoted.size) {
        const struct text *text = raw_text(sink->job->capture, name);
        *recent = quote(sink, name, text->chars, text->size);
    }
    if (recent->size <= SHORT_BYTES && sink->at <= sink->limit)
        put_short(sink, sink->quoted.bytes + recent->at, recent->size);
    else
        put_bytes(sink, sink->quoted.bytes + recent->at, recent->size);
}

/* The last `count` of the three digits of a number below 1000. It stores four bytes. */
static inline char *put_digits(char *at, uint32_t number, unsigned count)
{
    uint32_t digits = (number / 100 | number / 10 % 10 << 8 | number % 10 << 16 | 0x303030) >> 8 * (3 - count);
    memcpy(at, &digits, sizeof digits);
    return at + count;
}

static inline char *put_leading(char *at, uint32_t number)
{
    return put_digits(at, number, 1U + (number >= 10) + (number >= 100));
}

static inline char *put_million(char *at, uint32_t number)
{
    return put_digits(put_digits(at, number / 1000, 3), number % 1000, 3);
}

static void put_long(struct sink *sink, int64_t value)
{
    struct long_number *known = &sink->numbers[(uint64_t)value * 0x9e3779b97f4a7c15 >> 58];
    if (known->value == value && known->size) {
        put_short(sink, known->digits, known->size);
        return;
    }
    known->value = value;
    known->size = number_format_int(known->digits, value);
    sink->at += number_format_int(sink->at, value); /* which is sooner than reading what was just stored */
}
_Static_assert(LONG_NUMBERS == 1 << (64 - 58), "the hash picks one of them");

void put_int(struct sink *sink, int64_t value)
{
    if ((uint64_t)value < 1000)
        sink->at = put_leading(sink->at, (uint32_t)value);
    else if ((uint64_t)value < 1000000)
        sink->at = put_digits(put_leading(sink->at, (uint32_t)value / 1000), (uint32_t)value % 1000, 3);
    else
        put_long(sink, value);
}

void put_thousandths(struct sink *sink, int64_t value)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value, whole = size / 1000;
    if (value < 0)
        PUT(sink, "-");
    put_int(sink, (int64_t)(whole < 1000000 ? whole : whole / 1000000));
    char *at = whole < 1000000 ? sink->at : put_million(sink->at, (uint32_t)(whole % 1000000));
    *at = '.';
    sink->at = put_digits(at + 1, (uint32_t)(size % 1000), 3);
}

void put_rounded(struct sink *sink, double value, int least_places)
{
    if (!(fabs(value) < 1e15)) {
        sink->at += number_format_real(sink->at, isfinite(value) ? value : 0);
        return;
    }
    put_thousandths(sink, (int64_t)(value * 1000 + (value < 0 ? -0.5 : 0.5)));
    for (int places = 3; places > least_places && sink->at[-1] == '0'; places--)
        sink->at--;
    sink->at -= sink->at[-1] == '.';
}
