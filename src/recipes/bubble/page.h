/* The report's page: Markdown in one language, and tables whose columns are stated as data. */
#pragma once

#include "base/markdown.h"
#include "base/table.h"
#include "recipes/diagnosis/phrase.h"

struct page {
    struct buffer text;
    enum language language;
};

/* Times are microseconds. A change has its sign. */
enum shown_as { AS_IS, AS_TIME, AS_SHARE, AS_TIME_CHANGE, AS_SHARE_CHANGE, AS_STARS };

/* A list of them ends with one that has no name. */
struct shown_column {
    const char *name;
    enum shown_as as;
    struct phrase heading;
};

static inline const char *page_words(const struct page *page, struct phrase phrase)
{
    return phrase.in[page->language];
}

/* To two places, since runs are compared by small differences; "-" for null. */
const char *cell_shown(struct arena *arena, const struct table *table, const char *column, size_t row,
                       enum shown_as as);
void page_table(struct page *page, const struct table *table, const struct shown_column *columns);
