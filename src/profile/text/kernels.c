#include "profile/text/kernels.h"

#include "base/file.h"
#include "base/select.h"

const struct csv_column KERNEL_COLUMNS[] = {
    {"name", "Name|Op Name|Kernel Name", CSV_TEXT, true},
    {"startNs", "Start Time(us)|Task Start Time(us)", CSV_TIMESTAMP, true},
    {"lengthNs", "Duration(us)|Task Duration(us)", CSV_DURATION, true},
    {"opType", "Type|OP Type", CSV_TEXT},
    {"taskType", "Accelerator Core|Task Type", CSV_TEXT},
    {"step", "Step Id", CSV_INT},
    {"deviceId", "Device_id", CSV_INT},
    {"modelId", "Model ID", CSV_INT},
    {"taskId", "Task ID", CSV_INT},
    {"streamId", "Stream ID", CSV_INT},
    {"contextId", "Context ID", CSV_INT},
    {"blockNum", "Block Num|Block Dim", CSV_INT},
    {"mixBlockNum", "Mix Block Num|Mix Block Dim", CSV_INT},
    {"opState", "OP State", CSV_TEXT},
    {"hf32Eligible", "HF32 Eligible", CSV_TEXT},
    {"inputShapes", "Input Shapes", CSV_TEXT},
    {"inputDataTypes", "Input Data Types", CSV_TEXT},
    {"inputFormats", "Input Formats", CSV_TEXT},
    {"outputShapes", "Output Shapes", CSV_TEXT},
    {"outputDataTypes", "Output Data Types", CSV_TEXT},
    {"outputFormats", "Output Formats", CSV_TEXT},
    {0},
};

void kernels_fill_gaps(struct table *kernels)
{
    const struct text *unknown = text_of(kernels->arena, "N/A");
    for (const struct csv_column *column = KERNEL_COLUMNS; column->name; column++) {
        if (!table_find(kernels, column->name))
            table_add_constant(kernels, column->name, column->kind == CSV_TEXT ? TEXT(NULL) : INT(NULL_INT));
        const struct text **texts = column->kind == CSV_TEXT ? table_texts(kernels, column->name) : NULL;
        for (size_t row = 0; texts && row < kernels->row_count; row++)
            texts[row] = texts[row] ? texts[row] : unknown;
    }
}

struct table *kernels_read(struct reading *reading, const char *const *paths, size_t count, struct error *error)
{
    struct arena *arena = reading->arena;
    const struct table **slices = ARENA_ARRAY(arena, const struct table *, count);
    for (size_t i = 0; i < count; i++) {
        struct table *slice = csv_read(reading, paths[i], KERNEL_COLUMNS, error);
        if (!slice)
            return NULL;
        kernels_fill_gaps(slice);
        const int64_t *starts = table_ints(slice, "startNs"), *lengths = table_ints(slice, "lengthNs");
        int64_t *ends = table_add_ints(slice, "endNs");
        for (size_t row = 0; row < slice->row_count; row++)
            if (starts[row] == NULL_INT || lengths[row] == NULL_INT ||
                __builtin_add_overflow(starts[row], lengths[row], &ends[row]))
                ends[row] = NULL_INT;
        slices[i] = table_drop_nulls(arena, slice, "endNs");
        size_t dropped = slice->row_count - slices[i]->row_count;
        if (dropped)
            reading_note(reading, "left out %zu row%s of %s with no start or no duration", dropped,
                         dropped == 1 ? "" : "s", path_name(paths[i]));
    }
    return count == 1 ? table_select(arena, slices[0], NULL) : table_concat(arena, slices, count);
}
