/* Searching for profiles in archives too. They are unpacked into the scratch folder, until the arena ends. */
#pragma once

#include "profile/search.h"

/* As search_profiles. `path` may also be an archive, or a folder that has archives and no unpacked profile. */
bool search_with_archives(struct arena *arena, const char *path, size_t threads, const char *scratch_folder,
                          struct search *search, struct error *error);
