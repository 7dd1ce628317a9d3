/* The executor whose shards run in worker processes, over ZeroMQ. */
#pragma once

#include "coordinator/executor.h"
#include "coordinator/survey.h"

/* Listens and starts the workers at once; they stay, for any number of waves, until the arena goes. */
struct executor *remote_executor_create(struct arena *arena, const struct hub_options *options,
                                        const struct resources *resources, struct error *error);

/* Has the workers of `expected_nodes` nodes search `path`, each on its own disk. Fails if no node answers. */
bool remote_search(struct executor *executor, struct arena *arena, const char *path, size_t expected_nodes,
                   struct search *search, struct blind_spots *blind_spots, struct error *error);
