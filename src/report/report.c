#include "report/report.h"

#include "base/file.h"
#include "output/staging.h"
#include "report/page/bundle.h"
#include "report/page/html.h"

unsigned report_formats_parse(struct arena *arena, const char *names, struct error *error)
{
    unsigned formats = 0;
    char *rest = arena_strdup(arena, names);
    for (const char *name; (name = strsep(&rest, ","));) {
        unsigned format = !strcmp(name, "html") ? REPORT_HTML : 0;
        if (!format)
            return error_set_kind(error, ERROR_USAGE, "there is no format \"%s\": give html", name);
        formats |= format;
    }
    return formats;
}

bool report_write(struct arena *arena, const struct report_request *request, struct report_written *written,
                  struct error *error)
{
    *written = (struct report_written){0};
    const struct report_source *source = report_source_open(arena, request, written, error);
    struct buffer html = {.arena = arena};
    if (source && !bundled_report_page())
        return error_set(error, "this build has no page, since Node.js was missing when it was made");
    struct staging *staging =
        source && report_html(source, &html, error) ? staging_begin(arena, request->folder, error) : NULL;
    if (!staging)
        return false;
    const char *path = staging_path(staging, "report.html", error);
    bool ok = path && file_write(path, html.bytes, html.size, error) && staging_commit(staging, error);
    staging_end(staging);
    ARENA_PUSH(arena, written->files, written->file_count, "report.html");
    return ok;
}
