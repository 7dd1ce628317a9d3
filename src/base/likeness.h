/* How alike two names are, by Ratcliff and Obershelp's measure as Python's difflib computes it. */
#pragma once

#include "base/text.h"

/* Twice the matching characters over all the characters, from 0 to 1: SequenceMatcher(None, a, b).ratio(). Only the
 * first few thousand characters count. The arena is used for temporaries only. */
double likeness(struct arena *arena, const struct text *a, const struct text *b);
/* Never less than that, and much cheaper. */
double likeness_bound(const struct text *a, const struct text *b);
