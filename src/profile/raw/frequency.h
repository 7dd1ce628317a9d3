/* The AI Core's frequency over time. */
#pragma once

#include "profile/raw/model.h"

struct frequency_changes {
    struct raw_frequency *items; /* by time; the first is at the device's start */
    size_t count;
};

/* From KIND_FREQUENCY or KIND_LOW_POWER. */
bool frequency_changes_read(struct arena *arena, const struct raw_setup *setup, enum kind kind, struct reading *reading,
                            struct frequency_changes *changes, struct error *error);
/* Fills `frequencies`. */
bool frequencies_read(struct raw_capture *capture, struct error *error);
/* Adds one device's, from its start to its end. */
void frequencies_add(struct raw_capture *capture, size_t device, const struct frequency_changes *changes);
