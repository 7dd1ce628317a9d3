#include "base/quote.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

static const char *enclose(struct arena *arena, const char *text, char quote, const char *escaped_quote)
{
    struct buffer quoted = {.arena = arena};
    buffer_append(&quoted, &quote, 1);
    for (const char *end; *text; text = *end ? end + 1 : end) {
        end = strchrnul(text, quote);
        buffer_append(&quoted, text, (size_t)(end - text));
        buffer_puts(&quoted, *end ? escaped_quote : "");
    }
    buffer_append(&quoted, &quote, 1);
    return buffer_string(&quoted);
}

const char *shell_quote(struct arena *arena, const char *word)
{
    const char *at = word;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-+.,/:@%", *at)))
        at++;
    return *word && !*at ? word : enclose(arena, word, '\'', "'\\''");
}

const char *sql_quote(struct arena *arena, const char *text, char quote)
{
    return enclose(arena, text, quote, (char[]){quote, quote, '\0'});
}

const char *url_quote(struct arena *arena, const char *path)
{
    struct buffer url = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_printf(&url, isalnum(*at) || strchr("/._-", *at) ? "%c" : "%%%02X", *at);
    return buffer_string(&url);
}

/* The size of the character at `at`, or 0 if it is malformed. */
static size_t character_size(const unsigned char *at, unsigned *code)
{
    static const unsigned LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf8 ? 4 : 0;
    *code = size > 1 ? *at & (0x7fU >> size) : *at;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3f);
    }
    return *code < LEAST[size] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff) ? 0 : size;
}

const char *utf8_clean(struct arena *arena, const char *text, bool printable)
{
    struct buffer clean = {.arena = arena};
    while (*text) {
        unsigned code;
        size_t size = character_size((const unsigned char *)text, &code);
        if (!size || (printable && (code < 0x20 || (code >= 0x7f && code < 0xa0))))
            buffer_puts(&clean, "\xef\xbf\xbd");
        else
            buffer_append(&clean, text, size);
        text += size ? size : 1;
    }
    return buffer_string(&clean);
}
