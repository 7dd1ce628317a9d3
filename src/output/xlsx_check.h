/* libxlsxwriter drafts each part of a workbook in a temporary file, and packs what is there without asking whether it
 * was all written. So the workbook is read back. */
#pragma once

#include "base/arena.h"

/* Fails unless every part is XML that closes all that it opens. Errors do not name the file. */
bool xlsx_check(struct arena *arena, const char *path, struct error *error);
