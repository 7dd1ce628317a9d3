/* The work of a matrix product, from the shapes that the profiler records. */
#pragma once

/* Shapes are such as "8,512;512,64", perhaps in quotes. NaN unless the first input and the first output have sizes. */
double matmul_flops(const char *input_shapes, const char *output_shapes);
