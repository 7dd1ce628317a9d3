#include "coordinator/nightly/html.h"

#include <string.h>

#include "base/quote.h"

void html_text(struct buffer *page, const char *text)
{
    for (const char *at = utf8_clean(page->arena, text, true); *at; at++) {
        if (strchr("<>&\"'", *at))
            buffer_printf(page, "&#%d;", *at);
        else
            buffer_append(page, at, 1);
    }
}

void html_phrase(struct buffer *page, struct phrase phrase)
{
    static const char *const OPENINGS[LANGUAGES] = {"<span class=en lang=en>", "<span class=zh lang=zh>"};
    if (!strcmp(phrase.in[ENGLISH], phrase.in[CHINESE])) {
        html_text(page, phrase.in[ENGLISH]);
        return;
    }
    for (enum language language = 0; language < LANGUAGES; language++) {
        buffer_puts(page, OPENINGS[language]);
        html_text(page, phrase.in[language]);
        buffer_puts(page, "</span>");
    }
}

void html_element(struct buffer *page, const char *tag, struct phrase phrase)
{
    buffer_printf(page, "<%s>", tag);
    html_phrase(page, phrase);
    buffer_printf(page, "</%.*s>", (int)strcspn(tag, " "), tag);
}
