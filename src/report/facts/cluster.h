/* The ranks, their steps, links and waits, as the documents show them. A table is empty where the results lack it. */
#pragma once

#include "report/stored.h"

/* Rank, Host, Device, Stage, Tp, Pp, Dp, and for a mean step StepNs, WorkNs (computing, fused kernels too), ExposedNs,
 * IdleNs, WaitNs and BlamedNs. ExcessNs is its WorkNs + IdleNs less the lower median of its stage's. */
struct table *facts_ranks(struct stored *stored);
/* Rank, Step, Stage, StepNs, WorkNs, ExposedNs, IdleNs, and ExcessNs against its stage in that step. Whole steps are
 * left out to stay near `most_rows`: first those that no finding names, the latest first. */
struct table *facts_steps(struct stored *stored, size_t most_rows);
int64_t facts_step_count(struct stored *stored);
/* Source, Target, Transport, Bytes, TimeNs, and Speed: its bandwidth over the median of like links', or null for a link
 * that moved too little to tell. Slowest first. Links from a rank to itself or to an unknown one are left out. */
struct table *facts_links(struct stored *stored);
/* Rank, WaitedFor, WaitNs. To stay within about `most_rows`, a rank's smallest are put together under a null. */
struct table *facts_blames(struct stored *stored, size_t most_rows);
