/* Decoding as much of a capture as is needed: which reader or join runs after which, and which side by side. */
#pragma once

#include "base/pipeline.h"
#include "profile/raw/decode.h"

/* The parts, and those that they are made from. */
unsigned raw_with_dependencies(unsigned parts);

/* Adds the stages for the `parts` that are not decoded yet. They give the bits of those parts, so that a later stage
 * can need them, and use no bit from RAW_FIRST_FREE_BIT up. */
void raw_add_stages(struct flow *flow, struct raw_capture *capture, unsigned parts);
enum { RAW_FIRST_FREE_BIT = 32 };

/* Runs those stages alone. After a failure, the capture is of no further use. */
bool raw_decode(struct raw_capture *capture, unsigned parts, struct error *error);
