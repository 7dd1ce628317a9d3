/* The host's mstx marks and ranges. */
#pragma once

#include "profile/raw/model.h"

/* Fills `marks`. */
bool marks_read(struct raw_capture *capture, struct error *error);
