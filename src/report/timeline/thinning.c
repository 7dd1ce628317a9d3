#include "report/timeline/thinning.h"

size_t thinning_apply(const struct timeline *timeline, const struct timeline_row *row, struct interval window,
                      int shift, struct timeline_mark *marks)
{
    size_t count = 0, open = 0;
    int64_t open_cell = -1;
    shift += shift != UNTHINNED && row->layer < EVENTS_TASK ? HOST_SHIFT : 0;
    for (size_t i = row->first; i < row->first + row->count && timeline->starts_ns[i] <= window.end_ns; i++) {
        int64_t start = timeline->starts_ns[i], duration = timeline->durations_ns[i];
        if (start + duration < window.start_ns)
            continue;
        bool is_short = shift != UNTHINNED && !(duration >> shift);
        int64_t cell = is_short ? (start - timeline->span.start_ns) >> shift : -1;
        if (is_short && cell == open_cell) {
            if (marks) {
                marks[open].end_ns = MAX_OF(marks[open].end_ns, start + duration);
                marks[open].total_ns += (uint64_t)duration;
                marks[open].count++;
            }
            continue;
        }
        if (is_short) {
            open = count;
            open_cell = cell;
        }
        if (marks)
            marks[count] = (struct timeline_mark){start, start + duration, (uint64_t)duration, 1, timeline->details[i]};
        count++;
    }
    return count;
}

static bool fits(const struct timeline *timeline, struct interval window, int shift, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < timeline->row_count && count <= most; i++)
        count += thinning_apply(timeline, &timeline->rows[i], window, shift, NULL);
    return count <= most;
}

int thinning_choose(const struct timeline *timeline, struct interval window, size_t most)
{
    if (fits(timeline, window, UNTHINNED, most))
        return UNTHINNED;
    /* Each cell lies in one of the next size, so the count never grows with the shift. */
    int low = 0, high = 0;
    while (high < 62 - HOST_SHIFT && (timeline->span.end_ns - timeline->span.start_ns) >> high)
        high++;
    while (low < high) {
        int middle = (low + high) / 2;
        if (fits(timeline, window, middle, most))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
