#include "recipes/annotate/marked_operators.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>

#include "base/convert.h"
#include "base/group.h"
#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/group_id.h"

static const struct need EXISTING = {"COMMUNICATION_OP", "opName", .optional = true};
static const struct need RANGES = {"MSTX_EVENTS", "hostNs=startNs, connectionId, message:text", .optional = true};
static const struct need TASKS = {"TASK", "startNs, endNs, connectionId, durationNs", .optional = true};
static const struct need DATA_TYPES = {"ENUM_HCCL_DATA_TYPE", "dataType=id, TypeName=name:text", .optional = true};
static const struct need STRINGS = {"STRING_IDS", "id, value:text"};

bool has_communication_operators(struct mapper *mapper, bool *found)
{
    const struct table *existing = map_read(mapper, &EXISTING);
    *found = existing && existing->row_count;
    return existing != NULL;
}

/* Some versions write the quotes with backslashes. NULL if it is not JSON. */
static json_t *parse_message(struct arena *arena, const struct text *message)
{
    char *plain = arena_alloc(arena, message->size, 1);
    size_t size = 0;
    for (size_t i = 0; i < message->size; i++)
        if (message->chars[i] != '\\' || message->chars[i + 1] != '"')
            plain[size++] = message->chars[i];
    return json_loadb(plain, size, 0, NULL);
}

static const struct text *upper_case(struct arena *arena, const char *string)
{
    char *upper = arena_strdup(arena, string);
    for (char *at = upper; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return text_of(arena, upper);
}

/* A row for each distinct message that describes a collective. `*counts_are_text` if any has its count so. */
static struct table *parse_messages(struct mapper *mapper, const struct table *ranges, bool *counts_are_text)
{
    struct arena *arena = mapper->arena;
    const struct table *distinct = table_distinct(arena, ranges, "message");
    const struct text **messages = table_texts(distinct, "message");
    struct table *parsed = table_new(
        arena, "messages", "message:text, OpType:text, GroupName:text, groupId:text, TypeName:text, count:text");
    size_t unreadable = 0;
    for (size_t row = 0; row < distinct->row_count; row++) {
        json_t *json = parse_message(arena, messages[row]), *stream, *count;
        const char *name, *group, *type;
        if (json_unpack(json, "{s:s, s:s, s:s, s:o, s:o}", "opName", &name, "groupName", &group, "dataType", &type,
                        "count", &count, "streamId", &stream) ||
            !(json_is_string(count) || json_is_integer(count))) {
            unreadable++;
        } else {
            const struct text *group_name = text_of(arena, group);
            *counts_are_text |= json_is_string(count);
            TABLE_APPEND(parsed, TEXT(messages[row]), TEXT(text_printf(arena, "%s_", name)), TEXT(group_name),
                         TEXT(group_id(arena, group_name)), TEXT(upper_case(arena, type)),
                         TEXT(json_is_string(count) ? text_of(arena, json_string_value(count))
                                                    : convert_int(arena, json_integer_value(count), COLUMN_TEXT).t));
        }
        json_decref(json);
    }
    if (unreadable)
        map_note(mapper, "some mstx messages have an opName but do not describe a collective, and were left out");
    return parsed;
}

/* Such as HcclSend__800_3_1: the fourth of that type in that group. */
static void name_operators(struct arena *arena, struct table *operators)
{
    struct groups kinds = groups_find(arena, operators, "GroupName, OpType");
    uint32_t *seen = ARENA_ZEROS(arena, uint32_t, kinds.count);
    const struct text **types = table_texts(operators, "OpType"), **ids = table_texts(operators, "groupId");
    const struct text **names = table_add_texts(operators, "OpName");
    for (size_t row = 0; row < operators->row_count; row++)
        names[row] =
            text_printf(arena, "%s_%s_%" PRIu32 "_1", types[row]->chars, ids[row]->chars, seen[kinds.of_row[row]]++);
}

/* Adds the ids of the three text columns, and asks for the strings that are new to be added to STRING_IDS. */
static bool store_strings(struct mapper *mapper, struct table *operators)
{
    static const char *const COLUMNS[][2] = {{"OpType", "opType"}, {"GroupName", "groupName"}, {"OpName", "opName"}};
    struct arena *arena = mapper->arena;
    const struct table *known = map_read(mapper, &STRINGS), *parts[COUNT_OF(COLUMNS)];
    if (!known)
        return false;
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        parts[i] = table_select(arena, operators, arena_printf(arena, "value=%s", COLUMNS[i][0]));
    const struct table *used = table_concat(arena, parts, COUNT_OF(parts));
    struct groups strings = groups_find(arena, used, "value");
    const struct table *distinct = groups_keys(arena, &strings, used, "value");
    const uint32_t *found = table_lookup(arena, distinct, known, "value");
    const int64_t *known_ids = table_ints(known, "id");
    int64_t last = 0, *ids = ARENA_ARRAY(arena, int64_t, strings.count);
    for (size_t row = 0; row < known->row_count; row++)
        last = MAX_OF(last, known_ids[row]);
    if (last > INT64_MAX - (int64_t)strings.count)
        return error_set(mapper->error, "table STRING_IDS has no ids left");
    struct table *added = table_new(arena, "added", "id, value:text");
    for (size_t i = 0; i < strings.count; i++) {
        ids[i] = found[i] == NO_ROW ? ++last : known_ids[found[i]];
        if (found[i] == NO_ROW)
            TABLE_APPEND(added, INT(last), TEXT(distinct->columns[0].texts[i]));
    }
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        int64_t *cells = table_add_ints(operators, COLUMNS[i][1]);
        for (size_t row = 0; row < operators->row_count; row++)
            cells[row] = ids[strings.of_row[i * operators->row_count + row]];
    }
    map_edit(mapper, (struct edit){EDIT_ROWS, STRINGS.table, added});
    return true;
}

struct table *add_marked_operators(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct interval step;
    const struct table *ranges, *tasks, *types;
    if (!map_step(mapper, &step) || !(ranges = map_read(mapper, &RANGES)) || !(tasks = map_read(mapper, &TASKS)) ||
        !(types = map_read(mapper, &DATA_TYPES)))
        return NULL;
    ranges = table_where(arena, ranges, "message", text_contains, "opName");
    ranges = table_between(arena, ranges, "hostNs", step.start_ns, step.end_ns);
    bool counts_are_text = false;
    const struct table *messages = table_join(arena, parse_messages(mapper, ranges, &counts_are_text),
                                              table_distinct(arena, types, "TypeName"), "TypeName", JOIN_LEFT);
    struct table *operators = table_join(arena, table_join(arena, ranges, tasks, "connectionId", JOIN_INNER), messages,
                                         "message", JOIN_INNER);
    name_operators(arena, operators);
    operators = table_sort(arena, operators, "startNs");
    table_add_column(operators, "Elements", COLUMN_INT,
                     convert_column(arena, table_column(operators, "count"), operators->row_count, COLUMN_INT));
    if (!operators->row_count)
        return operators;
    if (!store_strings(mapper, operators))
        return NULL;
    int64_t *numbers = table_add_ints(operators, "opId");
    for (size_t row = 0; row < operators->row_count; row++)
        numbers[row] = (int64_t)row;
    table_add_texts(operators, "unknown");
    const char *columns = arena_printf(arena,
                                       "opId, opName, startNs, endNs, connectionId, groupName, relay=unknown, "
                                       "retry=unknown, dataType, algType=unknown, count=%s, opType",
                                       counts_are_text ? "count" : "Elements");
    map_edit(mapper, (struct edit){EDIT_TABLE, EXISTING.table, table_select(arena, operators, columns)});
    return operators;
}
