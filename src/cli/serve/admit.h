/* Which paths the server may read for a client. */
#pragma once

#include "cli/serve/reply.h"
#include "worker/roots.h"

/* The absolute path, if it and every profile that it leads to lie below the roots; NULL if not. A relative path starts
 * at the first root. */
const char *admit_path(const struct roots *roots, const char *given, struct reply *reply);
