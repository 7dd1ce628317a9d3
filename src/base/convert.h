/* A value of one type as a cell of another. What does not fit, such as "N/A" as a number, becomes null. */
#pragma once

#include "base/table.h"

union cell convert_int(struct arena *arena, int64_t value, enum column_type type);
/* To an integer, the fraction is dropped. */
union cell convert_real(struct arena *arena, double value, enum column_type type);
union cell convert_chars(struct arena *arena, const char *chars, size_t size, enum column_type type);
union cell convert_value(struct arena *arena, struct value value, enum column_type type);
union cell *convert_column(struct arena *arena, const struct column *column, size_t row_count, enum column_type type);
