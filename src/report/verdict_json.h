/* Verdicts as JSON. The keys are the tables' columns in snake case: SavingNs is "saving_ns". */
#pragma once

#include "output/json.h"
#include "output/outcome.h"
#include "recipes/diagnosis/verdict.h"

/* The findings of all modes, costliest first, each with its `mode`, `evidence` and `actions`. */
json_t *findings_json(struct arena *arena, const struct outcome *outcome);
/* Adds `checks` and `figures` to a mode's object. */
void verdict_add_json(struct arena *arena, const struct verdict *verdict, json_t *mode);
