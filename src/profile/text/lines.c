#include "profile/text/lines.h"

#include <string.h>

#define SPACE " \t\r"

char *input_line(struct input *input)
{
    char *end = memchr(input->at, '\n', (size_t)(input->end - input->at));
    while (!end && input_more(input))
        end = memchr(input->at, '\n', (size_t)(input->end - input->at));
    if (input->failure || input->at == input->end)
        return NULL;
    char *line = input->at, *next = end ? end + 1 : input->end;
    end = end ? end : input->end;
    const char *nul = memchr(line, '\0', (size_t)(end - line));
    if (nul) {
        input_fail(input, "byte %llu is a NUL, so this is not text",
                   (unsigned long long)input_position(input) + (size_t)(nul - line));
        return NULL;
    }
    input->at = next;
    while (end > line && strchr(SPACE, end[-1]))
        end--;
    *end = '\0';
    return line + strspn(line, SPACE);
}
