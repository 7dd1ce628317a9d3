/* The stored findings, read back as verdicts, and the few of them that lead a report. */
#pragma once

#include "recipes/diagnosis/verdict.h"
#include "report/stored.h"

enum { MOST_VERDICTS = 3 };

/* Those that name a culprit come first. */
struct verdicts {
    struct verdict items[MOST_VERDICTS];
    size_t count;
};

/* In this language, whichever they were stored in. */
struct verdicts facts_verdicts(struct stored *stored, enum language language);

/* Verdict and Row: the findings that the overview shows, and the actions. */
struct table *verdicts_top_findings(struct arena *arena, const struct verdicts *verdicts);
struct table *verdicts_top_actions(struct arena *arena, const struct verdicts *verdicts);
