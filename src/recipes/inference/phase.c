#include "recipes/inference/phase.h"

#include <string.h>

const char *phase_name(enum phase phase)
{
    static const char *const NAMES[PHASES] = {"all", "prefill", "decode"};
    return NAMES[phase];
}

enum phase phase_of_label(const char *label)
{
    /* vLLM's own range, execute_context_2(900)_generation_7(7), counts the step's requests of each phase. */
    static const char COUNTS[] = "execute_context_";
    if (!strncmp(label, COUNTS, strlen(COUNTS)) && strstr(label, "_generation_"))
        return label[strlen(COUNTS)] == '0' ? PHASE_DECODE : PHASE_PREFILL;
    /* A DecoderLayer runs in both phases. */
    bool is_prefill = strcasestr(label, "prefill"), is_decode = strcasestr(label, "decode");
    is_decode &= !strcasestr(label, "decoder");
    return is_prefill == is_decode ? PHASE_ANY : is_prefill ? PHASE_PREFILL : PHASE_DECODE;
}

/* FusedInferAttentionScore serves both phases, and FlashAttentionScore serves training, so neither tells. */
enum phase phase_of_kernel(const char *name)
{
    if (strcasestr(name, "PagedAttention") || strcasestr(name, "IncreFlashAttention") ||
        strcasestr(name, "FlashAttentionDecoder"))
        return PHASE_DECODE;
    return strcasestr(name, "PromptFlashAttention") || strcasestr(name, "UnpadFlashAttention") ? PHASE_PREFILL
                                                                                               : PHASE_ANY;
}

bool kernel_is_attention(const char *name)
{
    return strcasestr(name, "attention") || !strncmp(name, "MLA", 3) || strstr(name, "RingMLA");
}
