#include "report/report.h"

#include "base/file.h"
#include "base/machine.h"
#include "output/staging.h"
#include "report/markdown/document.h"
#include "report/page/bundle.h"
#include "report/page/html.h"
#include "report/pdf.h"

#define HTML_FILE "report.html"
#define PDF_FILE "report.pdf"

struct documents {
    const struct report_source *source;
    struct result_file *files;
    size_t count;
    bool has_markdown;
};

unsigned report_formats_parse(struct arena *arena, const char *names, struct error *error)
{
    unsigned formats = 0;
    char *rest = arena_strdup(arena, names);
    for (const char *name; (name = strsep(&rest, ","));) {
        unsigned format = !strcmp(name, "html")  ? REPORT_HTML
                          : !strcmp(name, "md")  ? REPORT_MARKDOWN
                          : !strcmp(name, "pdf") ? REPORT_PDF
                                                 : 0;
        if (!format)
            return error_set_kind(error, ERROR_USAGE, "there is no format \"%s\": give html, md or pdf", name);
        formats |= format;
    }
    return formats;
}

static void add_file(struct documents *documents, struct result_file file)
{
    struct arena *arena = documents->source->arena;
    struct report_written *written = documents->source->written;
    ARENA_PUSH(arena, documents->files, documents->count, file);
    if (!strchr(file.path, '/'))
        ARENA_PUSH(arena, written->files, written->file_count, file.path);
}

/* False, with a note that says how to print by hand, if this machine cannot. */
static bool make_pdf(const struct report_source *source, const struct buffer *html, struct buffer *pdf)
{
    const struct report_request *request = source->request;
    const char *browser = pdf_find_browser(source->arena);
    struct error error;
    if (!browser)
        error_set(&error, "no Chromium or Chrome was found (" BROWSER_VARIABLE " may name one)");
    else if (pdf_print(browser, html, language_named(request->language) == CHINESE ? "zh" : "en",
                       request->scratch_folder ? request->scratch_folder : machine_scratch_folder(), pdf, &error))
        return true;
    report_note(source,
                PDF_FILE " was not written: %s. Open " HTML_FILE " in any browser, and choose Print, then Save as PDF",
                error.message);
    source->written->lacks_format = true;
    return false;
}

static bool make_documents(struct documents *documents, struct error *error)
{
    const struct report_source *source = documents->source;
    unsigned formats = source->request->formats;
    struct buffer html = {.arena = source->arena}, pdf = html;
    if (formats != REPORT_MARKDOWN && !bundled_report_page()) {
        report_note(source, "this build has no page, because Node.js was missing when it was made, so the report is "
                            "Markdown. Install Node.js 18 or later and build again, or use a release's package");
        source->written->lacks_format = true;
        formats = REPORT_MARKDOWN;
    }
    if (formats != REPORT_MARKDOWN && !report_html(source, &html, error))
        return false;
    if (formats & REPORT_PDF && !make_pdf(source, &html, &pdf))
        formats = (formats & ~(unsigned)REPORT_PDF) | REPORT_HTML;
    if (formats & REPORT_HTML)
        add_file(documents, (struct result_file){HTML_FILE, html.bytes, html.size});
    if ((documents->has_markdown = formats & REPORT_MARKDOWN)) {
        struct document document = document_write(source);
        for (size_t i = 0; i < document.file_count; i++)
            add_file(documents, document.files[i]);
    }
    if (formats & REPORT_PDF)
        add_file(documents, (struct result_file){PDF_FILE, pdf.bytes, pdf.size});
    return stored_check(source->stored, error);
}

/* An earlier report's charts, which the new one may not all replace. */
static void remove_charts(struct staging *staging, const struct report_source *source)
{
    struct arena *arena = source->arena;
    struct folder_entry *entries = NULL;
    size_t count = 0;
    if (!folder_list(arena, path_join(arena, source->request->folder, CHARTS_FOLDER), &entries, &count,
                     &(struct error){0}))
        return;
    for (size_t i = 0; i < count; i++)
        if (!entries[i].is_folder && text_ends_with(text_of(arena, entries[i].name), ".svg"))
            staging_remove(staging, path_join(arena, CHARTS_FOLDER, entries[i].name));
}

static bool stage(struct staging *staging, const struct documents *documents, struct error *error)
{
    if (documents->has_markdown)
        remove_charts(staging, documents->source);
    for (const struct result_file *file = documents->files; file < documents->files + documents->count; file++) {
        const char *path = staging_path(staging, file->path, error);
        if (!path || !file_write(path, file->bytes, file->size, error))
            return false;
    }
    return staging_commit(staging, error);
}

bool report_write(struct arena *arena, const struct report_request *request, struct report_written *written,
                  struct error *error)
{
    *written = (struct report_written){0};
    struct documents documents = {report_source_open(arena, request, written, error)};
    struct staging *staging =
        documents.source && make_documents(&documents, error) ? staging_begin(arena, request->folder, error) : NULL;
    bool ok = staging && stage(staging, &documents, error);
    if (staging)
        staging_end(staging);
    if (!ok)
        *written = (struct report_written){0};
    return ok;
}
