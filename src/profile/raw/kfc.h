/* The join of KFC's small tasks with the operators that they ran for. */
#pragma once

#include "profile/raw/kfc_records.h"

/* Adds to `operators`, `steps` and what they refer to, and fills the devices' `phases`. `records` are by device. */
void kfc_join(struct raw_capture *capture, const struct kfc_records *records);
