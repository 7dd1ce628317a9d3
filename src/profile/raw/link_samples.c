#include "profile/raw/link_samples.h"

#include <strings.h>

#include "base/group.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"

double rounded_ratio(double dividend, double divisor)
{
    return divisor > 0 ? round_like_python(dividend / divisor, 4) : 0;
}

/* The leftmost of these words in the name. So reduceScatter is filed under reduce, and alltoallv under alltoall. */
static const struct text *kind_of(struct text_pool *pool, const char *name)
{
    static const char *const KINDS[] = {"send",    "reduce",    "invalid", "broadcast", "allreduce",
                                        "receive", "allgather", "scatter", "alltoall",  "batchsendrecv"};
    for (const char *at = name; *at; at++)
        for (size_t i = 0; i < COUNT_OF(KINDS); i++)
            if ((*at | 0x20) == *KINDS[i] && !strncasecmp(at, KINDS[i], strlen(KINDS[i])))
                return text_intern(pool, KINDS[i], strlen(KINDS[i]));
    const char *end = strstr(name, "__");
    return text_intern(pool, name, end ? (size_t)(end - name) : strlen(name));
}

struct table *sample_links(struct arena *arena, const struct table *links)
{
    static const char *const LABELS[] = {"top1", "middle", "bottom1", "bottom2", "bottom3", "total"};
    enum { TOTAL = COUNT_OF(LABELS) - 1 };
    struct table *sorted = table_sort(arena, links, "-bandwidth");
    const struct text **names = table_texts(sorted, "hccl_op_name"), **kinds = table_add_texts(sorted, "op_name");
    struct text_pool *pool = text_pool_create(arena);
    for (size_t row = 0; row < sorted->row_count; row++)
        kinds[row] = kind_of(pool, names[row]->chars);
    struct groups groups = groups_find(arena, sorted, "step, type, op_name, group_name, src_rank, dst_rank");
    struct group_rows members = groups_list_rows(arena, &groups);

    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, COUNT_OF(LABELS) * groups.count);
    uint8_t *labels = ARENA_ARRAY(arena, uint8_t, COUNT_OF(LABELS) * groups.count);
    size_t count = 0;
    for (size_t group = 0; group < groups.count; group++) {
        int64_t size = groups.sizes[group], places[] = {0, size / 2, size - 1, size - 2, size - 3, 0};
        for (size_t label = 0; label < COUNT_OF(LABELS); label++) {
            labels[count] = (uint8_t)label;
            if (places[label] >= 0)
                rows[count++] = members.rows[members.starts[group] + places[label]];
        }
    }
    struct table *samples = table_take(arena, sorted, rows, count);
    const double *sizes_mb = table_reals(sorted, "transit_size"), *times_ms = table_reals(sorted, "transit_time");
    const struct text **titles = table_add_texts(samples, "hccl_op_name"),
                      **operators = table_add_texts(samples, "op_name");
    double *size_mb = table_add_reals(samples, "transit_size"), *time_ms = table_add_reals(samples, "transit_time");
    double *bandwidths = table_add_reals(samples, "bandwidth");
    for (size_t i = 0; i < count; i++) {
        bool is_total = labels[i] == TOTAL;
        uint32_t group = groups.of_row[rows[i]];
        titles[i] = text_printf(arena, "%s-%s", kinds[rows[i]]->chars, LABELS[labels[i]]);
        operators[i] = is_total ? text_intern(pool, "", 0) : names[rows[i]];
        size_mb[i] = sizes_mb[rows[i]];
        time_ms[i] = times_ms[rows[i]];
        for (size_t at = members.starts[group] + 1; is_total && at < members.starts[group + 1]; at++) {
            size_mb[i] += sizes_mb[members.rows[at]];
            time_ms[i] += times_ms[members.rows[at]];
        }
        bandwidths[i] = rounded_ratio(size_mb[i], time_ms[i]);
    }
    return samples;
}
