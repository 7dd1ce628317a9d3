#include "output/notify/notice.h"

#include "base/buffer.h"
#include "base/quote.h"
#include "output/json.h"

static const char ELLIPSIS[] = "…";

/* Keeps newlines if `newline` is one. */
static const char *printable(struct arena *arena, const char *text, char newline)
{
    struct buffer clean = {.arena = arena};
    for (const char *at = text ? text : ""; *at;) {
        size_t size = strcspn(at, "\n\r\t");
        buffer_puts(&clean, utf8_clean(arena, arena_strndup(arena, at, size), true));
        at += size;
        if (*at == '\n' || *at == '\t')
            buffer_append(&clean, *at == '\n' ? &newline : " ", 1);
        at += *at != '\0';
    }
    while (clean.size && clean.bytes[clean.size - 1] == '\n')
        clean.size--;
    return buffer_string(&clean);
}

static const char *escape_of(const struct manner *manner, char character)
{
    for (size_t i = 0; i < COUNT_OF(manner->escapes); i++)
        if (manner->escapes[i].from == character)
            return manner->escapes[i].to;
    return NULL;
}

/* Escapes valid UTF-8, and cuts it between two characters if it costs more than `*room`, which it then reduces. */
static const char *fit(struct arena *arena, const char *text, const struct manner *manner, size_t *room)
{
    struct buffer out = {.arena = arena};
    size_t cost = 0, size_if_cut = 0, cost_if_cut = 0;
    while (*text && cost <= *room) {
        if (cost + strlen(ELLIPSIS) <= *room) {
            size_if_cut = out.size;
            cost_if_cut = cost;
        }
        size_t size = 1;
        while ((text[size] & 0xc0) == 0x80)
            size++;
        const char *escape = escape_of(manner, *text);
        buffer_append(&out, escape ? escape : text, escape ? strlen(escape) : size);
        cost += escape ? strlen(escape) : strchr("\"\\\n", *text) ? 2 : size;
        text += size;
    }
    if (cost > *room) {
        out.size = size_if_cut;
        buffer_puts(&out, ELLIPSIS);
        cost = cost_if_cut + strlen(ELLIPSIS);
    }
    *room -= cost;
    return buffer_string(&out);
}

const char *notice_line(struct arena *arena, const char *text, size_t most_bytes)
{
    return fit(arena, printable(arena, text, ' '), &(struct manner){0}, &most_bytes);
}

/* The title and the link may each take a quarter of the room, and the text gets what they leave. */
const char *notice_as_text(struct arena *arena, const struct notice *notice, const struct manner *manner)
{
    size_t quarter = manner->most_bytes / 4, title_room = quarter, link_room = quarter;
    const char *title = fit(arena, printable(arena, notice->title, ' '), manner, &title_room);
    const char *link = fit(arena, printable(arena, notice->link, ' '), manner, &link_room);
    size_t room = 2 * quarter + title_room + link_room - strlen("\\n\\n");
    const char *text = fit(arena, printable(arena, notice->text, '\n'), manner, &room);
    return arena_printf(arena, "%s%s%s%s%s", title, *title && *text ? "\n" : "", text, *link ? "\n" : "", link);
}

const char *notice_as_json(struct arena *arena, const struct notice *notice, int64_t now_s)
{
    json_t *details = notice->details ? json_loads(notice->details, 0, NULL) : NULL;
    json_t *json = json_pack("{s:i, s:o, s:I, s:o, s:o, s:o, s:o}", "version", 1, "id",
                             json_of_string(arena, notice->id), "sent_at", (json_int_t)now_s, "title",
                             json_of_string(arena, notice->title), "text", json_of_string(arena, notice->text), "link",
                             json_of_string(arena, notice->link), "details", details ? details : json_null());
    return json_finish(arena, json, JSON_COMPACT);
}
