#include "profile/text/contents.h"

#include <fcntl.h>
#include <unistd.h>

#include "profile/protobuf/fields.h"
#include "profile/text/csv_header.h"
#include "profile/text/kernels.h"
#include "profile/text/totals.h"

enum { HEAD_BYTES = 64 << 10 };

static const struct csv_column STEP_TRACE[] = {{"computing", "Computing", CSV_REAL, true},
                                               {"exposed", "Communication(Not Overlapped)", CSV_REAL, true},
                                               {"free", "Free", CSV_REAL, true},
                                               {0}};

static const struct {
    enum text_kind kind;
    const struct csv_column *columns;
} CSV_KINDS[] = {{TEXT_KERNELS, KERNEL_COLUMNS},
                 {TEXT_STEP_TRACE, STEP_TRACE},
                 {TEXT_OP_STATISTIC, OP_STATISTIC_COLUMNS},
                 {TEXT_API_STATISTIC, API_STATISTIC_COLUMNS},
                 {TEXT_OPERATOR_DETAILS, OPERATOR_DETAILS_COLUMNS}};

/* A JSON file is of the first kind whose keys it has both. */
static const struct {
    enum text_kind kind;
    const char *keys[2];
} JSON_KINDS[] = {{TEXT_TRACE, {"\"ph\"", "\"pid\""}},
                  {TEXT_COMMUNICATION, {"\"Communication Time Info\"", "\"Elapse Time(ms)\""}},
                  {TEXT_MATRIX, {"\"Transport Type\"", "\"Transit Size(MB)\""}},
                  {TEXT_INFO, {"\"config\"", "\"experimental_config\""}},
                  {TEXT_METADATA, {"\"parallel_group_info\"", "\"group_name\""}}};

static enum text_kind kind_of_text(struct reading *reading, const char *head, size_t size)
{
    char first = head[strspn(head, " \t\r\n")];
    for (size_t i = 0; (first == '[' || first == '{') && i < COUNT_OF(JSON_KINDS); i++)
        if (strstr(head, JSON_KINDS[i].keys[0]) && strstr(head, JSON_KINDS[i].keys[1]))
            return JSON_KINDS[i].kind;
    for (size_t i = 0; i < COUNT_OF(CSV_KINDS); i++)
        if (csv_header_find(input_of_text(reading, "", head, size), CSV_KINDS[i].columns, &(struct csv_header){0}))
            return CSV_KINDS[i].kind;
    return TEXT_KIND_COUNT;
}

static bool is_protobuf(struct arena *arena, const char *path)
{
    uint8_t *head = arena_alloc(arena, HEAD_BYTES, 1);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int64_t size = fd < 0 ? -1 : fd_read_at(fd, head, HEAD_BYTES, 0);
    if (fd >= 0)
        close(fd);
    return size > 0 && proto_is_likely((struct proto_bytes){head, head + size}, size < HEAD_BYTES);
}

enum text_kind text_kind_of_file(const char *path)
{
    struct reading reading = {arena_create(), 1};
    struct error ignored;
    struct input *input = input_open(&reading, path, &ignored);
    enum text_kind kind = TEXT_KIND_COUNT;
    if (input && input_more(input))
        kind = kind_of_text(&reading, input->at, MIN_OF((size_t)(input->end - input->at), (size_t)HEAD_BYTES));
    if (input && kind == TEXT_KIND_COUNT && is_protobuf(reading.arena, path))
        kind = TEXT_PROTOBUF;
    arena_destroy(reading.arena);
    return kind;
}
