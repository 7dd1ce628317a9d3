/* The host's API calls, and pairs of events, which stand for calls. */
#pragma once

#include "profile/raw/model.h"

/* Fills `labels`, `apis` and `shown_apis`. */
bool apis_read(struct raw_capture *capture, struct reading *reading, struct error *error);

/* For calls that come from elsewhere. Only an ACL call has a function; the others' type is their family. */
struct api_label api_label_of(const struct raw_names *names, uint16_t level, name_id family, name_id function,
                              name_id item);
void apis_choose_shown(struct raw_capture *capture, struct arena *scratch);
