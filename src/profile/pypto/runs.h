/* The runs of PyPTO kernels that a search found, as one capture whose ranks are the runs, from the oldest. */
#pragma once

#include "profile/capture.h"

/* Fails, with the usual causes, if there is none. */
bool runs_find(struct arena *arena, struct search *search, struct captures *captures, struct error *error);
