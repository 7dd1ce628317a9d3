/* What a night has to tell, for the terminal and for the notices. */
#pragma once

#include <jansson.h>

#include "coordinator/nightly/night.h"

/* The alerts, gravest first; the runs without one; and the hosts that are still slow. One line each. */
const char *bulletin_text(const struct night *night);
/* Its `runs`, `alerts` and `slow_hosts`. */
json_t *bulletin_json(const struct night *night);
struct notice bulletin_notice(const struct night *night, const char *id);
/* A path below the output folder as its reader can reach it: through the config's url, if it has one. */
const char *bulletin_link(struct arena *arena, const struct nightly_config *config, const char *path);
