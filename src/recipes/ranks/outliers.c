#include "recipes/ranks/outliers.h"

#include <math.h>

#include "base/sort.h"

enum { FEWEST_FOR_DIXON = 3, MOST_FOR_DIXON = 100, FEWEST_DISTINCT = 4, DEVIATIONS = 3 };

/* The critical values of the one-sided test at 99.5%, in thousandths, from 3 values on. */
static const short CRITICAL[MOST_FOR_DIXON - FEWEST_FOR_DIXON + 1] = {
    994, 920, 823, 744, 680, 723, 676, 638, 707, 675, 649, 672, 649, 629, 611, 595, 580, 568, 556, 545,
    536, 526, 519, 510, 503, 496, 489, 484, 478, 473, 468, 463, 458, 454, 450, 446, 442, 439, 435, 432,
    429, 425, 423, 420, 417, 414, 412, 409, 407, 405, 402, 400, 398, 396, 394, 392, 391, 388, 387, 385,
    383, 382, 380, 379, 377, 376, 374, 372, 371, 370, 368, 368, 366, 365, 364, 363, 361, 360, 359, 358,
    356, 356, 355, 353, 352, 352, 351, 350, 349, 348, 347, 346, 345, 344, 344, 343, 341, 341};

/* The peer's unit. Working in it settles a ratio that lies on a limit the same way. */
static double microseconds(int64_t ns)
{
    return (double)ns / 1000;
}

static bool shortest_fails_dixon(struct arena *arena, const int64_t *durations_ns, size_t count)
{
    int64_t sorted[MOST_FOR_DIXON];
    size_t distinct = 1;
    for (size_t i = 0; i < count; i++)
        sorted[i] = durations_ns[i];
    sort_ints(arena, sorted, count);
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i] != sorted[i - 1];
    if (distinct < FEWEST_DISTINCT)
        return false;
    /* Larger samples look past more values at each end, lest a second outlier hide the first. */
    size_t neighbour = count > 10 ? 2 : 1, far_end = count - (count > 13 ? 3 : count > 7 ? 2 : 1);
    double least = microseconds(sorted[0]), range = microseconds(sorted[far_end]) - least;
    return range > 0 && (microseconds(sorted[neighbour]) - least) / range > CRITICAL[count - FEWEST_FOR_DIXON] / 1000.0;
}

size_t outliers_find(struct arena *arena, const int64_t *durations_ns, size_t count, uint32_t *places)
{
    if (count < FEWEST_DISTINCT)
        return 0;
    uint32_t shortest = 0;
    for (uint32_t i = 1; i < count; i++)
        shortest = durations_ns[i] < durations_ns[shortest] ? i : shortest;
    places[0] = shortest;
    if (count <= MOST_FOR_DIXON)
        return shortest_fails_dixon(arena, durations_ns, count);

    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += microseconds(durations_ns[i]);
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (microseconds(durations_ns[i]) - mean) * (microseconds(durations_ns[i]) - mean);
    double limit = DEVIATIONS * sqrt(squares / (double)count);
    size_t found = 0;
    bool any_long = false;
    for (uint32_t i = 0; i < count; i++) {
        if (microseconds(durations_ns[i]) < mean - limit)
            places[found++] = i;
        any_long |= microseconds(durations_ns[i]) > mean + limit;
    }
    /* A member that waited very long also points at the shortest. */
    return found ? found : any_long;
}
