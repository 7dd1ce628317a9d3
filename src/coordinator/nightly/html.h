/* Writing the index page, on which every piece of text stays text. */
#pragma once

#include "base/buffer.h"
#include "recipes/diagnosis/phrase.h"

/* For content, and for an attribute in double quotes. */
void html_text(struct buffer *page, const char *text);
/* In each language. The page's style shows one. */
void html_phrase(struct buffer *page, struct phrase phrase);
/* <TAG>phrase</TAG>. The tag may have attributes. */
void html_element(struct buffer *page, const char *tag, struct phrase phrase);
