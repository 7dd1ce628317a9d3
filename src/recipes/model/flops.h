/* The use of the chip's peak, from the mstx ranges in which the program states its operators' FLOPs. */
#pragma once

#include "recipes/mapper.h"

extern const struct need KERNEL_SHAPES;

struct flops {
    /* The peer's figures, which credit each kernel with its whole range's FLOPs. One row for each kernel in each
     * range: kernel, startNs, endNs, mfu, tflops, peakTflops, flops, flopsName, inputShapes and outputShapes. */
    struct table *kernels;
    /* The right ones: OpName, Start(ns), Kernels, KernelNs, Flops, Tflops, PeakTflops and MFU. */
    struct table *ranges;
};

/* From "103079215104-matmul". False unless it is a positive number, a dash and a name. */
bool flops_parse(const struct text *message, double *flops, const char **name);
/* `launches` is as read_launches gives it. False if a table is damaged. */
bool flops_read(struct mapper *mapper, const struct table *launches, struct flops *flops);
