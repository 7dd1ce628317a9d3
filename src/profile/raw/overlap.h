/* When each device computed, communicated, did only the latter, or did neither. */
#pragma once

#include "profile/raw/model.h"

/* Fills `overlaps`. */
void overlaps_find(struct raw_capture *capture);
