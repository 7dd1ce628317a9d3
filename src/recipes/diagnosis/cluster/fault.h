/* What the checks find, before like faults are joined and their cost is known. */
#pragma once

#include "recipes/diagnosis/cluster/cluster.h"
#include "recipes/diagnosis/finding.h"

enum fault_kind {
    FAULT_SLOW_KERNELS,
    FAULT_FREQUENCY,
    FAULT_MORE_WORK,
    FAULT_LATE, /* and the profile does not say why */
    FAULT_HOST,
    FAULT_LINK,
    FAULT_RETRANSMITS,
    FAULT_IDLE_RANK,
    FAULT_ABSENT,
    FAULT_STAGES,
    FAULT_KINDS
};

/* What held a host up, in the order in which they are ruled out: Python may be synchronising because a launch is stuck.
 */
enum stall {
    STALL_GC,
    STALL_DATA,
    STALL_LAUNCH,
    STALL_QUEUE,
    STALL_SYNC,
    STALL_PYTHON,
    STALL_GAPS,
    STALL_UNKNOWN,
    STALLS
};

/* How a rank's timeline is changed to take a fault away. */
enum remedy {
    REMEDY_KERNELS,      /* in `step`, kernels of this `name` lose the share `amount` */
    REMEDY_LONGEST_GAPS, /* in `step`, `amount` ns go from the longest gaps */
    REMEDY_ALL_GAPS,     /* in `step`, `amount` ns go from all gaps alike */
    REMEDY_LINK,         /* transfers to `peer` in `slot` go at the usual rate, or else lose the share `amount` */
    REMEDY_RETRANSMITS   /* operators that were executed again take as long as their like */
};
#define REMEDY_COLUMNS "rank, remedy, step, name:text, slot, peer, amount:real"

struct fault {
    enum fault_kind kind;
    enum stall stall;
    size_t member, other; /* `other` is a link's far end, or the members' count */
    struct rank_set steps;
    double excess_ns;        /* over all steps, on that rank alone */
    double measure;          /* the figure that its summary gives */
    struct phrase specifics; /* a sentence for the root cause; may be no text */
    struct finding draft;    /* holds its evidence */
    struct table *remedies;  /* REMEDY_COLUMNS */
};

/* The state of the mode, from round to round. */
struct inquiry {
    struct arena *arena;
    struct findings *findings;
    struct cluster *cluster;
    struct fault **faults;
    size_t fault_count;
};

struct fault *fault_add(struct inquiry *inquiry, enum fault_kind kind, size_t member);
/* Steps are added in any order. */
void fault_add_step(struct inquiry *inquiry, struct fault *fault, int64_t id, double excess_ns);
void fault_add_remedy(struct inquiry *inquiry, struct fault *fault, enum remedy remedy, int64_t step,
                      const struct text *name, double amount);

/* The worst of the values that a check sees. */
struct worst {
    const char *threshold;
    double value;
    size_t member;
    bool is_set;
};
/* Returns whether this one crosses the threshold. NaN is passed over. */
bool worst_note(const struct inquiry *inquiry, struct worst *worst, double value, size_t member);
/* Records the check; with no value, `advice` says what to capture, and without that nothing is recorded. */
void worst_record(const struct inquiry *inquiry, const struct worst *worst, struct phrase advice);

bool inquiry_crosses(const struct inquiry *inquiry, const char *threshold, double value);
/* "rank 5 (node3, device 1)" */
struct phrase member_phrase(const struct inquiry *inquiry, size_t member);
/* Points a piece of evidence at one step of the timeline. */
void evidence_locate(struct evidence *evidence, const struct cluster *cluster, const struct step *step);
