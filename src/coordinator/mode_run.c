#include "coordinator/mode_run.h"

#include "base/group.h"

struct rank_state {
    bool is_selected, was_asked;
    enum rank_status status;
    const char *reason;
};

struct mode_run {
    struct arena *arena;
    const struct mode_request *request;
    const struct run_context *context;
    struct reducer reducer;
    struct error error;
    bool has_failed, is_mapping;
    size_t round;
    struct rank_state *ranks; /* for each of the capture's */
    struct table *rank_notes;
    const struct mode_run **dependencies;
    size_t dependency_count;
};

bool mode_request_check(const struct mode_request *request, struct error *error)
{
    const char *name = request->recipe->side_input;
    if (!name || settings_given(&request->flags, name))
        return true;
    const struct flag *flag = settings_find(&request->flags, name)->flag;
    return error_set_kind(error, request->if_supported ? ERROR_LACKING : ERROR_USAGE, "it needs --%s %s. %s", name,
                          flag->value_name, flag->help);
}

struct mode_run *mode_run_create(struct arena *arena, const struct mode_request *request,
                                 const struct run_context *context)
{
    const struct capture *capture = context->capture;
    struct mode_run *mode = ARENA_NEW(arena, struct mode_run);
    mode->arena = arena;
    mode->request = request;
    mode->context = context;
    mode->reducer = (struct reducer){.arena = arena,
                                     .flags = &request->flags,
                                     .error = &mode->error,
                                     .job = context->job,
                                     .recipe = request->recipe,
                                     .capture = capture,
                                     .threads = context->resources.threads,
                                     .scratch_folder = context->resources.scratch_folder,
                                     .store = context->store,
                                     .memory_bytes = context->resources.memory_bytes};
    mode->ranks = ARENA_ZEROS(arena, struct rank_state, capture->rank_count);
    for (size_t i = 0; i < capture->rank_count; i++)
        mode->ranks[i].is_selected = !context->rank_list || rank_set_has(*context->rank_list, capture->ranks[i].rank);
    mode->rank_notes = table_new(arena, "notes", "note:text, rank");
    mode->has_failed = !mode_request_check(request, &mode->error);
    return mode;
}

void mode_run_depend(struct mode_run *mode, const struct mode_run *on)
{
    ARENA_PUSH(mode->arena, mode->dependencies, mode->dependency_count, on);
    ARENA_PUSH(mode->arena, mode->reducer.earlier, mode->reducer.earlier_count, &on->reducer.results);
}

static bool is_done(const struct mode_run *mode)
{
    return mode->has_failed || mode->round == recipe_round_count(mode->request->recipe);
}

bool mode_run_wants(const struct mode_run *mode, size_t place)
{
    const struct rank_set *chosen = mode->reducer.chosen;
    return mode->ranks[place].status == RANK_OK &&
           (chosen ? rank_set_has(*chosen, mode->context->capture->ranks[place].rank) : mode->ranks[place].is_selected);
}

static void run_reduce(struct mode_run *mode)
{
    const struct round *round = &mode->request->recipe->rounds[mode->round++];
    mode->reducer.sent = (struct table_list){0};
    mode->reducer.chosen = NULL;
    mode->has_failed = round->reduce && !round->reduce(&mode->reducer);
    if (mode->has_failed)
        mode->reducer.results.table_count = mode->reducer.results.file_count = mode->reducer.results.remark_count = 0;
}

/* A map may share a wave with the last map of a mode that it depends on, whose reduce then runs first. */
static bool may_start(const struct mode_run *mode, bool has_map)
{
    for (size_t i = 0; i < mode->dependency_count; i++) {
        const struct mode_run *other = mode->dependencies[i];
        bool ends_now = other->is_mapping && other->round + 1 == recipe_round_count(other->request->recipe);
        if (!is_done(other) && !(has_map && ends_now))
            return false;
    }
    return true;
}

bool mode_run_prepare(struct mode_run *mode, struct task *task)
{
    const struct recipe *recipe = mode->request->recipe;
    const struct capture *capture = mode->context->capture;
    struct reducer *reducer = &mode->reducer;
    while (!is_done(mode) && may_start(mode, recipe->rounds[mode->round].map != NULL)) {
        if (recipe->rounds[mode->round].map) {
            *task = (struct task){recipe, mode->round, &mode->request->flags, reducer->sent};
            return mode->is_mapping = true;
        }
        reducer->ranks = (struct rank_set){0};
        reducer->partial_count = 0;
        for (size_t i = 0; i < capture->rank_count; i++)
            if (mode->ranks[i].is_selected && mode->ranks[i].status == RANK_OK)
                ARENA_PUSH(mode->arena, reducer->ranks.items, reducer->ranks.count, capture->ranks[i].rank);
        run_reduce(mode);
    }
    return false;
}

static void take_answer(struct mode_run *mode, size_t place, const struct answer *answer)
{
    struct reducer *reducer = &mode->reducer;
    struct rank_state *state = &mode->ranks[place];
    int64_t rank = mode->context->capture->ranks[place].rank;
    state->was_asked = true;
    if (!answer->partial) {
        state->status = RANK_FAILED;
        state->reason = answer->failure ? answer->failure : "no result came back";
        return;
    }
    const struct partial_header *header = &answer->partial->header;
    state->status = header->status;
    state->reason = header->reason;
    for (size_t i = 0; i < header->note_count; i++)
        TABLE_APPEND(mode->rank_notes, TEXT(text_of(mode->arena, header->notes[i])), INT(rank));
    if (header->status == RANK_OK) {
        ARENA_PUSH(mode->arena, reducer->ranks.items, reducer->ranks.count, rank);
        ARENA_PUSH(mode->arena, reducer->partials, reducer->partial_count, answer->partial);
    }
}

/* The flags are to blame if they fit no rank that could be read, and the data if no rank is damaged either. */
static void fail_for_no_rank(struct mode_run *mode)
{
    static const enum rank_status BLAME[] = {RANK_MISFIT, RANK_FAILED, RANK_LACKING};
    static const enum error_kind KINDS[] = {ERROR_USAGE, ERROR_FAILED, ERROR_LACKING};
    const struct capture *capture = mode->context->capture;
    const char *word = recipe_shard_word(mode->reducer.recipe);
    mode->has_failed = true;
    for (size_t blame = 0; blame < COUNT_OF(BLAME); blame++) {
        for (size_t i = 0; i < capture->rank_count; i++) {
            if (mode->ranks[i].status == BLAME[blame]) {
                error_set_kind(&mode->error, KINDS[blame], "no %s could be used; %s %lld: %s", word, word,
                               (long long)capture->ranks[i].rank, mode->ranks[i].reason);
                return;
            }
        }
    }
}

void mode_run_reduce(struct mode_run *mode, const struct answer *answers, size_t stride)
{
    struct reducer *reducer = &mode->reducer;
    size_t asked = 0;
    reducer->ranks = (struct rank_set){0};
    reducer->partials = NULL;
    reducer->partial_count = 0;
    mode->is_mapping = false;
    for (size_t i = 0; i < mode->context->capture->rank_count; i++) {
        if (mode_run_wants(mode, i)) {
            take_answer(mode, i, &answers[i * stride]);
            asked++;
        }
    }
    /* A reduce that chose no rank still gets its next round. */
    if (!reducer->partial_count && (asked || !reducer->chosen))
        fail_for_no_rank(mode);
    else
        run_reduce(mode);
}

static void merge_rank_notes(struct mode_run *mode)
{
    size_t count;
    struct table **same = table_split(mode->arena, mode->rank_notes, "note", &count);
    for (size_t i = 0; i < count; i++) {
        struct rank_set ranks = rank_set_of(mode->arena, table_ints(same[i], "rank"), same[i]->row_count);
        reduce_note(&mode->reducer, "%s%s %s: %s", recipe_shard_word(mode->reducer.recipe), ranks.count > 1 ? "s" : "",
                    rank_set_format(mode->arena, ranks), table_texts(same[i], "note")[0]->chars);
    }
}

static void add_rank(struct arena *arena, struct mode_outcome *outcome, struct rank_outcome rank)
{
    ARENA_PUSH(arena, outcome->ranks, outcome->rank_count, rank);
    outcome->left_out_count += rank.status != RANK_OK;
}

static void list_ranks(const struct mode_run *mode, struct mode_outcome *outcome)
{
    const struct capture *capture = mode->context->capture;
    struct rank_set listed = mode->context->rank_list ? *mode->context->rank_list : (struct rank_set){0};
    for (size_t place = 0, at = 0; place < capture->rank_count || at < listed.count;) {
        if (place == capture->rank_count || (at < listed.count && listed.items[at] < capture->ranks[place].rank)) {
            add_rank(
                mode->arena, outcome,
                (struct rank_outcome){listed.items[at++], RANK_FAILED, "--rank_list names it, but it has no profile"});
            continue;
        }
        const struct location *location = &capture->ranks[place];
        const struct rank_state *state = &mode->ranks[place++];
        at += at < listed.count && listed.items[at] == location->rank;
        if (state->is_selected || state->was_asked)
            add_rank(mode->arena, outcome,
                     (struct rank_outcome){location->rank, state->status, state->reason, location->path});
    }
    for (size_t i = 0; i < capture->stray_count && !mode->context->rank_list; i++)
        add_rank(mode->arena, outcome,
                 (struct rank_outcome){NULL_INT, RANK_FAILED, capture->strays[i].problem, capture->strays[i].path});
}

struct mode_outcome mode_run_outcome(struct mode_run *mode)
{
    merge_rank_notes(mode);
    struct mode_outcome outcome = {
        .recipe = mode->request->recipe,
        .flags = &mode->request->flags,
        .failure = mode->has_failed ? &mode->error : NULL,
        .is_skipped = mode->has_failed && mode->request->if_supported && mode->error.kind == ERROR_LACKING,
        .results = mode->reducer.results,
    };
    list_ranks(mode, &outcome);
    return outcome;
}
