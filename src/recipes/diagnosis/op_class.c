#include "recipes/diagnosis/op_class.h"

#include "base/group.h"

/* The first rule with a word in the name or type decides. Case, spaces and underscores are ignored; ^ is the start. */
static const struct rule {
    enum op_class class;
    const char *words[20];
} NAME_RULES[] = {
    {OP_FUSED,
     {"matmulallreduce", "mmallreduce", "allgathermatmul", "allgatherbasemm", "matmulreducescatter", "mmreducescatter",
      "moedistribute", "alltoallallgatherbatchmatmul", "alltoallvgroupedmatmul", "matmulalltoall", "alltoallmatmul",
      "dispatchffncombine", "dispatchgmmcombine"}},
    /* On A3 a collective is also a kernel on the AI CPU, such as allgatherAicpuKernel. */
    {OP_COMMUNICATION,
     {"^hcom", "^hccl", "^lccl", "^c10d::", "allreduce", "allgather", "reducescatter", "alltoall", "batchsendrecv",
      "^broadcastaicpu", "^sendaicpu", "^recvaicpu", "^receiveaicpu", "^reduceaicpu", "^scatteraicpu",
      "^runaicpurpcsrv"}},
    {OP_COPY, {"memcpy", "^aten::copy", "^aten::tocopy", "^aten::item", "^aten::localscalardense"}},
    {OP_SCHEDULING,
     {"^enqueue", "^dequeue", "^launch", "launchkernel", "kernellaunch", "synchronize", "getworkspacesize", "tiling",
      "^eventrecord", "^eventwait", "^eventreset", "recordevent", "waitevent", "^notify", "^writevalue",
      "^modelexecute", "^aclmdlri"}},
};

/* A device task says more than its kernel's name, which may hold any word: BroadcastTo and TensorMove compute. */
static const struct rule TASK_RULES[] = {
    {OP_COMPUTE, {"aicore", "aivec", "aicpu", "^mix", "^kernel", "^dsa", "^dvpp", "^ffts"}},
    {OP_COMMUNICATION, {"^hccl", "^communication", "^rdma"}},
    {OP_COPY, {"memcpy", "^sdma", "^pciedma"}},
    {OP_SCHEDULING, {"^event", "^notify", "^writevalue", "^model", "^stream", "^label"}},
};

const char *op_class_name(enum op_class class)
{
    static const char *const NAMES[OP_CLASSES] = {"compute", "communication", "fused", "copy", "scheduling", "other"};
    return NAMES[class];
}

enum { PLAIN_SIZE = 256, LETTER_MASK = 31 };

struct plain {
    char chars[PLAIN_SIZE];
    uint32_t followers[LETTER_MASK + 1]; /* for each letter, a bit for each that comes right after it */
};

static void make_plain(struct plain *plain, const char *name)
{
    size_t size = 0;
    memset(plain->followers, 0, sizeof plain->followers);
    plain->chars[size++] = '^';
    for (; name && *name && size + 1 < PLAIN_SIZE; name++) {
        if (*name == '_' || *name == ' ' || *name == '^')
            continue;
        plain->followers[plain->chars[size - 1] & LETTER_MASK] |= 1u << (*name & LETTER_MASK);
        plain->chars[size++] = (char)(*name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name);
    }
    plain->chars[size] = 0;
}

/* Nearly every word has a pair of letters that the name lacks, which is far quicker to see than to search. */
static bool has_word(const struct plain *plain, const char *word)
{
    for (const char *at = word; at[1]; at++)
        if (!(plain->followers[at[0] & LETTER_MASK] >> (at[1] & LETTER_MASK) & 1))
            return false;
    return strstr(plain->chars, word) != NULL;
}

static enum op_class apply(const struct rule *rules, size_t count, const char *name)
{
    struct plain plain;
    make_plain(&plain, name);
    for (const struct rule *rule = rules; plain.chars[1] && rule < rules + count; rule++)
        for (size_t i = 0; i < COUNT_OF(rule->words) && rule->words[i]; i++)
            if (has_word(&plain, rule->words[i]))
                return rule->class;
    return OP_OTHER;
}

enum op_class op_classify(const char *name, const char *type, const char *task_type)
{
    bool has_type = type && *type && strcmp(type, "N/A") != 0;
    /* A graph's kernel is named after the scopes around it, so its type is the better witness. */
    enum op_class named = apply(NAME_RULES, COUNT_OF(NAME_RULES), has_type ? type : name);
    enum op_class task = apply(TASK_RULES, COUNT_OF(TASK_RULES), task_type);
    if (named == OP_FUSED || named == OP_COMMUNICATION)
        return named;
    return task != OP_OTHER ? task : named == OP_OTHER && has_type ? OP_COMPUTE : named;
}

enum op_class op_classify_host(const char *name)
{
    enum op_class named = op_classify(name, NULL, NULL);
    bool is_operator =
        name && (!strncmp(name, "aten::", 6) || !strncmp(name, "npu::", 5) || !strncmp(name, "aclnn", 5));
    return named == OP_OTHER && is_operator ? OP_COMPUTE : named;
}

enum op_class *op_classify_rows(struct arena *arena, const struct table *table, const char *name, const char *type,
                                const char *task_type)
{
    const char *const names[] = {name, type, task_type};
    const struct column *columns[COUNT_OF(names)], *keys[COUNT_OF(names)];
    size_t key_count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if ((columns[i] = names[i] ? table_column(table, names[i]) : NULL))
            keys[key_count++] = columns[i];
    struct groups groups = groups_of_columns(arena, keys, key_count, table->row_count);
    enum op_class *of_group = ARENA_ARRAY(arena, enum op_class, groups.count);
    for (size_t group = 0; table->row_count && group < groups.count; group++) {
        const char *words[COUNT_OF(names)];
        for (size_t i = 0; i < COUNT_OF(names); i++)
            words[i] = columns[i] ? text_chars(columns[i]->texts[groups.first_row[group]]) : NULL;
        of_group[group] = op_classify(words[0], words[1], words[2]);
    }
    enum op_class *classes = ARENA_ARRAY(arena, enum op_class, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        classes[row] = of_group[groups.of_row[row]];
    return classes;
}
