/* Making one rank's partial from those of its devices, so that a reduce never knows how the rank was sharded. */
#pragma once

#include "coordinator/wave.h"

/* `pieces` has an answer for each of the location's devices. If one of them failed, that is the rank's answer; one
 * that lacks what the mode needs counts only if all do. */
bool pieces_join(const struct wave_run *run, size_t task, const struct location *location, const struct answer *pieces,
                 struct answer *whole, struct error *error);
