/* Ctrl-C and its kin. A signal only sets a flag; long loops look at it and fail, so that cleanup runs as for any
 * error. A second signal ends the process at once. */
#pragma once

#include "base/error.h"

void interrupt_install(void);
/* The signal that arrived, or 0. */
int interrupt_pending(void);
/* False, with an error of kind ERROR_INTERRUPTED, once a signal has arrived. */
bool interrupt_check(struct error *error);
/* Dies of the signal that arrived, if any, so that the calling shell sees it. */
void interrupt_reraise(void);
