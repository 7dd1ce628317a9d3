/* How many tokens a GroupedMatmul kernel was given. */
#pragma once

#include "base/table.h"

/* From its input shapes, such as "\"512,7168;8,7168,2048;;;8\"": the first dimensions of the inputs that are present,
 * added up, but for the last two, which are the weights and the list of groups. NULL_INT if it is not such a text. */
int64_t tokens_of_shapes(const char *chars, size_t size);
