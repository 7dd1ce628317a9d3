/* `nightly --dry_run`: what a run would do now. It writes nothing, and takes no lock. */
#pragma once

#include "coordinator/nightly/night.h"

bool nightly_plan_print(const struct night *night, bool as_json, struct error *error);
