/* Dividing the time in communication into waiting for other ranks and moving data. The member that came last waited
 * for nobody, so the shortest duration in a meeting is taken as everyone's transmission. */
#pragma once

#include "recipes/meetings.h"

/* `operators` has MEETING_COLUMNS and `step`, for the whole capture. Emits those of the chosen steps. */
bool waiting_map(struct mapper *mapper, const struct table *operators);

/* For each `rank` and `step` with operators:
 *   peerWaitNs, peerTransmitNs    sums over the operators, matched by name
 *   CommunicationNs               the time that the operators cover, which is the sum of
 *   CollectiveWaitNs, SendReceiveWaitNs, TransmitNs and UnmatchedNs */
struct table *waiting_reduce(struct reducer *reducer);
