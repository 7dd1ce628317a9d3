/* Asking Slurm for processes: the nodes of our allocation, the srun for each, and the salloc that gets one. */
#pragma once

#include "base/arena.h"

struct words {
    const char **items;
    size_t count;
};

struct slurm_node {
    const char *name;
    size_t cpus;
};

bool slurm_is_inside_allocation(void);
/* From SLURM_JOB_NODELIST and SLURM_JOB_CPUS_PER_NODE. */
bool slurm_list_nodes(struct arena *arena, struct slurm_node **nodes, size_t *count, struct error *error);
/* Fills in the CPUs from a list such as "72(x2),36". False unless it has exactly `count` entries. */
bool slurm_parse_cpus(const char *list, struct slurm_node *nodes, size_t count);

/* What goes before a command to run it once on that node, beside any other step, with its CPUs and no devices. */
struct words slurm_srun(struct arena *arena, const struct slurm_node *node);
/* Whether NAME=VALUE would shape srun's step as the job's own tasks, which a worker's must not inherit. */
bool slurm_shapes_steps(const char *variable);

struct slurm_request {
    const char *nodes, *cpus_per_node, *partition, *account, *time; /* all but the first may be NULL */
};

/* Becomes salloc, which runs `command` once it has the nodes and releases them after. Returns only on failure. */
bool slurm_allocate(struct arena *arena, const struct slurm_request *request, struct words command,
                    struct error *error);
