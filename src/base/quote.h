/* Keeping users' text as text, wherever it is put. */
#pragma once

#include "base/arena.h"

/* One word for a POSIX shell. */
const char *shell_quote(struct arena *arena, const char *word);
/* Between two `quote` characters, with those inside doubled: '"' for a SQL name, '\'' for a SQL string. */
const char *sql_quote(struct arena *arena, const char *text, char quote);
/* A path for a URL, with all but letters, digits and / . _ - as %XX. */
const char *url_quote(struct arena *arena, const char *path);
/* Valid UTF-8, with U+FFFD for each bad byte. With `printable`, control characters are replaced too. */
const char *utf8_clean(struct arena *arena, const char *text, bool printable);
