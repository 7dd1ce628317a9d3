/* A verdict in the terminal: the costliest findings, or else how near each threshold came. */
#pragma once

#include "recipes/diagnosis/verdict.h"

void verdict_print(struct arena *arena, const struct verdict *verdict);
