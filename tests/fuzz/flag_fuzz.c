/* The input is the value of a flag of each kind, a rank list and a number. */
#include <stdlib.h>

#include "base/convert.h"
#include "base/flag.h"
#include "base/quote.h"
#include "base/ranks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    const char *text = arena_strndup(arena, (const char *)data, size);
    struct error error;
    struct rank_set ranks;
    for (enum flag_kind kind = FLAG_SWITCH; kind <= FLAG_SIZE; kind++) {
        struct settings settings = settings_create(arena, (struct flag[]){{"flag", kind, "a|b", .least = 1}, {0}});
        if (setting_assign(arena, settings.items, text, &error) && (kind == FLAG_INT || kind == FLAG_SIZE) &&
            settings_int(&settings, "flag") < 1)
            abort();
    }
    if (rank_set_parse(arena, text, &ranks, &error))
        rank_set_format(arena, ranks);
    convert_real(arena, convert_chars(arena, text, size, COLUMN_REAL).r, COLUMN_TEXT);
    const char *clean = utf8_clean(arena, text, true);
    if (strcmp(clean, utf8_clean(arena, clean, true)) != 0)
        abort();
    arena_destroy(arena);
    return 0;
}
