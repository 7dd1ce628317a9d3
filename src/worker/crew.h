/* A worker's threads. They run what the coordinator assigns, and send the results as far as their credit goes.
 * One thread calls these functions. */
#pragma once

#include "proto/link.h"
#include "worker/roots.h"

struct crew;

/* NULL if no thread could be started. */
struct crew *crew_create(struct link *link, const char *recipe_path, const struct roots *roots,
                         const struct resources *resources, struct error *error);
/* False, freeing nothing, if a thread is still in a shard after a moment: the process should then just exit. */
bool crew_destroy(struct crew *crew);

/* Takes a LIST, WAVE, SHARD, CREDIT or CANCEL message. Fails if this worker cannot do what it asks. */
bool crew_take(struct crew *crew, const struct message *message, struct error *error);
/* Drops every assignment, since the coordinator has given up on them, and goes back to the slots of a hello. */
void crew_forget(struct crew *crew);
