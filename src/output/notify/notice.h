/* A notice as plain text or as JSON. Private to output/notify/. */
#pragma once

#include "output/notify/notify.h"

/* How a service wants its text. */
struct manner {
    size_t most_bytes; /* once the text is escaped, for the service and then as a JSON string */
    struct {
        char from;
        const char *to;
    } escapes[4];
};

/* The title, the text and the link on lines of their own: valid UTF-8 with no control character but the newline. */
const char *notice_as_text(struct arena *arena, const struct notice *notice, const struct manner *manner);
const char *notice_as_json(struct arena *arena, const struct notice *notice, int64_t now_s);
/* `text` as one such line, cut with an ellipsis to `most_bytes`. NULL is empty. */
const char *notice_line(struct arena *arena, const char *text, size_t most_bytes);
