/* Modules have mstx ranges only in the forward pass. Those of the backward pass follow from autograd's links. */
#pragma once

#include "recipes/mapper.h"

/* `modules`, with a backward one for each run of backward operators whose forward ones lie in the same module. */
struct table *add_backward_modules(struct mapper *mapper, const struct table *modules);
