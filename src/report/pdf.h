/* Printing the page to PDF with a headless Chromium or Chrome. */
#pragma once

#include "base/buffer.h"

#define BROWSER_VARIABLE "MSPROF_CLUSTER_BROWSER"

/* The program that BROWSER_VARIABLE names, or else the first known one on PATH. NULL if there is none. */
const char *pdf_find_browser(struct arena *arena);
/* `language` is "en" or "zh". The browser works in a private folder below `scratch_folder`, which goes with the PDF's
 * arena. */
bool pdf_print(const char *browser, const struct buffer *html, const char *language, const char *scratch_folder,
               struct buffer *pdf, struct error *error);
