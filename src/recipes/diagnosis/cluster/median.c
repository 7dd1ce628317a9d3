#include "recipes/diagnosis/cluster/median.h"

#include "base/table.h"

/* Hoare's selection. The pivot's place is drawn, so that no pattern among the ranks makes it quadratic. */
static double value_in_place(double *values, size_t count, size_t place)
{
    uint64_t draw = count;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        draw = draw * 6364136223846793005 + 1442695040888963407;
        double pivot = values[low + (ptrdiff_t)(draw >> 33) % (high - low + 1)];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left > right)
                break;
            double moved = values[left];
            values[left++] = values[right];
            values[right--] = moved;
        }
        low = right < (ptrdiff_t)place ? left : low;
        high = (ptrdiff_t)place < left ? right : high;
    }
    return values[place];
}

static double median(double *values, size_t count, bool is_upper)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    return kept ? value_in_place(values, kept, (kept - 1 + is_upper) / 2) : NULL_REAL;
}

double lower_median(double *values, size_t count)
{
    return median(values, count, false);
}

double upper_median(double *values, size_t count)
{
    return median(values, count, true);
}
