/* The host's API calls, and pairs of events, which stand for calls. */
#pragma once

#include "profile/raw/model.h"

/* Fills `labels`, `apis` and `shown_apis`. */
bool apis_read(struct raw_capture *capture, struct reading *reading, struct error *error);
