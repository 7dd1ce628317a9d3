/* Any text, as CSV or as a timeline, is refused or equals itself. */
#include <stdlib.h>

#include "output/diff/rows.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    const struct diff_options options = {2, 1e-4, ",,", 1};
    const char *text = arena_strndup(arena, (const char *)data, size);
    for (int is_csv = 0; is_csv <= 1; is_csv++) {
        struct diff_side sides[] = {{arena, &options}, {arena, &options}};
        struct error error;
        bool ok = true;
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            diff_begin_set(&sides[i], "fuzzed");
            ok &= (is_csv ? diff_read_csv : diff_read_json)(&sides[i], text, size, &error);
            diff_sort_side(&sides[i]);
        }
        if (ok && diff_compare(sides[0].set, sides[1].set, &options, &(struct buffer){arena}))
            abort();
    }
    arena_destroy(arena);
    return 0;
}
