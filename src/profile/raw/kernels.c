#include "profile/raw/kernels.h"

#include "profile/raw/bytes.h"
#include "profile/raw/nesting.h"

enum { TENSOR_ROLE = 0, TENSOR_FORMAT = 4, TENSOR_TYPE = 8, TENSOR_SHAPE = 12, MOST_DIMENSIONS = 8 };

struct kernel_maker kernel_maker_create(struct arena *scratch, struct raw_capture *capture,
                                        const struct details *details)
{
    struct raw_names *names = &capture->names;
    struct kernel_maker maker = {capture, details, {.index.arena = scratch}, {.index.arena = scratch}};
    maker.list.arena = scratch;
    maker.states[false] = name_of(names, "static");
    maker.states[true] = name_of(names, "dynamic");
    maker.answers[false] = name_of(names, "NO");
    maker.answers[true] = name_of(names, "YES");
    return maker;
}

struct node_details node_details_of(const struct details *details, uint32_t api)
{
    const struct detail *last[KIND_COUNT] = {0}, *first = NULL;
    for (uint32_t at = details->first_of_api[api]; at != NO_ROW; at = details->all.items[at].next) {
        const struct detail *detail = last[details->all.items[at].kind] = &details->all.items[at];
        if (detail->kind <= KIND_CONTEXTS && (!first || detail->kind < first->kind))
            first = detail;
    }
    return (struct node_details){api,
                                 last[KIND_NODE],
                                 last[KIND_ATTRIBUTES],
                                 last[KIND_TENSORS],
                                 last[KIND_CONTEXTS],
                                 first ? u64_at(detail_body(details, first), 0) : 0};
}

static void append_tensor(struct raw_names *names, struct buffer fields[3], const uint8_t *tensor)
{
    uint32_t format = u32_at(tensor, TENSOR_FORMAT), variant = format == UINT32_MAX ? 0 : format >> 8 & 0xffff;
    name_id format_name = name_of_enum(names, ENUM_TENSOR_FORMAT, format == UINT32_MAX ? format : format & 0xff);
    name_id type_name = name_of_enum(names, ENUM_TENSOR_TYPE, u32_at(tensor, TENSOR_TYPE));
    bool is_first = !fields[INPUT_FORMATS].size;
    buffer_printf(&fields[INPUT_FORMATS], "%s%s", is_first ? "" : ";", name_text(names, format_name)->chars);
    if (variant)
        buffer_printf(&fields[INPUT_FORMATS], ":%u", variant);
    buffer_printf(&fields[INPUT_TYPES], "%s%s", is_first ? "" : ";", name_text(names, type_name)->chars);
    buffer_puts(&fields[INPUT_SHAPES], is_first ? "\"" : ";");
    for (size_t i = 0; i < MOST_DIMENSIONS && u32_at(tensor, TENSOR_SHAPE + 4 * i); i++)
        buffer_printf(&fields[INPUT_SHAPES], "%s%u", i ? "," : "", u32_at(tensor, TENSOR_SHAPE + 4 * i));
}

static void name_tensors(struct raw_names *names, const uint8_t *tensors, size_t size, name_id ids[TENSOR_FIELDS])
{
    struct arena *scratch = arena_create();
    struct buffer fields[TENSOR_FIELDS];
    for (size_t i = 0; i < TENSOR_FIELDS; i++)
        fields[i] = (struct buffer){.arena = scratch};
    for (size_t at = 0; at < size; at += TENSOR_SIZE)
        if (u32_at(tensors, at + TENSOR_ROLE) <= 1)
            append_tensor(names, fields + (u32_at(tensors, at + TENSOR_ROLE) ? OUTPUT_FORMATS : 0), tensors + at);
    for (size_t i = 0; i < TENSOR_FIELDS; i++) {
        if (fields[i].size && (i == INPUT_SHAPES || i == OUTPUT_SHAPES))
            buffer_puts(&fields[i], "\"");
        ids[i] = fields[i].size ? name_of(names, buffer_string(&fields[i])) : NAME_NONE;
    }
    arena_destroy(scratch);
}

static const name_id *names_of_tensors(struct kernel_maker *maker, const uint8_t *tensors, size_t size)
{
    size_t known = maker->tensor_lists.count, number = memo_add(&maker->tensor_lists, tensors, size);
    if (number == known) {
        maker->tensor_names =
            arena_make_room(maker->list.arena, maker->tensor_names, known, sizeof *maker->tensor_names);
        name_tensors(&maker->capture->names, tensors, size, maker->tensor_names[number]);
    }
    return maker->tensor_names[number];
}

/* A record holds five tensors; more go on in further records with the same name and time. */
static const name_id *tensors_of(struct kernel_maker *maker, const struct node_details *node)
{
    const struct details *details = maker->details;
    maker->list.size = 0;
    FOR_EACH_DETAIL(part, details, node->api, KIND_TENSORS)
    {
        const uint8_t *body = detail_body(details, part);
        if (part->time == node->tensors->time && u64_at(body, 0) == u64_at(detail_body(details, node->tensors), 0))
            buffer_append(&maker->list, body + LIST_ITEMS, (size_t)u32_at(body, LIST_COUNT) * TENSOR_SIZE);
    }
    return names_of_tensors(maker, (const uint8_t *)buffer_string(&maker->list), maker->list.size);
}

uint32_t kernel_add(struct raw_capture *capture, struct memo *known, struct raw_kernel kernel, uint16_t stream)
{
    kernel.is_scheduler = text_ends_with(raw_text(capture, kernel.name), "AicpuKernel") ||
                          keymap_get(&capture->kfc_streams->kernel_streams, stream) != NO_ROW;
    uint32_t number = memo_add(known, &kernel, sizeof kernel);
    if (number == capture->kernels.count)
        ARENA_PUSH(capture->arena, capture->kernels.items, capture->kernels.count, kernel);
    return number;
}

static uint32_t add_kernel(struct kernel_maker *maker, struct raw_kernel *kernel, const struct track *track)
{
    if (track->has_blocks) {
        kernel->blocks = track->blocks;
        kernel->mix_blocks = (uint32_t)track->blocks * track->mix_ratio;
    }
    return kernel_add(maker->capture, &maker->kernels, *kernel, key_stream(track->key));
}

uint32_t kernel_of_node(struct kernel_maker *maker, const struct node_details *node, const struct track *track,
                        const struct text *task_type, uint32_t hccl)
{
    static const uint8_t BLANK[NODE_FLAGS + 4];
    struct raw_capture *capture = maker->capture;
    struct raw_names *names = &capture->names;
    struct raw_kernel kernel = {.attributes = NAME_EMPTY};
    if (capture->host.is_level_0) {
        uint64_t called = label_of_api(capture, hccl == NO_ROW ? node->api : hccl)->item_id;
        kernel.name = name_of_hash(names, node->name ? node->name : called);
        return add_kernel(maker, &kernel, track);
    }
    if (!node->node && hccl == NO_ROW)
        return NO_ROW;
    const uint8_t *body = node->node ? detail_body(maker->details, node->node) : BLANK;
    uint32_t core_type = u32_at(body, NODE_CORE_TYPE), blocks = u32_at(body, NODE_BLOCKS);
    if (text_is(task_type, "KERNEL_AICPU") && (hccl != NO_ROW || core_type == CORE_TYPE_HCCL))
        core_type = hccl != NO_ROW ? CORE_TYPE_HCCL_AI_CPU : CORE_TYPE_AI_CPU;
    else if (hccl != NO_ROW && text_is(task_type, "KERNEL_AICORE"))
        core_type = CORE_TYPE_HCCL;
    kernel.name = name_of_hash(names, hccl == NO_ROW ? u64_at(body, 0) : label_of_api(capture, hccl)->item_id);
    kernel.op_type = name_of_hash(names, u64_at(body, NODE_OP_TYPE));
    kernel.core_type = name_of_enum(names, ENUM_CORE_TYPE, core_type);
    kernel.state = maker->states[node->node && node->node->is_aging];
    kernel.hf32 = maker->answers[u32_at(body, NODE_FLAGS) != 0];
    kernel.blocks = blocks & 0xffff;
    kernel.mix_blocks = kernel.blocks * (blocks >> 16);
    if (node->attributes)
        kernel.attributes = name_of_hash(names, u64_at(detail_body(maker->details, node->attributes), ATTRIBUTES_HASH));
    if (node->tensors)
        memcpy(kernel.tensors, tensors_of(maker, node), sizeof kernel.tensors);
    return add_kernel(maker, &kernel, track);
}

static void describe_captured(struct kernel_maker *maker, struct raw_kernel *kernel,
                              const struct captured_kernel *captured)
{
    struct raw_names *names = &maker->capture->names;
    const uint8_t *body = (const uint8_t *)captured->body->chars;
    uint32_t blocks = u32_at(body, CAPTURED_BLOCKS);
    kernel->name = name_of_hash(names, u64_at(body, CAPTURED_NAME));
    if (u64_at(body, CAPTURED_ATTRIBUTES))
        kernel->attributes = name_of_hash(names, u64_at(body, CAPTURED_ATTRIBUTES));
    if (maker->capture->host.is_level_0)
        return;
    kernel->op_type = name_of_hash(names, u64_at(body, CAPTURED_OP_TYPE));
    kernel->core_type = name_of_enum(names, ENUM_CORE_TYPE, u32_at(body, CAPTURED_CORE_TYPE));
    kernel->state = maker->states[captured->is_aging];
    kernel->hf32 = maker->answers[u32_at(body, CAPTURED_FLAGS) != 0];
    kernel->blocks = blocks & 0xffff;
    kernel->mix_blocks = kernel->blocks * (blocks >> 16);
    memcpy(kernel->tensors, names_of_tensors(maker, body + CAPTURED_TENSORS, captured->body->size - CAPTURED_TENSORS),
           sizeof kernel->tensors);
}

uint32_t kernel_of_track(struct kernel_maker *maker, const struct track *track, const struct text *task_type,
                         const struct captured_kernel *captured)
{
    static const struct enum_item CORE_TYPES[] = {
        {0, "KERNEL_AICORE"}, {1, "KERNEL_AICPU"}, {2, "KERNEL_AIVEC"}, {4, "KERNEL_MIX_AIC"}, {5, "KERNEL_MIX_AIV"}};
    struct raw_names *names = &maker->capture->names;
    for (size_t i = 0; (track->binary || captured) && i < COUNT_OF(CORE_TYPES); i++) {
        if (!text_is(task_type, CORE_TYPES[i].name))
            continue;
        struct raw_kernel kernel = {.name = name_of_hash(names, track->binary), .attributes = NAME_EMPTY};
        if (captured) {
            describe_captured(maker, &kernel, captured);
        } else if (!maker->capture->host.is_level_0) {
            kernel.op_type = kernel.name;
            kernel.core_type = name_of_enum(names, ENUM_CORE_TYPE, CORE_TYPES[i].value);
        }
        return add_kernel(maker, &kernel, track);
    }
    return NO_ROW;
}
