/* The input is a kernel's shapes, and the name of a range. */
#include <stdint.h>
#include <stdlib.h>

#include "base/arena.h"
#include "recipes/inference/matmul.h"
#include "recipes/inference/phase.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    const char *text = size ? arena_strndup(arena, (const char *)data, size) : "";
    if (matmul_flops(text, text) < 0 || phase_of_label(text) >= PHASES)
        abort();
    arena_destroy(arena);
    return 0;
}
