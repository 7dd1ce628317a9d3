#include "report/page/parts.h"

bool page_add_run(struct page *page, const struct report_source *source, struct error *error)
{
    (void)error;
    struct arena *arena = source->arena;
    const char *language = source->request->language;
    struct table *settings = table_new(arena, "settings", "Version:text, Language:text, HealthyRank");
    TABLE_APPEND(settings, TEXT(text_of(arena, MC_VERSION)), TEXT(language ? text_of(arena, language) : NULL),
                 INT(source->healthy_rank));
    page_add_table(page, "settings", settings);
    return true;
}
