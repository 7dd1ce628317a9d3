/* Cases as findings. */
#pragma once

#include "recipes/diagnosis/cluster/cases.h"
#include "recipes/diagnosis/cluster/waits.h"

void explain_cases(struct inquiry *inquiry, struct cases cases, const struct waits *waits);
/* Whether the ranks that were profiled all wait for one that was not. */
void explain_absent(struct inquiry *inquiry, const struct waits *waits, double saving_ns);
/* Sets what follows from the saving: its share, the NPU-hours and the severity. */
void finding_set_saving(const struct inquiry *inquiry, struct finding *finding, double saving_ns);
