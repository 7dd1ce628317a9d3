#include "recipes/diagnosis/cluster/transfers.h"

#include <strings.h>

#include "base/aggregate.h"
#include "base/join.h"
#include "base/ranks.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/diagnosis/cluster/summaries.h"
#include "recipes/timed_events.h"

const struct need TRANSFER_TASKS = {"COMMUNICATION_TASK_INFO",
                                    "globalTaskId, opId, task=taskType:text, planeId?, srcRank, dstRank, bytes=size, "
                                    "link=linkType:text?, rdma=rdmaType:text?",
                                    .optional = true};
static const struct need TASK_TYPES = {"TASK", "type=taskType:text?", .optional = true};
static const struct need MATRIX = {"CommAnalyzerMatrix",
                                   "name=hccl_op_name:text, GroupName=group_name:text, src_rank, dst_rank, "
                                   "link=transport_type:text, mb=transit_size:real, ms=transit_time:real, "
                                   "label=step:text?",
                                   .optional = true};
static const struct need OPERATOR_TIMES = {
    "CommAnalyzerTime",
    "name=hccl_op_name:text, GroupName=group_name:text, transit=transit_time:real, wait=wait_time:real",
    .optional = true};

struct gathering {
    struct arena *arena;
    const struct activity *activity;
    struct transfers *transfers;
    const int64_t *slots;
    const struct text **kinds;  /* for each operator: "allReduce" */
    const struct text *unknown; /* in place of null, which joins nothing */
};

static const struct text **operator_kinds(struct arena *arena, const struct table *operators)
{
    const struct text **names = table_texts(operators, "name");
    const struct text **kinds = ARENA_ARRAY(arena, const struct text *, operators->row_count);
    struct text_pool *pool = text_pool_create(arena);
    for (size_t row = 0; row < operators->row_count; row++) {
        const char *kind =
            text_starts_with(names[row], "hcom_") ? names[row]->chars + strlen("hcom_") : text_chars(names[row]);
        kinds[row] = text_intern(pool, kind, strcspn(kind, "_"));
    }
    return kinds;
}

/* The other end of a task or a link, or null if it is a local copy or its ends are not recorded. */
static int64_t note_ends(const struct gathering *self, size_t op, int64_t source, int64_t destination)
{
    int64_t *place = &self->transfers->place[self->slots[op]], *size = &self->transfers->size[self->slots[op]];
    if (source < 0 || source >= MOST_RANKS_LISTED || destination < 0 || destination >= MOST_RANKS_LISTED)
        return NULL_INT;
    if (*place == NULL_INT || source == destination)
        *place = source;
    *size = MAX_OF(*size, MAX_OF(source, destination) + 1);
    return source == destination ? NULL_INT : destination == *place ? source : destination;
}

static void add_transfer(const struct gathering *self, size_t op, int64_t peer, double bytes, double ns,
                         double class_bytes, const struct text *task, const struct text *link)
{
    if (peer != NULL_INT && bytes >= 1 && bytes < 0x1p50 && ns >= 1 && ns < (double)DAY_NS)
        TABLE_APPEND(self->transfers->rows, INT(op), INT(peer), INT(bytes), INT(ns), TEXT(self->kinds[op]),
                     TEXT(task ? task : self->unknown), TEXT(link ? link : self->unknown),
                     INT(lround(4 * log2(class_bytes))));
}

static bool is_wait(const struct text *type)
{
    const char *chars = text_chars(type);
    return (*chars | 0x20) == 'n' && type->size >= strlen("notify wait") && !strncasecmp(chars, "notify", 6) &&
           !strncasecmp(chars + 7, "wait", 4);
}

struct task_columns {
    size_t count;
    const uint32_t *op;
    const int64_t *starts, *ends, *planes, *bytes;
    const struct text **types, **rdma;
    const size_t *op_ends; /* for each operator, the row after its last task */
};

static const size_t *find_op_ends(struct arena *arena, const struct task_columns *tasks, size_t operator_count)
{
    size_t *ends = ARENA_ZEROS(arena, size_t, operator_count);
    for (size_t row = 0; row < tasks->count; row++)
        if (tasks->op[row] != NO_ROW)
            ends[tasks->op[row]] = row + 1;
    return ends;
}

/* An RDMA task only posts its payload. The data has arrived when the next wait on the same plane ends, so the payloads
 * up to that wait are one transfer. Returns the row of its last task. */
static size_t follow_payload(const struct task_columns *tasks, size_t first, bool *is_taken, double *bytes)
{
    enum { MOST_ROWS_AHEAD = 256 };
    double more = 0;
    size_t end = MIN_OF(tasks->op_ends[tasks->op[first]], first + MOST_ROWS_AHEAD);
    for (size_t row = first + 1; row < end; row++) {
        if (tasks->op[row] != tasks->op[first] || tasks->planes[row] != tasks->planes[first])
            continue;
        if (text_is(tasks->rdma[row], "RDMA_SEND_PAYLOAD"))
            more += (double)tasks->bytes[row];
        if (!is_wait(tasks->types[row]) || tasks->ends[row] < tasks->ends[first])
            continue;
        for (size_t i = first + 1; i <= row; i++)
            is_taken[i] |= tasks->op[i] == tasks->op[first] && tasks->planes[i] == tasks->planes[first];
        *bytes += more;
        return row;
    }
    return first;
}

static bool from_tasks(struct mapper *mapper, const struct gathering *self, const struct table *info)
{
    struct arena *arena = self->arena;
    const struct table *all = map_read(mapper, &ACTIVITY_TASKS);
    if (!all)
        return false;
    const uint32_t *found = table_lookup(arena, info, all, "globalTaskId");
    const struct table *times = table_take(arena, table_select(arena, all, "startNs, endNs"), found, info->row_count);
    struct task_columns tasks = {info->row_count,
                                 table_lookup(arena, info, self->activity->operators, "opId"),
                                 table_ints(times, "startNs"),
                                 table_ints(times, "endNs"),
                                 table_ints(info, "planeId"),
                                 table_ints(info, "bytes"),
                                 table_texts(info, "task"),
                                 table_texts(info, "rdma")};
    tasks.op_ends = find_op_ends(arena, &tasks, self->activity->operators->row_count);
    if (text_is(tasks.types[0], "N/A")) { /* level 0 names a task only in TASK */
        if (!(all = map_read(mapper, &TASK_TYPES)))
            return false;
        tasks.types = table_texts(table_take(arena, all, found, tasks.count), "type");
    }
    const int64_t *sources = table_ints(info, "srcRank"), *destinations = table_ints(info, "dstRank");
    const struct text **links = table_texts(info, "link");
    bool *is_taken = ARENA_ZEROS(arena, bool, tasks.count);
    for (size_t row = 0; row < tasks.count; row++) {
        size_t op = tasks.op[row];
        if (op == NO_ROW || is_taken[row] || tasks.starts[row] < 0 || tasks.ends[row] < tasks.starts[row] ||
            tasks.ends[row] - tasks.starts[row] > DAY_NS)
            continue;
        int64_t peer = note_ends(self, op, sources[row], destinations[row]);
        int64_t *longest = &self->transfers->longest_wait_ns[op];
        if (is_wait(tasks.types[row])) {
            *longest = MAX_OF(*longest, tasks.ends[row] - tasks.starts[row]);
        } else if (peer != NULL_INT && tasks.bytes[row] > 0) {
            double bytes = (double)tasks.bytes[row];
            size_t last =
                text_is(tasks.rdma[row], "RDMA_SEND_PAYLOAD") ? follow_payload(&tasks, row, is_taken, &bytes) : row;
            add_transfer(self, op, peer, bytes, (double)(tasks.ends[last] - tasks.starts[row]), bytes, tasks.types[row],
                         links[row]);
        }
    }
    return true;
}

static void add_keys(struct table *table)
{
    const struct text **names = table_texts(table, "GroupName");
    int64_t *keys = table_add_ints(table, "group");
    for (size_t row = 0; row < table->row_count; row++)
        keys[row] = group_key(names[row]);
}

/* Pairs each row of the matrix, numbered in `cell`, with the operators that it adds up. msprof has a row for each
 * operator, and PyTorch one for each step and kind, such as "allreduce-total". */
static struct table *match_cells(const struct gathering *self, struct table *matrix, const struct table *operators)
{
    struct arena *arena = self->arena;
    const struct table *totals = table_where(arena, matrix, "name", text_ends_with, "-total");
    if (!totals->row_count)
        return table_join(arena, table_select(arena, matrix, "cell, name, group"), operators, "name, group",
                          JOIN_INNER);
    const struct table *pairs = table_join(arena, table_select(arena, totals, "cell, label=name, group, step"),
                                           operators, "group, step", JOIN_INNER);
    const struct text **labels = table_texts(pairs, "label");
    const int64_t *ops = table_ints(pairs, "op");
    bool *keep = ARENA_ARRAY(arena, bool, pairs->row_count);
    for (size_t row = 0; row < pairs->row_count; row++)
        keep[row] =
            !strncasecmp(self->kinds[ops[row]]->chars, labels[row]->chars, labels[row]->size - strlen("-total"));
    return table_filter(arena, pairs, keep);
}

static bool from_matrix(struct mapper *mapper, const struct gathering *self)
{
    struct arena *arena = self->arena;
    struct table *matrix = map_read(mapper, &MATRIX), *times = matrix ? map_read(mapper, &OPERATOR_TIMES) : NULL;
    if (!times)
        return false;
    add_keys(matrix);
    add_keys(times);
    int64_t *cells = table_add_ints(matrix, "cell"), *cell_steps = table_add_ints(matrix, "step");
    for (size_t row = 0; row < matrix->row_count; row++) {
        cells[row] = (int64_t)row;
        cell_steps[row] = step_of_label(table_texts(matrix, "label")[row]);
    }
    struct table *operators = table_select(arena, self->activity->operators, "name, group, at");
    const uint32_t *timed = table_lookup(arena, operators, times, "name, group");
    const int64_t *places = table_ints(operators, "at"), *ids = table_ints(self->activity->steps, "step");
    const double *transits = table_reals(times, "transit"), *waits = table_reals(times, "wait");
    int64_t *ops = table_add_ints(operators, "op"), *steps = table_add_ints(operators, "step");
    double *weights = table_add_reals(operators, "weight");
    for (size_t op = 0; op < operators->row_count; op++) {
        ops[op] = (int64_t)op;
        steps[op] = ids[places[op]];
        weights[op] = 1e-9 + (timed[op] != NO_ROW && transits[timed[op]] > 0 ? transits[timed[op]] : 0);
        if (timed[op] != NO_ROW && waits[timed[op]] >= 0 && waits[timed[op]] * 1e6 < (double)DAY_NS)
            self->transfers->longest_wait_ns[op] = (int64_t)(waits[timed[op]] * 1e6);
    }
    const struct table *pairs = match_cells(self, matrix, operators);
    struct groups of_cell = groups_find(arena, pairs, "cell");
    const double *sums = table_reals(groups_aggregate(arena, &of_cell, pairs, "cell", "sum=sum(weight)"), "sum");
    const int64_t *sources = table_ints(matrix, "src_rank"), *destinations = table_ints(matrix, "dst_rank");
    const int64_t *pair_cells = table_ints(pairs, "cell"), *pair_ops = table_ints(pairs, "op");
    const double *mb = table_reals(matrix, "mb"), *ms = table_reals(matrix, "ms");
    const struct text **links = table_texts(matrix, "link");
    for (size_t row = 0; row < pairs->row_count; row++) {
        size_t cell = (size_t)pair_cells[row], op = (size_t)pair_ops[row], group = of_cell.of_row[row];
        double share = weights[op] / sums[group];
        add_transfer(self, op, note_ends(self, op, sources[cell], destinations[cell]), mb[cell] * 1e6 * share,
                     ms[cell] * 1e6 * share, mb[cell] * 1e6 / of_cell.sizes[group], NULL, links[cell]);
    }
    return true;
}

static int64_t *nulls(struct arena *arena, size_t count)
{
    return table_add_ints(table_with_rows(arena, "nulls", count), "nulls");
}

bool transfers_read(struct mapper *mapper, const struct activity *activity, struct transfers *transfers)
{
    struct arena *arena = mapper->arena;
    const struct table *operators = activity->operators, *info = map_read(mapper, &TRANSFER_TASKS);
    if (!info)
        return false;
    *transfers = (struct transfers){
        table_new(arena, "transfers", "op, peer, bytes, ns, kind:text, task:text, link:text, size"),
        nulls(arena, operators->row_count), nulls(arena, activity->slot_count), nulls(arena, activity->slot_count)};
    table_reserve(transfers->rows, operators->row_count);
    struct gathering self = {arena,
                             activity,
                             transfers,
                             table_ints(operators, "slot"),
                             operator_kinds(arena, operators),
                             text_of(arena, "N/A")};
    if (!(info->row_count ? from_tasks(mapper, &self, info) : from_matrix(mapper, &self)))
        return false;
    const int64_t *ops = table_ints(transfers->rows, "op"), *peers = table_ints(transfers->rows, "peer");
    bool is_ordered = true;
    for (size_t row = 1; row < transfers->rows->row_count; row++)
        is_ordered &= ops[row - 1] < ops[row] || (ops[row - 1] == ops[row] && peers[row - 1] <= peers[row]);
    if (!is_ordered)
        transfers->rows = table_sort(arena, transfers->rows, "op, peer");
    return true;
}

int64_t *transfers_busiest(struct arena *arena, const struct table *rows, const int64_t *ns, size_t operator_count)
{
    const int64_t *ops = table_ints(rows, "op"), *peers = table_ints(rows, "peer");
    int64_t *busiest = ARENA_ZEROS(arena, int64_t, operator_count), on_link = 0;
    for (size_t row = 0; row < rows->row_count; row++) {
        bool is_same = row && ops[row] == ops[row - 1] && peers[row] == peers[row - 1];
        on_link = MIN_OF((is_same ? on_link : 0) + ns[row], DAY_NS);
        busiest[ops[row]] = MAX_OF(busiest[ops[row]], on_link);
    }
    return busiest;
}
