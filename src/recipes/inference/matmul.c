#include "recipes/inference/matmul.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

struct shape {
    double elements, last;
};

static struct shape first_shape(const char *at)
{
    struct shape shape = {1};
    for (at += strspn(at, "\"' ");; at++) {
        size_t digits = strspn(at, "0123456789");
        int64_t size;
        if (!number_parse_int(at, digits, &size) || (shape.elements *= (double)size) > 0x1p63)
            return (struct shape){NAN, NAN};
        shape.last = (double)size;
        at += digits;
        if (*at != ',')
            return strchr(";\"' ", *at) ? shape : (struct shape){NAN, NAN};
    }
}

/* Each element of the left matrix meets each column of the result once, whatever is transposed or batched. */
double matmul_flops(const char *input_shapes, const char *output_shapes)
{
    return 2 * first_shape(input_shapes).elements * first_shape(output_shapes).last;
}
