/* Names and numbers, into a sink's buffer. */
#include "output/export/sink.h"

void put_bytes(struct sink *sink, const char *bytes, size_t size)
{
    if (sink->limit - sink->at < (ptrdiff_t)size)
        sink_make_room(sink, size);
    sink->at = (char *)memcpy(sink->at, bytes, size) + size;
}

void put_plain(struct sink *sink, const char *string)
{
    put_bytes(sink, string, strlen(string));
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
    put_bytes(sink, sink->quoted.bytes + recent->at, recent->size);
}

void put_thousandths(struct sink *sink, int64_t value)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value, rest = size % 1000;
    if (value < 0)
        PUT(sink, "-");
    put_int(sink, (int64_t)(size / 1000));
    char places[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10), (char)('0' + rest % 10)};
    sink->at = (char *)memcpy(sink->at, places, sizeof places) + sizeof places;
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
