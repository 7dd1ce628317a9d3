/* The kernels' time at each place in the model. A place is a module, the sequence of operators that it ran, a position
 * in that sequence, and the kernels that the operator there launched. */
#pragma once

#include "recipes/mapper.h"

/* A row for each place, in the order of their first runs: parent; module, which is the peer's label, such as
 * [Backward]Linear_1; name and isBackward, which it is made of; op, kernels, totalNs and meanNs (reals), and count.
 * Where `launches` has a column mfu, so has the result: each kernel's mean, as "52.1%,7.0%". */
struct table *module_stats(struct arena *arena, const struct table *modules, const struct table *launches);
/* The same for a rank, with its backward pass. The round needs LAUNCH_NEEDS. NULL, with the error set, if it has none.
 */
struct table *read_module_stats(struct mapper *mapper);
