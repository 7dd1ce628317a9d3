/* Where each of a rank's steps went, in microseconds: the profiler's StepTraceTime, or the same from the tasks. */
#pragma once

#include "recipes/recipe.h"

/* Each column, and its heading in the text files. */
#define STEP_TIMES(X)                                                                                        \
    X(computing, "Computing")                                                                                \
    X(communication_not_overlapped, "Communication(Not Overlapped)")                                         \
    X(overlapped, "Overlapped")                                                                              \
    X(communication, "Communication")                                                                        \
    X(free, "Free")                                                                                          \
    X(stage, "Stage")                                                                                        \
    X(bubble, "Bubble")                                                                                      \
    X(communication_not_overlapped_and_exclude_receive, "Communication(Not Overlapped and Exclude Receive)") \
    X(preparing, "Preparing")

/* The column `step`, which is null where the capture marks none, and STEP_TIMES; only the row of --step_id, if given.
 * NULL, with the error set, if there is nothing to tell. */
struct table *step_times_read(struct mapper *mapper);
