/* Lines that stand for a request's method, target, headers and body are refused, or else held the token and name no
 * file outside the job's folder. */
#include <stdlib.h>
#include <string.h>

#include "cli/serve/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool leaves_folder(struct arena *arena, const char *file)
{
    const char *enclosed = arena_printf(arena, "/%s/", file);
    return strstr(enclosed, "/../") || strstr(enclosed, "//");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    char *rest = arena_strndup(arena, (const char *)data, size);
    const char *lines[7];
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *line = strsep(&rest, "\n");
        lines[i] = line && *line ? line : i < 2 ? "" : NULL;
    }
    struct head head = {lines[0], lines[1], lines[2], lines[3], lines[4], NULL, lines[5], lines[6]};
    struct request request;
    struct reply reply = {arena};
    if (request_parse(&head, "5ecret", &request, &reply)
            ? !memmem(data, size, "5ecret", 6) || (request.file && leaves_folder(arena, request.file))
            : reply.status < 400)
        abort();
    struct job_order order;
    if (rest && order_parse(rest, strlen(rest), &order, &reply) && !order.path == !order.files)
        abort();
    arena_destroy(arena);
    return 0;
}
