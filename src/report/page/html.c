#include "report/page/html.h"

#include "report/page/bundle.h"
#include "report/page/parts.h"

#define MARK "<!--blocks-->" /* in web/page.html, before the script */

static page_part *const PARTS[] = {
    page_add_overview, page_add_cluster, page_add_timelines, page_add_shares, page_add_copied, page_add_listing,
};

bool report_html(const struct report_source *source, struct buffer *html, struct error *error)
{
    struct page *page = page_create(source->arena, error);
    if (!page)
        return false;
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (!PARTS[i](page, source, error) || !stored_check(source->stored, error))
            return false;
    const char *template = bundled_report_page(), *mark = strstr(template, MARK);
    if (!mark)
        fatal("the bundled page has no place for its data");
    buffer_append(html, template, (size_t)(mark - template));
    buffer_append(html, page_blocks(page)->bytes, page_blocks(page)->size);
    buffer_puts(html, mark + strlen(MARK));
    return true;
}
