/* The two phases of inference, and the names that give them away. */
#pragma once

#include <stdbool.h>

/* As a scope, PHASE_ANY is the whole window. As a step's phase, it is unknown. */
enum phase { PHASE_ANY, PHASE_PREFILL, PHASE_DECODE, PHASES };

/* "all", "prefill" or "decode". */
const char *phase_name(enum phase phase);
/* Of a range that the program marked, a folder or a flag's value. */
enum phase phase_of_label(const char *label);
enum phase phase_of_kernel(const char *name);
bool kernel_is_attention(const char *name);
