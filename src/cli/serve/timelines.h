/* Any rank's timeline of a finished job, read when it is first asked for. The last few ranks stay in memory. */
#pragma once

#include "cli/serve/job.h"

/* Lasts as long as the arena, which it does not use again. */
struct timelines *timelines_create(struct arena *arena);
/* From any thread. Those that ask about one job take turns. */
void timelines_answer(const struct served_job *job, const struct roots *roots, const struct request *request,
                      struct reply *reply);
