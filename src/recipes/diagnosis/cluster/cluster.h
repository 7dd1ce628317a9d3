/* The job as the first round shows it: its ranks, their steps and groups, and which ranks should behave alike. */
#pragma once

#include "base/group.h"
#include "recipes/diagnosis/cluster/chain.h"

/* One member's waiting that leads back to another. */
struct blame {
    size_t origin;
    double ns;
};

/* A rank that was read. */
struct member {
    int64_t rank, device, origin_ns, retries;
    const struct text *uid;
    const char *host; /* as it is shown; NULL if unknown */
    size_t host_index, stage;
    enum detail detail;
    bool has_graph;
    size_t first_step, step_count, first_slot, slot_count;
    int64_t blocked_ns;     /* in which it only waited for some operator, up to the last window that was replayed */
    double clock_offset_ns; /* NaN if unknown */
    double blamed_ns;       /* others' waiting that was followed back to it */
    struct blame *blames;   /* its own, by whom it leads back to */
    size_t blame_count;
};

/* One step of one member. Without kernels or totals, all time between operators counts as `compute_ns`. */
struct step {
    size_t member, row_count;
    int64_t id, start_ns;
    double length_ns, compute_ns, idle_ns, mhz;
    /* The lower medians of its peers: those of the same stage in the same step, itself among them. */
    size_t peer_count;
    double usual_compute_ns, usual_idle_ns, usual_own_ns, usual_mhz;
    double speed; /* how many times as long as on its peers the same kernels took; 1 unless that is a fault */
    /* Where its whole stage is slow, its kernels stand for a healthy device's at this many times their speed. Else 0.
     */
    double stand_in_speed;
};

/* One member's part in one group. */
struct slot {
    size_t member, group;
    int64_t place; /* in the group; null if unknown */
    int64_t count, last_count;
    double wait_ns, transfer_ns, caused_ns;
};

struct group {
    const struct text *name, *role;
    int64_t size; /* null if unknown */
    const uint32_t *slots;
    size_t slot_count;
    bool has_sends, lacks_members;
};

struct cluster {
    struct arena *arena;
    struct reducer survey; /* as it was in the first round, whose partials hold the chains */
    struct member *members;
    struct step *steps;
    struct slot *slots;
    struct group *groups;
    size_t member_count, step_count, slot_count, group_count, stage_count, host_count;
    struct table *step_table; /* a row for each of `steps` */
    struct groups peers;      /* of `steps` */
    struct group_rows peer_rows;
    struct rank_set step_ids, absent;
    int64_t world_size;
    double step_ns; /* the mean */
};

/* `host_map` is from host_map.h, and may be NULL. */
struct cluster *cluster_gather(const struct reducer *reducer, const struct table *host_map);

size_t cluster_member_of(const struct cluster *cluster, int64_t rank);
/* NULL if the member has no such step. */
struct step *cluster_step(const struct cluster *cluster, const struct member *member, int64_t id);
/* The member at that place in the slot's group, or the members' count if it was not profiled. */
size_t cluster_peer(const struct cluster *cluster, size_t slot, int64_t place);
