/* CommAnalyzerMatrix from communication_matrix.json, in which an operator's keys are links such as "0-1". */
#include "base/number.h"
#include "profile/text/growing.h"
#include "profile/text/operator_walk.h"

static void read_link(const struct operator_walk *walk, struct table *links, int64_t source, int64_t target)
{
    const struct text *transport = NULL, *name = NULL;
    double size = 0, time = 0, bandwidth = 0;
    for (struct scalar key; json_key(walk->json, &key);) {
        if (scalar_is(key, "Transport Type"))
            transport = scalar_text(walk->pool, json_scalar(walk->json));
        else if (scalar_is(key, "Transit Size(MB)"))
            size = scalar_real(json_scalar(walk->json));
        else if (scalar_is(key, "Transit Time(ms)"))
            time = scalar_real(json_scalar(walk->json));
        else if (scalar_is(key, "Bandwidth(GB/s)"))
            bandwidth = scalar_real(json_scalar(walk->json));
        else if (scalar_is(key, "Op Name"))
            name = scalar_text(walk->pool, json_scalar(walk->json));
    }
    GROWING_ADD(links, {.t = walk->name}, {.t = walk->group}, {.i = source}, {.i = target}, {.t = transport},
                {.r = size}, {.r = time}, {.r = bandwidth}, {.t = walk->step}, {.t = walk->type}, {.t = name});
}

static void read_operator(const struct operator_walk *walk, void *links)
{
    for (struct scalar key; json_key(walk->json, &key);) {
        const char *dash = memchr(key.chars, '-', key.size);
        size_t size = dash ? (size_t)(dash - key.chars) : 0;
        int64_t source, target;
        if (!dash || !number_parse_int(key.chars, size, &source) ||
            !number_parse_int(dash + 1, key.size - size - 1, &target))
            json_unexpected(walk->json, "a link such as \"0-1\" before it");
        else if (json_enter(walk->json, '{'))
            read_link(walk, links, source, target);
    }
}

static bool build(struct text_profile *profile, struct error *error)
{
    struct table *links = growing_start(
        table_new(profile->reading->arena, "CommAnalyzerMatrix",
                  "hccl_op_name:text, group_name:text, src_rank, dst_rank, transport_type:text, "
                  "transit_size:real, transit_time:real, bandwidth:real, step:text, type:text, op_name:text"));
    if (!operators_walk(profile, TEXT_MATRIX, read_operator, links, error))
        return false;
    profile->reading->counts.rows += links->row_count;
    text_put(profile, links->name, links);
    return true;
}

const struct text_builder communication_matrix_builder = {{"CommAnalyzerMatrix"}, build};
