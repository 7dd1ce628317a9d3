/* The folders that a worker may touch. They come from its own command line, whatever the wire says. */
#pragma once

#include "worker/shard.h"

struct roots {
    const char *const *folders; /* absolute */
    size_t count;
    bool follows_links; /* a link below a root may lead out of the roots */
    const char *owner;  /* for messages; NULL for a worker */
};

/* The path need not exist. */
bool roots_admit(struct arena *arena, const struct roots *roots, const char *path, struct error *error);
/* The rank's folder, its databases, and wherever the links at any depth below it lead. */
bool roots_admit_rank(struct arena *arena, const struct roots *roots, const struct location *location,
                      struct error *error);
/* The profiles, the files that flags name, and the results' folder if a task writes. */
bool roots_admit_wave(struct arena *arena, const struct roots *roots, const struct wave *wave, struct error *error);
