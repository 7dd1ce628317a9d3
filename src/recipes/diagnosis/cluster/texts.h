/* All that diagnose says, in each language: texts.c has the phrases, and fault_texts.c the causes and actions. */
#pragma once

#include "recipes/diagnosis/cluster/fault.h"

enum { MOST_ACTIONS = 2 };

/* In a summary, {0} is where, {1} the fault's measure and {2} when. In an action, {0} is where, and `least_gain_ns` is
 * the share of the replay's saving that can be counted on. */
struct fault_texts {
    const char *cause, *detail;
    enum unit unit;
    struct phrase summary, why;
    const struct action *actions[MOST_ACTIONS];
};

struct stall_texts {
    const char *detail, *source;
    struct phrase why;
    const struct action *actions[MOST_ACTIONS];
};

extern const struct fault_texts FAULT_TEXTS[FAULT_KINDS];
extern const struct stall_texts STALL_TEXTS[STALLS];
extern const struct action *const ROTATING_ACTIONS[MOST_ACTIONS];
extern const struct action BISECT;

extern const struct diagnose_phrases {
    struct phrase title, with_aside, device, unprofiled_rank, other_ranks, link_from, link_between, links_of;
    struct phrase whole_node, rotating, in_step, in_steps, which_kernels, only_here, no_shapes, frequencies;
    struct phrase bandwidths, graph_gaps, stage_times, node_why, rotating_why, hidden, stages_title, stages_aside;
    struct phrase blame_title, blame_text, blamed_share, longest_gap, heaviest_stage, lightest_stage, step_time;
    struct phrase compute, exposed, free, waiting, world_size, stage_count, even_stages_saving, need_peers;
    struct phrase need_kernels, need_like_kernels, need_frequency, need_links, changes_title, baseline_step;
    struct phrase step_times, other_layout, changed, changed_compute, changed_idle, changed_operator, changed_link;
    struct phrase changed_nothing, group_size;
} SAY;
