/* The bottlenecks that a kernel can have, with the advice for each, and the stages of tuning. */
#pragma once

#include "recipes/diagnosis/finding.h"

enum rule_name { LOW_UTILIZATION, SCHEDULING_BUBBLES, CORE_IMBALANCE, PREDECESSOR_WAIT, RULE_COUNT };
enum { MOST_ADVICE = 3 };

struct rule {
    const char *cause;
    const char *column; /* of the runs */
    double scale;       /* from that column to the thresholds' unit */
    const char *medium_threshold, *high_threshold;
    const char *formula, *source;
    const char *worst_cores; /* their order, and the column that shows it */
    const char *core_column;
    struct phrase title, summary, effect; /* the summary takes the figure, and the effect the time at stake */
    struct phrase core_label;
    struct action advice[MOST_ADVICE]; /* what changes the tasks' own time has no known gain */
};

extern const struct rule RULES[RULE_COUNT];

enum tuning_stage { FRONT_END, SWIMLANE, IN_CORE, TUNING_STAGES };

struct stage_advice {
    const char *name;
    struct phrase title, work;
};

extern const struct stage_advice STAGE_ADVICE[TUNING_STAGES];
