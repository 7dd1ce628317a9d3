/* The events of a protobuf trace, through a field map. */
#pragma once

#include "base/table.h"
#include "profile/protobuf/field_map.h"
#include "profile/protobuf/fields.h"

/* name, type, startNs, endNs and isHost. A time that does not fit is null. NULL if the trace is damaged. */
struct table *proto_events(struct arena *arena, struct proto_bytes trace, const struct field_map *map,
                           struct error *error);
