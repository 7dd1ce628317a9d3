#include "profile/raw/kinds.h"

#include <string.h>

#include "base/buffer.h"

enum { HOST_MAGIC = 0x5a5a, STARS_MAGIC = 0x6bd3 };

const struct record_kind RECORD_KINDS[KIND_COUNT] = {
    [KIND_API] = {"api_event.data", 40, HOST_MAGIC},
    [KIND_HASHES] = {"additional.hash_dic", 1},
    [KIND_TYPES] = {"additional.type_info_dic", 1},
    [KIND_STREAM_SPEC] = {"compact.expand_stream_spec", 64, HOST_MAGIC},
    [KIND_TASK_TRACK] = {"compact.task_track", 64, HOST_MAGIC},
    [KIND_NODE] = {"compact.node_basic_info", 64, HOST_MAGIC},
    [KIND_ATTRIBUTES] = {"compact.node_attr_info", 64, HOST_MAGIC},
    [KIND_TENSORS] = {"additional.tensor_info", 256, HOST_MAGIC},
    [KIND_CONTEXTS] = {"additional.context_id_info", 256, HOST_MAGIC},
    [KIND_HCCL_OP] = {"compact.hccl_op_info", 64, HOST_MAGIC},
    [KIND_HCCL_TASK] = {"additional.hccl_info", 256, HOST_MAGIC},
    [KIND_MEMCPY] = {"compact.memcpy_info", 64, HOST_MAGIC},
    [KIND_MSTX] = {"additional.msproftx", 256, HOST_MAGIC},
    [KIND_CAPTURED_STREAM] = {"compact.capture_stream_info", 64, HOST_MAGIC},
    [KIND_CAPTURED_KERNEL] = {"additional.capture_op_info", 256, HOST_MAGIC},
    [KIND_CAPTURED_LONG_KERNEL] = {"variable.capture_op_info", 1},
    [KIND_KFC_GROUP] = {"additional.mc2_comm_info", 256, HOST_MAGIC},
    [KIND_STARS_LOG] = {"stars_soc.data", 64, STARS_MAGIC, 2},
    [KIND_STARS_PMU] = {"ffts_profile.data", 128, STARS_MAGIC, 2},
    [KIND_SCHEDULER] = {"ts_track.data", 40},
    [KIND_FREQUENCY] = {"lpmFreqConv.data", 888},
    [KIND_LOW_POWER] = {"lpmInfoConv.data", 888},
    [KIND_HWTS_LOG] = {"hwts.data", 64, STARS_MAGIC, 2},
    [KIND_HWTS_PMU] = {"aicore.data", 128, STARS_MAGIC, 2},
    [KIND_AI_CPU] = {"aicpu.data", 256, HOST_MAGIC},
    [KIND_DEVICE_MEMORY] = {"npu_mem.data", 32},
    [KIND_APP_MEMORY] = {"npu_mem.app", 32},
    [KIND_MODULE_MEMORY] = {"npu_module_mem.data", 24},
    [KIND_HBM] = {"hbm.data", 24},
    [KIND_LLC] = {"llc.data", 24},
    [KIND_HCCS] = {"hccs.data", 1},
    [KIND_PCIE] = {"pcie.data", 96},
    [KIND_NIC] = {"nic.data", 1},
    [KIND_ROCE] = {"roce.data", 1},
};

/* Under the name of one scheduler's counters, a chip with the other writes sample-based ones. */
static bool is_decoded(const struct raw_setup *setup, enum kind kind)
{
    if (kind == KIND_STARS_LOG || kind == KIND_STARS_PMU)
        return !has_hwts(setup);
    return kind == KIND_HWTS_LOG || kind == KIND_HWTS_PMU ? has_hwts(setup) : kind < KIND_COUNT;
}

void kinds_note_unknown(const struct raw_setup *setup, struct reading *reading)
{
    const struct slices *slices = &setup->slices;
    struct buffer names = {.arena = reading->arena};
    const char *last = "";
    for (const struct slice *slice = slices->items; slice < slices->items + slices->count; slice++) {
        enum kind kind = 0;
        while (kind < KIND_COUNT && strcmp(RECORD_KINDS[kind].name, slice->kind) != 0)
            kind++;
        if (is_decoded(setup, kind) || !slice->size_bytes || !strcmp(last, slice->kind))
            continue;
        buffer_printf(&names, "%s%s", names.size ? ", " : "", slice->kind);
        last = slice->kind;
    }
    if (names.size)
        reading_note(reading, "%s: these kinds of record are not decoded, and are left out: %s", slices->shown,
                     buffer_string(&names));
}
