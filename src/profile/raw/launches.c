#include "profile/raw/launches.h"

#include "profile/raw/bytes.h"
#include "profile/raw/kernels.h"
#include "profile/raw/nesting.h"

struct joiner {
    struct raw_capture *capture;
    const struct details *details;
    struct captured *captured;
    struct kernel_maker kernels;
    struct keymap call_of_node, copy_of_moment, launch_of_context;
    uint64_t *copied_bytes; /* for each detail */
    size_t capacity, excess_count;

    /* Of the task at hand. */
    const struct track *track;
    const struct text *type;
    struct raw_launch launch;
    size_t first_launch;
};

/* The launch of the task at hand with this context, which is added if it is new. NULL if there is no room. */
static struct raw_launch *launch_in(struct joiner *joiner, uint32_t context)
{
    struct raw_capture *capture = joiner->capture;
    uint32_t *number = keymap_at(&joiner->launch_of_context, MIN_OF(context, NO_CONTEXT));
    if (*number != NO_ROW && *number >= joiner->first_launch)
        return &capture->launches.items[*number];
    if (capture->launches.count == joiner->capacity) {
        joiner->excess_count++;
        return NULL;
    }
    *number = (uint32_t)capture->launches.count++;
    struct raw_launch *launch = &capture->launches.items[*number];
    *launch = joiner->launch;
    launch->key = key_with_context(launch->key, (uint16_t)MIN_OF(context, NO_CONTEXT));
    return launch;
}

static void launch_kernel(struct joiner *joiner, uint32_t context, uint32_t kernel)
{
    struct raw_launch *launch = launch_in(joiner, context);
    if (launch)
        launch->kernel = kernel;
}

static void add_kernels(struct joiner *joiner, uint32_t api, uint32_t hccl)
{
    struct node_details node = node_details_of(joiner->details, api);
    bool has_subtasks = node.contexts != NULL;
    if (text_is(joiner->type, "KERNEL_AICPU") || text_is(joiner->type, "STARS_COMMON"))
        node.contexts = NULL;
    if (node.node && u32_at(detail_body(joiner->details, node.node), NODE_CORE_TYPE) == CORE_TYPE_FFTS_PLUS)
        node = (struct node_details){api}; /* a wrapper of subtasks, and no kernel itself */
    uint32_t kernel = kernel_of_node(&joiner->kernels, &node, joiner->track, joiner->type, hccl);
    const uint8_t *contexts = node.contexts ? detail_body(joiner->details, node.contexts) : NULL;
    for (size_t i = 0; contexts && i < u32_at(contexts, LIST_COUNT); i++)
        launch_kernel(joiner, u32_at(contexts, LIST_ITEMS + 4 * i), kernel);
    if (has_subtasks)
        launch_in(joiner, NO_CONTEXT);
    if (!contexts)
        launch_kernel(joiner, NO_CONTEXT, kernel);
}

static uint16_t hccl_value(uint32_t value)
{
    return (uint16_t)MIN_OF(value, HCCL_INVALID);
}

static uint32_t call_of(struct joiner *joiner, uint32_t api)
{
    struct raw_capture *capture = joiner->capture;
    const struct details *details = joiner->details;
    uint32_t *number = keymap_at(&joiner->call_of_node, api);
    if (*number != NO_ROW)
        return *number;
    struct raw_call call = {api + 1,
                            joiner->launch.model,
                            label_of_api(capture, api)->item,
                            .count = UINT64_MAX,
                            .device = joiner->launch.device,
                            .data_type = HCCL_NOT_RECORDED,
                            .relay = -1,
                            .retry = -1};
    const struct detail *node = detail_from(details, details->first_of_api[api], KIND_NODE);
    const struct detail *op = detail_from(details, details->first_of_api[api], KIND_HCCL_OP);
    if (node)
        call.type = name_of_hash(&capture->names, u64_at(detail_body(details, node), NODE_OP_TYPE));
    if (op) {
        const uint8_t *body = detail_body(details, op);
        call.relay = (int8_t)(body[OP_FLAGS] & 1);
        call.retry = (int8_t)(body[OP_FLAGS] >> 1 & 1);
        call.data_type = body[OP_DATA_TYPE];
        call.algorithm = name_of_hash(&capture->names, u64_at(body, OP_ALGORITHM));
        call.count = u64_at(body, OP_COUNT);
        call.group = u64_at(body, OP_GROUP);
        call.has_group = true;
    }
    return *number = (uint32_t)ARENA_PUSH(capture->arena, capture->calls.items, capture->calls.count, call);
}

static struct raw_transfer *transfer_in(struct joiner *joiner, uint32_t context, const struct raw_transfer *blank)
{
    struct raw_capture *capture = joiner->capture;
    struct raw_launch *launch = launch_in(joiner, context);
    if (launch && launch->transfer == NO_ROW)
        capture->transfers.items[launch->transfer = (uint32_t)capture->transfers.count++] = *blank;
    return launch ? &capture->transfers.items[launch->transfer] : NULL;
}

static void describe_transfer(struct raw_capture *capture, struct raw_transfer *transfer, const uint8_t *body)
{
    transfer->is_described = true;
    transfer->name = name_of_hash(&capture->names, u64_at(body, 0));
    transfer->group = u64_at(body, HCCL_GROUP);
    transfer->source = u32_at(body, HCCL_SOURCE);
    transfer->target = u32_at(body, HCCL_TARGET);
    transfer->plane = (int32_t)u32_at(body, HCCL_PLANE);
    transfer->notify_id = u64_at(body, HCCL_NOTIFY);
    transfer->size_bytes = u64_at(body, HCCL_SIZE);
    transfer->data_type = hccl_value(u32_at(body, HCCL_DATA_TYPE));
    transfer->link = hccl_value(u32_at(body, HCCL_LINK));
    transfer->transport = hccl_value(u32_at(body, HCCL_TRANSPORT));
    transfer->rdma_type = hccl_value(u32_at(body, HCCL_RDMA_TYPE));
    memcpy(&transfer->estimate_us, body + HCCL_ESTIMATE, sizeof transfer->estimate_us);
    capture->calls.items[transfer->call].rank_count = u32_at(body, HCCL_RANKS);
}

/* With FFTS+, one queued task carries a range of contexts, each of which is a small task. */
static void add_transfers(struct joiner *joiner, uint32_t node, uint32_t hccl)
{
    const struct details *details = joiner->details;
    struct raw_transfer blank = BLANK_TRANSFER;
    blank.call = call_of(joiner, node);
    blank.is_master = label_of_api(joiner->capture, hccl)->is_master;
    FOR_EACH_DETAIL(range, details, hccl, KIND_CONTEXTS)
    {
        const uint8_t *body = detail_body(details, range);
        launch_in(joiner, NO_CONTEXT);
        if (u32_at(body, LIST_COUNT) != 2)
            continue;
        for (uint32_t context = u32_at(body, LIST_ITEMS); context <= u32_at(body, LIST_ITEMS + 4); context++)
            if (context >= NO_CONTEXT || !transfer_in(joiner, context, &blank))
                break;
    }
    FOR_EACH_DETAIL(task, details, hccl, KIND_HCCL_TASK)
    {
        struct raw_transfer *transfer = transfer_in(joiner, u32_at(detail_body(details, task), HCCL_CONTEXT), &blank);
        if (transfer)
            describe_transfer(joiner->capture, transfer, detail_body(details, task));
    }
    if (details->first_of_api[hccl] == NO_ROW)
        transfer_in(joiner, NO_CONTEXT, &blank);
}

static uint64_t moment(uint32_t thread, uint64_t time)
{
    return time ^ thread * 0x9e3779b97f4a7c15;
}

/* A large copy is queued as several tasks at one moment, each for a piece of it. */
static uint32_t add_copy(struct joiner *joiner)
{
    struct raw_capture *capture = joiner->capture;
    struct raw_copy copy = {0, MEMCPY_OTHER};
    uint32_t number = keymap_get(&joiner->copy_of_moment, moment(joiner->track->thread, joiner->track->time));
    const uint8_t *body = number == NO_ROW ? NULL : detail_body(joiner->details, &joiner->details->all.items[number]);
    if (body && joiner->copied_bytes[number] < u64_at(body, COPY_SIZE)) {
        copy.size_bytes = MIN_OF(u64_at(body, COPY_SIZE) - joiner->copied_bytes[number], u64_at(body, COPY_PIECE));
        joiner->copied_bytes[number] += copy.size_bytes;
        if (enum_name(ENUM_MEMCPY_OPERATION, u16_at(body, COPY_DIRECTION)))
            copy.operation = u16_at(body, COPY_DIRECTION);
    }
    return (uint32_t)ARENA_PUSH(capture->arena, capture->copies.items, capture->copies.count, copy);
}

/* NO_ROW unless the node lies in another. */
static uint32_t node_around(const struct raw_capture *capture, const struct open_calls *calls, uint32_t node)
{
    uint32_t outer = NO_ROW;
    for (size_t depth = 0; calls->apis[depth] != node; depth++)
        outer = label_of_api(capture, calls->apis[depth])->level == LEVEL_NODE ? calls->apis[depth] : outer;
    return outer;
}

static void note_outer_node(struct joiner *joiner, uint32_t outer)
{
    struct raw_capture *capture = joiner->capture;
    if (outer != NO_ROW && text_is(joiner->type, "KERNEL_AICPU"))
        ARENA_PUSH(capture->arena, capture->nested_launches.items, capture->nested_launches.count,
                   (struct nested_launch){(uint32_t)joiner->first_launch, outer + 1});
}

static void add_track(struct joiner *joiner, const struct track *track, const struct open_calls *calls)
{
    struct raw_capture *capture = joiner->capture;
    uint32_t node = innermost_call(capture, calls, LEVEL_NODE), hccl = innermost_call(capture, calls, LEVEL_HCCL);
    uint32_t model = innermost_call(capture, calls, LEVEL_MODEL);
    name_id type = name_of_type(&capture->names, LEVEL_RUNTIME, track->type);
    joiner->track = track;
    joiner->type = raw_text(capture, type);
    joiner->first_launch = capture->launches.count;
    bool is_kernel = node != NO_ROW && label_of_api(capture, node)->hosts_kernels &&
                     (text_starts_with(joiner->type, "KERNEL") || text_is(joiner->type, "STARS_COMMON") ||
                      (hccl == NO_ROW && text_is(joiner->type, "FFTS_PLUS")));
    bool is_transfer = node != NO_ROW && hccl != NO_ROW;
    uint32_t outer = node == NO_ROW ? NO_ROW : node_around(capture, calls, node);
    /* A task outside any call gets an id that stands for its thread. */
    uint32_t api = is_kernel || is_transfer ? node
                   : calls->depth           ? calls->apis[calls->depth - 1]
                                            : (uint32_t)capture->apis.count + calls->number;
    joiner->launch = (struct raw_launch){
        track->time,
        track->key,
        api + 1,
        model == NO_ROW ? captured_model(joiner->captured, track) : (uint32_t)label_of_api(capture, model)->item_id,
        type,
        track->binary ? name_of_hash(&capture->names, track->binary) : NAME_NONE,
        NO_ROW,
        NO_ROW,
        joiner->copy_of_moment.count && text_is(joiner->type, "MEMCPY_ASYNC") ? add_copy(joiner) : NO_ROW,
        track->device};
    if (is_kernel)
        add_kernels(joiner, node, hccl);
    if (is_kernel && capture->kfc_streams->all.count)
        note_outer_node(joiner, outer);
    if (is_transfer) /* a node inside an operator's own is part of that operator */
        add_transfers(joiner, keymap_get(&joiner->call_of_node, outer) == NO_ROW ? node : outer, hccl);
    if (!is_kernel && !is_transfer)
        launch_kernel(joiner, text_starts_with(joiner->type, "KERNEL_MIX_AI") ? 0 : NO_CONTEXT,
                      kernel_of_track(&joiner->kernels, track, joiner->type,
                                      captured_kernel(joiner->captured, track, joiner->launch.model)));
}

void launches_join(struct raw_capture *capture, const struct tracks *tracks, struct details *details,
                   struct captured *captured, size_t logged_count)
{
    struct arena *scratch = arena_temporary(capture->arena);
    details_attach(scratch, details, capture);
    struct joiner joiner = {capture,   details,   captured, kernel_maker_create(scratch, capture, details),
                            {scratch}, {scratch}, {scratch}};
    joiner.capacity = tracks->count + (details->all.count ? details->all.count + logged_count + NO_CONTEXT : 0);
    capture->launches.items = ARENA_ARRAY(capture->arena, struct raw_launch, joiner.capacity);
    bool has_hccl = false;
    for (size_t i = 0; i < capture->labels.count; i++)
        has_hccl |= capture->labels.items[i].level == LEVEL_HCCL;
    capture->transfers.items = ARENA_ARRAY(capture->arena, struct raw_transfer, has_hccl ? joiner.capacity : 0);
    for (size_t i = 0; i < details->all.count; i++)
        if (details->all.items[i].kind == KIND_MEMCPY)
            *keymap_at(&joiner.copy_of_moment, moment(details->all.items[i].thread, details->all.items[i].time)) =
                (uint32_t)i;
    joiner.copied_bytes = ARENA_ZEROS(scratch, uint64_t, joiner.copy_of_moment.count ? details->all.count : 0);

    struct nesting nesting = nesting_begin(scratch, capture);
    for (size_t i = 0; i < tracks->count; i++) {
        const struct track *track = &tracks->items[i];
        add_track(&joiner, track, nesting_at(&nesting, track->thread, track->time));
    }
    if (joiner.excess_count)
        reading_note(capture->reading,
                     "host: far more subtasks were queued than the devices logged; some are left out");
    arena_destroy(scratch);
}
