/* The state after a night, for Prometheus. docs/nightly.md lists the gauges. */
#pragma once

#include "coordinator/nightly/night.h"

bool gauges_write(const struct night *night, struct error *error);
