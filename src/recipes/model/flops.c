#include "recipes/model/flops.h"

#include <strings.h>

#include "base/group.h"
#include "base/number.h"
#include "base/select.h"
#include "base/sort.h"
#include "profile/chip.h"
#include "recipes/model/launches.h"

const struct need KERNEL_SHAPES = {"COMPUTE_TASK_INFO", "inputShapes:text?, outputShapes:text?, inputDataTypes:text?",
                                   .optional = true};

/* What one cube core does in a cycle, by the type of the first input. */
static const struct {
    const char *type;
    double operations;
} CUBE_RATES[] = {{"FLOAT16", 16 * 16 * 16 * 2},
                  {"BF16", 16 * 16 * 16 * 2},
                  {"DT_BF16", 16 * 16 * 16 * 2},
                  {"FLOAT", 16 * 16 * 16 * 2},
                  {"INT8", 16 * 32 * 16 * 2}};

/* The compute kernels, each once, in the order of their operators' starts. */
struct kernels {
    size_t count;
    const int64_t *op_starts_ns, *starts_ns, *ends_ns, *durations_ns;
    const struct text **names, **inputs, **outputs, **types;
    struct chip chip;
};

struct range {
    const struct text *name;
    double flops;
    int64_t start_ns;
    size_t first, end; /* its kernels */
};

bool flops_parse(const struct text *message, double *flops, const char **name)
{
    const char *chars = text_chars(message);
    size_t digits = strspn(chars, "0123456789");
    if (chars[digits] != '-' || !chars[digits + 1])
        return false;
    *name = chars + digits + 1;
    return number_parse_real(chars, digits, flops) && *flops > 0;
}

/* In FLOP/s; null where the chip or the type is not known. No type at all stands for FLOAT16. */
static double peak_of(const struct kernels *kernels, size_t row)
{
    const char *type = text_chars(kernels->types[row]);
    type += strspn(type, "; ");
    size_t size = strcspn(type, "; ");
    for (size_t i = 0; i < COUNT_OF(CUBE_RATES); i++)
        if (!size || (size == strlen(CUBE_RATES[i].type) && !strncasecmp(type, CUBE_RATES[i].type, size)))
            return kernels->chip.cube_cores * kernels->chip.frequency_mhz * CUBE_RATES[i].operations * 1e6;
    return NULL_REAL;
}

static void strip_quotes(struct arena *arena, const struct text **texts, size_t count)
{
    enum { REMEMBERED = 256 };
    const struct text *asked[REMEMBERED] = {0}, *answers[REMEMBERED] = {0};
    for (size_t row = 0; row < count; row++) {
        const struct text *text = texts[row];
        if (!text)
            continue;
        size_t slot = text->hash % REMEMBERED;
        if (asked[slot] != text) {
            size_t from = strspn(text->chars, "\"'"), to = text->size;
            while (to > from && (text->chars[to - 1] == '"' || text->chars[to - 1] == '\''))
                to--;
            asked[slot] = text;
            answers[slot] = text_new(arena, text->chars + from, to - from);
        }
        texts[row] = answers[slot];
    }
}

static struct kernels list_kernels(struct arena *arena, const struct table *launches, const struct table *shapes)
{
    launches = table_between(arena, launches, "computeRow", 0, (int64_t)shapes->row_count - 1);
    launches = table_distinct(arena, launches, "startNs, endNs");
    const int64_t *numbers = table_ints(launches, "computeRow");
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, launches->row_count);
    for (size_t row = 0; row < launches->row_count; row++)
        rows[row] = (uint32_t)numbers[row];
    shapes = table_take(arena, shapes, rows, launches->row_count);
    struct kernels kernels = {launches->row_count,
                              table_ints(launches, "opStartNs"),
                              table_ints(launches, "startNs"),
                              table_ints(launches, "endNs"),
                              table_ints(launches, "durationNs"),
                              table_texts(launches, "kernel"),
                              table_texts(shapes, "inputShapes"),
                              table_texts(shapes, "outputShapes"),
                              table_texts(shapes, "inputDataTypes")};
    strip_quotes(arena, kernels.inputs, kernels.count);
    strip_quotes(arena, kernels.outputs, kernels.count);
    return kernels;
}

/* The peer looks only at kernels that have shapes, and takes the peak from the first of those. */
static void credit_kernels(struct table *credited, const struct kernels *kernels, struct range range)
{
    double peak = 0;
    for (size_t row = range.first; row < range.end; row++) {
        if (text_is(kernels->inputs[row], "N/A") || text_is(kernels->outputs[row], "N/A"))
            continue;
        peak = peak == 0 ? peak_of(kernels, row) : peak;
        if (isnan(peak) || kernels->durations_ns[row] <= 0)
            continue;
        double rate = range.flops / ((double)kernels->durations_ns[row] * 1e-9);
        TABLE_APPEND(credited, TEXT(kernels->names[row]), INT(kernels->starts_ns[row]), INT(kernels->ends_ns[row]),
                     REAL(rate / peak), REAL(round_like_numpy(rate / 1e12, 2)), REAL(round_like_numpy(peak / 1e12, 2)),
                     REAL(range.flops), TEXT(range.name), TEXT(kernels->inputs[row]), TEXT(kernels->outputs[row]));
    }
}

/* The FLOPs are the whole range's, so the time is that of all its kernels, and the peak that of the longest. */
static void measure_range(struct table *measured, const struct kernels *kernels, struct range range)
{
    size_t longest = range.first;
    double total_ns = 0;
    for (size_t row = range.first; row < range.end; row++) {
        total_ns += (double)MAX_OF(kernels->durations_ns[row], 0);
        longest = kernels->durations_ns[row] > kernels->durations_ns[longest] ? row : longest;
    }
    if (total_ns <= 0 || total_ns >= 0x1p62)
        return;
    double rate = range.flops / total_ns * 1e9, peak = peak_of(kernels, longest);
    TABLE_APPEND(measured, TEXT(range.name), INT(range.start_ns), INT(range.end - range.first), INT(total_ns),
                 REAL(range.flops), REAL(rate / 1e12), REAL(peak / 1e12), REAL(rate / peak));
}

bool flops_read(struct mapper *mapper, const struct table *launches, struct flops *flops)
{
    struct arena *arena = mapper->arena;
    *flops =
        (struct flops){table_new(arena, "kernels",
                                 "kernel:text, startNs, endNs, mfu:real, tflops:real, peakTflops:real, flops:real, "
                                 "flopsName:text, inputShapes:text, outputShapes:text"),
                       table_new(arena, "ranges",
                                 "OpName:text, Start(ns), Kernels, KernelNs, Flops:real, Tflops:real, "
                                 "PeakTflops:real, MFU:real")};
    const struct table *ranges = read_ranges(mapper, "mfu_flops"), *shapes = map_read(mapper, &KERNEL_SHAPES);
    if (!shapes || !ranges->row_count)
        return shapes != NULL;
    struct kernels kernels = list_kernels(arena, launches, shapes);
    struct error problem;
    if (!chip_read(arena, mapper->location, &kernels.chip, &problem)) {
        map_note(mapper, "%s. So there are TFLOP/s, but no MFU", problem.message);
        kernels.chip.cube_cores = NULL_REAL;
    }
    const struct text **messages = table_texts(ranges, "name");
    const int64_t *starts_ns = table_ints(ranges, "startNs"), *ends_ns = table_ints(ranges, "endNs");
    struct text_pool *names = text_pool_create(arena);
    size_t malformed = 0, first = 0;
    for (size_t row = 0; row < ranges->row_count; row++) {
        struct range range = {.start_ns = starts_ns[row]};
        const char *name;
        if (!flops_parse(messages[row], &range.flops, &name)) {
            malformed++;
            continue;
        }
        range.name = text_intern(names, name, strlen(name));
        while (first < kernels.count && kernels.op_starts_ns[first] < starts_ns[row])
            first++;
        range.first = range.end = first;
        while (starts_ns[row] < ends_ns[row] && range.end < kernels.count &&
               kernels.op_starts_ns[range.end] <= ends_ns[row])
            range.end++;
        credit_kernels(flops->kernels, &kernels, range);
        measure_range(flops->ranges, &kernels, range);
    }
    if (malformed)
        map_note(mapper, "some ranges in the domain mfu_flops are not named FLOPS-NAME, and were left out");
    if (!isnan(kernels.chip.cube_cores) &&
        table_drop_nulls(arena, flops->ranges, "MFU")->row_count < flops->ranges->row_count)
        map_note(mapper, "some ranges have no MFU, since the chip's peak for their kernels' data type is not known");
    return true;
}
